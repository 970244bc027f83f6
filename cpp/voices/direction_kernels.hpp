// Sums and products over rows of kDimensions values.
#pragma once

#include <cstddef>

#include "simd/dispatch.hpp"

namespace femcore {

inline constexpr int kDimensions = 32;

struct DirectionKernels {
  // out[t] is the dot product of rows[t] and others[t * other_step], written in whole vectors.
  void (*dots)(const float* rows, std::size_t count, const float* others, int other_step,
               float* out);
  // Adds each row times its weight to `total`.
  void (*add_rows)(const float* rows, const float* weights, std::size_t count, float* total);
  // out[t] is `scale` times the sum of the `length` rows from t on, as far as there are any.
  void (*sum_ahead)(const float* rows, std::size_t count, std::size_t length, float scale,
                    float* out);
  // Scales each row to unit length.
  void (*normalise)(float* rows, std::size_t count);
};

FEMCORE_DECLARE_KERNELS(DirectionKernels, direction_kernels)

}  // namespace femcore
