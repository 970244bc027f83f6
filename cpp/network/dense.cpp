#include "network/dense.hpp"

#include <cmath>
#include <limits>
#include <utility>

namespace femcore {

void DenseNetwork::add_layer(const float* weights, int inputs, int units) {
  const std::size_t stride = round_up(inputs, kMaxLanes), width = round_up(units, kMaxLanes);
  Layer layer{inputs, AlignedVector<float>(stride), AlignedVector<std::int16_t>(stride * width),
              AlignedVector<float>(width), AlignedVector<float>(width)};
  std::copy_n(weights + inputs * units, units, layer.biases.begin());

  // Each input takes over the size of its weights, so that small ones lose no digits.
  std::vector<double> balanced(weights, weights + inputs * units), squares(units);
  for (int i = 0; i < inputs; ++i) {
    double *row = &balanced[i * units], largest = 1e-9;
    for (int unit = 0; unit < units; ++unit) largest = std::max(largest, std::abs(row[unit]));
    layer.balances[i] = static_cast<float>(largest);
    for (int unit = 0; unit < units; ++unit) {
      row[unit] /= layer.balances[i];
      squares[unit] += row[unit] * row[unit];
    }
  }
  for (int unit = 0; unit < units; ++unit) {
    layer.scales[unit] = static_cast<float>(std::sqrt(squares[unit] + 1e-30) / kRoundedLength);
    for (int i = 0; i < inputs; ++i) {
      layer.weights[(i / 2 * width + unit) * 2 + i % 2] =
          static_cast<std::int16_t>(std::lrint(balanced[i * units + unit] / layer.scales[unit]));
    }
  }
  outputs_ = units;
  widest_ = std::max({widest_, stride, width});
  layers_.push_back(std::move(layer));
}

void DenseNetwork::apply(const float* in, int rows, AlignedUnsetVector<std::int16_t>& rounded,
                         float* out) const {
  for (const Layer& layer : layers_) {
    const float floor = &layer == &layers_.back() ? std::numeric_limits<float>::lowest() : 0;
    const PackedLayer packed{layer.inputs,
                             static_cast<int>(layer.balances.size()),
                             static_cast<int>(layer.biases.size()),
                             layer.balances.data(),
                             layer.weights.data(),
                             layer.scales.data(),
                             layer.biases.data()};
    dense_kernels().apply(packed, std::exchange(in, out), rows, floor, rounded.data(), out);
  }
}

}  // namespace femcore
