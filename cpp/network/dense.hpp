// A small network of dense layers, all but the last of them rectified.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "network/dense_kernels.hpp"
#include "runtime/aligned.hpp"

namespace femcore {

class DenseNetwork {
 public:
  // weights[inputs + 1][units], with the biases last. `inputs` are the units of the layer before.
  void add_layer(const float* weights, int inputs, int units);

  int inputs() const { return layers_.front().inputs; }
  int outputs() const { return outputs_; }

  // For each row: fill(row, inputs to write), and later use(row, outputs).
  template <class Fill, class Use>
  void run(std::size_t count, Fill fill, Use use) const {
    const std::size_t tile = std::min<std::size_t>(kMostDenseRows, round_up(count, kRowBlock));
    const std::size_t stride = layers_.front().balances.size(),
                      width = layers_.back().biases.size();
    AlignedVector<float> in(tile * stride);
    AlignedUnsetVector<float> out(tile * widest_);
    AlignedUnsetVector<std::int16_t> rounded(out.size());
    for (std::size_t first = 0; first < count; first += tile) {
      const std::size_t rows = std::min(tile, count - first);
      for (std::size_t row = 0; row < rows; ++row) fill(first + row, &in[row * stride]);
      apply(in.data(), static_cast<int>(round_up(rows, kRowBlock)), rounded, out.data());
      for (std::size_t row = 0; row < rows; ++row) use(first + row, &out[row * width]);
    }
  }

 private:
  // See PackedLayer.
  struct Layer {
    int inputs;
    AlignedVector<float> balances;
    AlignedVector<std::int16_t> weights;
    AlignedVector<float> scales, biases;
  };

  void apply(const float* in, int rows, AlignedUnsetVector<std::int16_t>& rounded,
             float* out) const;

  std::vector<Layer> layers_;
  int outputs_ = 0;
  std::size_t widest_ = 0;
};

}  // namespace femcore
