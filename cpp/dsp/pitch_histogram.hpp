// The distribution of F0, in tenths of a semitone from 50 Hz up.
#pragma once

#include <cstddef>
#include <vector>

#include "runtime/aligned.hpp"

namespace femcore {

inline constexpr int kPitchBinsPerOctave = 120, kPitchBins = 4 * kPitchBinsPerOctave;

// Natural logarithms. Anything under 1 Hz counts as that, and so does NaN.
UnsetVector<float> log_pitch(const float* f0, std::size_t frames);

// Adds each frame's weight, or 1 without weights, to counts[kPitchBins]. The first and last bins
// also take what lies beyond them.
void count_pitch(const float* log_f0, const float* weights, std::size_t frames, double* counts);

// In Hz, for rising shares of `total`, with each bin's count spread evenly over it.
std::vector<double> pitch_quantiles(const double* counts, double total,
                                    const std::vector<double>& shares);

// The standard deviation, in semitones.
double pitch_spread(const double* counts, double total);

}  // namespace femcore
