#include "voices/direction_kernels.hpp"

#include "simd/shuffle.hpp"

namespace femcore::FEMCORE_LEVEL {
namespace {

using std::size_t;

constexpr int kVectors = kDimensions / kLanes;

// Of the first kLanes rows. The last of `count` stands in for any that are missing.
FEMCORE_INLINE Vec dots_of_block(const float* rows, size_t count, const float* others,
                                 size_t other_step) {
  Vec products[kLanes];
#pragma GCC unroll 16
  for (size_t lane = 0; lane < kLanes; ++lane) {
    const size_t t = lane < count ? lane : count - 1;
    Vec sum{};
    for (int i = 0; i < kDimensions; i += kLanes) {
      sum += load(rows + t * kDimensions + i) * load(others + t * other_step * kDimensions + i);
    }
    products[lane] = sum;
  }
  return sum_each(products);
}

void dots(const float* rows, size_t count, const float* others, int other_step, float* out) {
  size_t t = 0;
  for (; other_step == 0 && t + kLanes <= count; t += kLanes) {
    store(out + t, dots_of_block(rows + t * kDimensions, kLanes, others, 0));
  }
  for (; t < count; t += kLanes) {
    const float* other = others + t * other_step * kDimensions;
    store(out + t, dots_of_block(rows + t * kDimensions, count - t, other, other_step));
  }
}

void add_rows(const float* rows, const float* weights, size_t count, float* total) {
  Vec sums[kVectors];
  for (int v = 0; v < kVectors; ++v) sums[v] = load(total + v * kLanes);
  for (size_t t = 0; t < count; ++t, rows += kDimensions) {
    for (int v = 0; v < kVectors; ++v) sums[v] += weights[t] * load(rows + v * kLanes);
  }
  for (int v = 0; v < kVectors; ++v) store(total + v * kLanes, sums[v]);
}

void sum_ahead(const float* rows, size_t count, size_t length, float scale, float* out) {
  for (size_t first = 0; first < count; ++first, out += kDimensions) {
    Vec sums[kVectors] = {};
    for (size_t t = first, end = first + length < count ? first + length : count; t < end; ++t) {
      for (int v = 0; v < kVectors; ++v) sums[v] += load(rows + t * kDimensions + v * kLanes);
    }
    for (int v = 0; v < kVectors; ++v) store(out + v * kLanes, scale * sums[v]);
  }
}

void normalise(float* rows, size_t count) {
  for (size_t first = 0; first < count; first += kLanes) {
    float gains[kLanes];
    store(gains, 1.0f / sqrt(dots_of_block(rows, count - first, rows, 1) + 1e-12f));
    for (size_t t = 0; t < kLanes && first + t < count; ++t, rows += kDimensions) {
      for (int i = 0; i < kDimensions; i += kLanes) store(rows + i, gains[t] * load(rows + i));
    }
  }
}

}  // namespace

const DirectionKernels direction_kernels_table{dots, add_rows, sum_ahead, normalise};

}  // namespace femcore::FEMCORE_LEVEL
