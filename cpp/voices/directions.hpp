// Arithmetic on the vectors that tell speakers apart.
#pragma once

#include <array>
#include <cstddef>

#include "runtime/aligned.hpp"
#include "voices/direction_kernels.hpp"

namespace femcore::voices {

using Vector = std::array<float, kDimensions>;
using Vectors = AlignedVector<Vector>;

inline const float* values_of(const Vector* rows) { return reinterpret_cast<const float*>(rows); }
inline float* values_of(Vector* rows) { return reinterpret_cast<float*>(rows); }

// In eight chains, which vectorise.
inline float dot(const Vector& a, const Vector& b) {
  float sums[8] = {};
  for (int d = 0; d < kDimensions; d += 8) {
    for (int lane = 0; lane < 8; ++lane) sums[lane] += a[d + lane] * b[d + lane];
  }
  return ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]));
}

inline void add_scaled(Vector& total, const Vector& term, float scale) {
  for (int d = 0; d < kDimensions; ++d) total[d] += term[d] * scale;
}

// Of rows[t] with others[t * other_step].
inline UnsetVector<float> dots(const Vector* rows, std::size_t count, const Vector* others,
                               int other_step) {
  UnsetVector<float> found(round_up(count, kMaxLanes));
  direction_kernels().dots(values_of(rows), count, values_of(others), other_step, found.data());
  found.resize(count);
  return found;
}

inline UnsetVector<float> dots(const Vectors& rows, const Vector& other) {
  return dots(rows.data(), rows.size(), &other, 0);
}

inline UnsetVector<float> squares(const Vectors& rows) {
  return dots(rows.data(), rows.size(), rows.data(), 1);
}

inline void add_rows(Vector& total, const Vector* rows, const float* weights, std::size_t count) {
  direction_kernels().add_rows(values_of(rows), weights, count, total.data());
}

// The mean of the `length` rows from each one on. Beyond the end, they count as zero.
inline Vectors means_ahead(const Vectors& rows, std::size_t length) {
  Vectors means(rows.size());
  direction_kernels().sum_ahead(values_of(rows.data()), rows.size(), length, 1.0f / length,
                                values_of(means.data()));
  return means;
}

}  // namespace femcore::voices
