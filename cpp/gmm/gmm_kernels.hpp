// The hot loops of a diagonal mixture. Components lie along the vector lanes.
#pragma once

#include "simd/dispatch.hpp"

namespace femcore {

// Kernels take frames in tiles that fit the first-level cache.
inline constexpr int kTileFrames = 96;

// ln(w_k N(x; mu_k, sigma_k)) = constant[k] - sum over d of (x[d] scale[d][k] - shift[d][k])^2.
// Unlike the expansion in x and x^2, this form does not cancel in single precision.
struct PackedMixture {
  int dimensions;
  int width;  // components, padded to a multiple of 16
  const float* constant;
  const float* scale;
  const float* shift;
};

struct GmmKernels {
  // Writes posteriors[count][width] and log_likelihoods[count]. Both have room for a whole tile.
  void (*posteriors)(const PackedMixture& mixture, const float* frames, int count,
                     float* posteriors, float* log_likelihoods);
  // moments[d][k] += sum over t of values[t][d] posteriors[t][k].
  void (*accumulate)(const float* values, int count, int dimensions, const float* posteriors,
                     int width, double* moments);
  // out[t] = sum over k of posteriors[t][k] (map[0][k] + sum over d of frames[t][d] map[1 + d][k]).
  void (*project)(const float* frames, int count, int dimensions, const float* posteriors,
                  int width, const float* map, float* out);
};

FEMCORE_DECLARE_KERNELS(GmmKernels, gmm_kernels)

}  // namespace femcore
