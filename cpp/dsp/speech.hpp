// Tells a passage's speech from its silence, whatever its level and however that changes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace femcore {

struct FrameColumns {
  std::ptrdiff_t count;
  const std::int64_t* index;  // the frames' numbers in the take, rising
  const float* power;         // dB
  const float* f0;            // Hz; NaN where there is no pitch
};

// From `start` up to the next step, frames need this gain to match the loudest speech.
struct LevelStep {
  std::ptrdiff_t start;
  float gain_db;
};

// Empty if one level serves the whole passage.
std::vector<LevelStep> level_steps(const FrameColumns& frames);

// Returns the power of the loud frames with a pitch, or NaN if there is none. Marks as `voiced`
// those with a pitch that are loud enough to be the speaker's, and as `speaking` those and the
// consonants beside them.
float mark_speech(const FrameColumns& frames, bool* voiced, bool* speaking);

// Sets `near` for the frames that lie at most `reach` frame steps from a marked one.
void mark_near(std::ptrdiff_t count, const std::int64_t* index, const bool* marked,
               std::uint64_t reach, bool* near);

// The first and the last `index` of each run of marked frames between longer pauses.
std::vector<std::pair<std::int64_t, std::int64_t>> marked_runs(std::ptrdiff_t count,
                                                               const std::int64_t* index,
                                                               const bool* marked,
                                                               std::uint64_t longest_pause);

}  // namespace femcore
