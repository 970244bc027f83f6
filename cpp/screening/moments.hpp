// Describes a passage by a fixed number of moments: how loudness, spectrum and pitch move in the
// second around each. No cue depends on the recording's level or length.
#pragma once

#include "screening/passage.hpp"

namespace femcore {

inline constexpr int kMomentCues = 100;

// Writes cues[count][kMomentCues]. The moments are spread evenly over the loud, voiced frames, so
// that pauses and a quiet background get few of them. `level` is the power of the loud voiced
// frames in dB; given NaN, the loud frames of any kind take their place.
void describe_moments(const PassageView& passage, float level, int count, float* cues);

}  // namespace femcore
