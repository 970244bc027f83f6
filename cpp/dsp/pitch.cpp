#include "dsp/pitch.hpp"

#include <algorithm>
#include <cstring>

namespace femcore {
namespace {

// Frames are decided in batches, each at least kLag frames behind the newest.
constexpr std::size_t kLag = 64, kDecideBatch = 192;
static_assert(kLag % kGroupFrames == 0 && kDecideBatch % kGroupFrames == 0);

int state_before(const PathEnds& ends, int state) {
  std::uint32_t bits;
  std::memcpy(&bits, ends.cost + state, sizeof bits);
  return bits % kStates;
}

}  // namespace

void PitchTracker::advance(const CandidateGroup& group, int count, const GroupCues& cues) {
  PathEnds before{};  // From here, the first frame reaches each of its states for nothing.
  for (int k = 0; k < kCandidates; ++k) before.octave[k] = group.octave[k][0];
  pitch_kernels().extend(held_ ? ends_[held_ - 1] : before, group, cues, &ends_[held_]);
  for (int t = 0; t < count; ++t) periodicity_[held_ + t] = std::max(group.strength[0][t], 0.0f);
  held_ += count;
}

void PitchTracker::decide(std::size_t count, PitchFrames& out) {
  if (count == 0) return;
  const float* costs = ends_[held_ - 1].cost;
  int state = static_cast<int>(std::min_element(costs, costs + kStates) - costs);
  float f0[kMostHeld] = {};
  for (std::size_t t = held_; t-- > 0; state = state_before(ends_[t], state)) {
    f0[t] = ends_[t].octave[state];
  }
  pitch_kernels().to_hertz(f0, static_cast<int>(count));
  out.f0.insert(out.f0.end(), f0, f0 + count);
  out.periodicity.insert(out.periodicity.end(), periodicity_, periodicity_ + count);
  std::copy(ends_ + count, ends_ + held_, ends_);
  std::copy(periodicity_ + count, periodicity_ + held_, periodicity_);
  held_ -= count;
}

PitchFrames PitchTracker::push(Samples samples, bool last, const CueStream::Share& share) {
  static_assert(kMostHeld == kLag + kDecideBatch);
  PitchFrames out;
  out.f0.reserve(samples.count / kHop + 2 * kMostHeld);
  out.periodicity.reserve(out.f0.capacity());
  const auto visit = [&](const CandidateGroup& group, int count, const GroupCues& cues) {
    advance(group, count, cues);
    if (held_ == kMostHeld) decide(kDecideBatch, out);
  };
  cues_.push(samples, last, visit, share);
  if (last) decide(held_, out);
  return out;
}

}  // namespace femcore
