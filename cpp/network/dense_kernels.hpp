// One dense layer, with 16-bit products: a vector holds twice as many of them as of floats.
//
// A row of inputs and a unit's weights are each scaled to the length kRoundedLength, and rounded.
// No sum can then overflow, and each is right to about 1e-5 of the product of the two lengths.
#pragma once

#include <cstdint>

#include "simd/dispatch.hpp"

namespace femcore {

inline constexpr int kRowBlock = 6, kMostDenseRows = 8 * kRowBlock;
inline constexpr float kRoundedLength = 32700;

struct PackedLayer {
  int inputs;
  int stride, units;             // of the rows in and out: multiples of the widest vector
  const float* balances;         // [stride], by which the inputs are multiplied
  const std::int16_t* weights;   // [pair of inputs][units][2]
  const float *scales, *biases;  // [units]
};

struct DenseKernels {
  // From in[rows][stride] to out[rows][units], which are at least `floor`. `rows` is a multiple of
  // kRowBlock, up to kMostDenseRows. `rounded` is room for as many values as `in` has, and `in` may
  // be `out`.
  void (*apply)(const PackedLayer& layer, const float* in, int rows, float floor,
                std::int16_t* rounded, float* out);
};

FEMCORE_DECLARE_KERNELS(DenseKernels, dense_kernels)

}  // namespace femcore
