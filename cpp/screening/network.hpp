// Names the sound of a passage: a layer for each sampled frame, their mean, and two layers more.
#pragma once

#include "network/dense.hpp"

namespace femcore {

struct SoundNetwork {
  DenseNetwork of_frame, of_mean;

  // For each window of cues[windows][count][of_frame.inputs()].
  std::vector<std::vector<float>> log_odds(const float* cues, std::size_t windows,
                                           std::size_t count) const;
};

}  // namespace femcore
