// Names the sound of a passage: a layer for each sampled frame, their mean, and two layers more.
// recipes/screening.py trains it.
#pragma once

#include <vector>

#include "network/dense.hpp"
#include "screening/passage.hpp"

namespace femcore {

// Log odds, up to a shared constant.
struct SoundOdds {
  float speech, vowel, whisper, other;

  float speech_lead() const { return speech - std::max({vowel, whisper, other}); }
};

struct SoundNetwork {
  DenseNetwork of_frame;  // from kFrameCues inputs
  DenseNetwork of_mean;   // to the four SoundOdds

  // Of each window between two of the rising `edges`, from `count` sampled frames. `level` is as
  // for `describe_frames`.
  std::vector<SoundOdds> log_odds(const PassageView& passage, float level, int count,
                                  const std::vector<std::size_t>& edges) const;
};

}  // namespace femcore
