// Maps each point to a direction, such that one speaker's directions have a mean of their own.
#pragma once

#include <cstddef>

#include "network/dense.hpp"
#include "voices/directions.hpp"

namespace femcore::voices {

struct Network {
  DenseNetwork dense;  // from kPointSize inputs to kDimensions outputs

  // A unit vector for each of points[count][kPointSize].
  Vectors directions(const float* points, std::size_t count) const;
};

}  // namespace femcore::voices
