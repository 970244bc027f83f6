#include "voices/network.hpp"

#include <algorithm>

#include "voices/points.hpp"

namespace femcore::voices {

Vectors Network::directions(const float* points, std::size_t count) const {
  Vectors result(count);
  dense.run(
      count, [&](std::size_t row, float* in) { level_point(points + row * kPointSize, in); },
      [&](std::size_t row, const float* out) {
        std::copy_n(out, kDimensions, result[row].begin());
      });
  direction_kernels().normalise(values_of(result.data()), count);
  return result;
}

}  // namespace femcore::voices
