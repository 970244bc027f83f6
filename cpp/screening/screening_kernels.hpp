#pragma once

#include <cstddef>

#include "screening/passage.hpp"
#include "simd/dispatch.hpp"

namespace femcore {

inline constexpr int kWideBands = 6;

struct ScreeningKernels {
  // From levels[count][kBands] to bands[kWideBands][count], in dB. Each runs from some mel
  // band to the top, so that a glide's harmonics seldom leave it.
  void (*widen_bands)(const float* levels, std::ptrdiff_t count, float* bands);
  // Replaces each of `count` values with the mean of `width` values from it on, `stride` apart.
  void (*average_ahead)(float* values, std::ptrdiff_t count, int width, int stride);
};

FEMCORE_DECLARE_KERNELS(ScreeningKernels, screening_kernels)

}  // namespace femcore
