#include <pybind11/stl.h>

#include "bindings/network.hpp"
#include "resonance/network.hpp"

namespace femcore::bindings {
namespace {

ResonanceNetwork make_network(const std::vector<Array<float>>& layers) {
  DenseNetwork network = dense_network(layers);
  require(network.inputs() % 3 == 1 && network.outputs() == 2,
          "the network must take three frames and log F0, and end in two units");
  return ResonanceNetwork(std::move(network));
}

py::tuple read(const ResonanceNetwork& network, const Array<float>& features,
               const Array<float>& f0, const Array<float>& weights) {
  check_shape(features, "features", {kAnySize, network.dimensions()});
  const py::ssize_t count = features.shape(0);
  check_shape(f0, "f0", {count});
  check_shape(weights, "weights", {count});
  Array<float> shifts(count), precisions(count);
  network.read(features.data(), f0.data(), weights.data(), count, shifts.mutable_data(),
               precisions.mutable_data());
  return py::make_tuple(shifts, precisions);
}

}  // namespace

void bind_resonance(py::module_& module) {
  using namespace pybind11::literals;
  py::class_<ResonanceNetwork>(module, "ResonanceNetwork")
      .def(py::init(&make_network), "layers"_a)
      .def("read", &read, "features"_a, "f0"_a, "weights"_a);
}

}  // namespace femcore::bindings
