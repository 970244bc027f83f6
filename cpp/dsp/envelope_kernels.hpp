// Spectral envelopes of voiced frames, freed of pitch and of the channel. Bands lie along the
// vector lanes. python/femcore/features/envelope.py defines the features and the tables.
#pragma once

#include "simd/dispatch.hpp"

namespace femcore {

inline constexpr int kEnvelopeBands = 32;
inline constexpr int kSmoothingReach = 4, kSmoothingTaps = 2 * kSmoothingReach + 1;
inline constexpr int kEnvelopeInput = 48;  // floats in a padded row of mel levels

struct EnvelopeKernels {
  // Band b of `powers` is the sum over k of taps[k][b] 10^(levels[b + k] / 10). For each of `count`
  // frames, `levels` has kEnvelopeInput values, which are overwritten, and `taps` a pointer.
  void (*smooth)(float* levels, const float* const* taps, int count, float* powers);
  // Turns powers[count][kEnvelopeBands] into features of the same shape, in place.
  void (*normalise)(float* powers, const float* weights, int count, float floor_db,
                    const float* basis);
};

FEMCORE_DECLARE_KERNELS(EnvelopeKernels, envelope_kernels)

}  // namespace femcore
