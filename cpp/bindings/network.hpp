// Layers as Python holds them: each (inputs + 1, units), with the biases last.
#pragma once

#include "bindings/common.hpp"
#include "network/dense.hpp"

namespace femcore::bindings {

inline DenseNetwork dense_network(const std::vector<Array<float>>& layers) {
  require(!layers.empty(), "a network must have a layer");
  DenseNetwork network;
  py::ssize_t rows = kAnySize;
  for (const Array<float>& layer : layers) {
    check(layer, "a layer", {rows, kAnySize});
    const py::ssize_t inputs = layer.shape(0) - 1, units = layer.shape(1);
    require(std::min(inputs, units) > 0 && std::max(inputs, units) <= 1024,
            "a layer must have 1 to 1024 inputs and units");
    network.add_layer(layer.data(), static_cast<int>(inputs), static_cast<int>(units));
    rows = units + 1;
  }
  return network;
}

}  // namespace femcore::bindings
