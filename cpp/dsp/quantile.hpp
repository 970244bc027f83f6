// Quantiles of a few thousand values.
#pragma once

#include <algorithm>
#include <vector>

#include "dsp/frames.hpp"
#include "simd/range_kernels.hpp"

namespace femcore {

// Between the two nearest values, as NumPy's. There must be a value, and none may be NaN.
inline float quantile(const float* values, std::size_t count, double share) {
  const double place = share * (count - 1);
  const auto below = static_cast<std::size_t>(place);
  const float low = range_kernels().ranked(values, count, below);
  const float high = range_kernels().ranked(values, count, std::min(below + 1, count - 1));
  return static_cast<float>(low + (high - low) * (place - below));
}

// Of the values that are marked, of which there must be one.
inline float median(const float* values, const Mask& marked) {
  std::vector<float> chosen;
  for (std::size_t t = 0; t < marked.size(); ++t) {
    if (marked[t]) chosen.push_back(values[t]);
  }
  return quantile(chosen.data(), chosen.size(), 0.5);
}

}  // namespace femcore
