// One pass over a few seconds of a recording, which notes each channel's levels every 32 ms.
// Clipping and the downmix work from these, and look again at only a few of the samples.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "audio/audio_kernels.hpp"

namespace femcore {

struct SurveyedChannel {
  StoredSamples samples;
  std::vector<Levels> sections;
  Levels whole;  // Its power is that of the loudest section.
};

// Borrows the samples. There is at least one channel, and one frame. A channel on its own may have
// only `low` and `high`.
struct Survey {
  Survey(const std::vector<StoredSamples>& samples, std::size_t frames, double rate);

  std::size_t section_count() const { return channels[0].sections.size(); }
  std::size_t frames_in(std::size_t section) const {
    return std::min(section_frames, frames - section * section_frames);
  }
  // Whether one of two channels is far louder than the other in many of the loud sections.
  bool is_one_sided() const;

  std::size_t frames;
  double rate;
  std::size_t section_frames;
  std::vector<SurveyedChannel> channels;
};

}  // namespace femcore
