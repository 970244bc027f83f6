// Spectral envelopes of voiced frames, freed of pitch and of the channel. Bands lie along the
// vector lanes. python/femcore/features/envelope.py defines the features and the tables.
#pragma once

#include "simd/dispatch.hpp"

namespace femcore {

inline constexpr int kEnvelopeBands = 32;
inline constexpr int kSmoothingReach = 4, kSmoothingTaps = 2 * kSmoothingReach + 1;
// The mel levels that a frame's bands are made from, in whole vectors.
inline constexpr int kEnvelopeInput = 48;
// Rows that are transformed at once.
inline constexpr int kEnvelopeTile = 8;

struct EnvelopeSource {
  const float* levels;  // [kEnvelopeInput], in dB
  const float* taps;    // [kSmoothingTaps][kEnvelopeBands]
  int reach;            // of the taps that are not zero, from the middle one
};

struct EnvelopeKernels {
  // Band b of `powers` is the sum over k of taps[k][b] 10^((levels[b + k] - origin) / 10). Only
  // the levels from `first` to `end` count.
  void (*smooth)(const EnvelopeSource* sources, int count, int first, int end, float origin,
                 float* powers);
  // Turns powers[count][kEnvelopeBands] into floored levels in place, and gives their means.
  void (*normalise)(float* powers, const float* weights, int count, float floor_db, float* means);
  // Multiplies each row, less the means, by basis[kEnvelopeBands][kEnvelopeBands] in place, which
  // leaves rows of `dimensions` values. `values` must hold whole tiles.
  void (*transform)(float* values, int count, const float* means, const float* basis,
                    int dimensions);
};

FEMCORE_DECLARE_KERNELS(EnvelopeKernels, envelope_kernels)

}  // namespace femcore
