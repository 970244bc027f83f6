#include <pybind11/stl.h>

#include "bindings/network.hpp"
#include "voices/points.hpp"
#include "voices/tracker.hpp"

namespace femcore::bindings {
namespace {

using namespace voices;

py::tuple voice_points(const Array<float>& levels, const Array<float>& f0,
                       const Array<float>& periodicity, const Array<bool>& voiced) {
  check_shape(levels, "levels", {kAnySize, kBands});
  check_shape(f0, "f0", {levels.shape(0)});
  check_shape(periodicity, "periodicity", {levels.shape(0)});
  check_shape(voiced, "voiced", {levels.shape(0)});
  const std::vector<Span> spans = point_spans(voiced.data(), voiced.size());
  const py::ssize_t count = spans.size();
  Array<float> points({count, py::ssize_t{kPointSize}});
  Array<py::ssize_t> rows(count);
  float* point = points.mutable_data();
  py::ssize_t* row = rows.mutable_data();
  for (const Span span : spans) {
    average_point(levels.data(), f0.data(), periodicity.data(), span, point);
    point += kPointSize;
    *row++ = span.first;
  }
  return py::make_tuple(points, rows);
}

Array<float> voice_inputs(const Array<float>& points) {
  check(points, "points", {kAnySize, kPointSize});
  Array<float> inputs({points.shape(0), points.shape(1)});
  for (py::ssize_t at = 0; at < points.size(); at += kPointSize) {
    level_point(points.data() + at, inputs.mutable_data() + at);
  }
  return inputs;
}

Network make_network(const std::vector<Array<float>>& layers) {
  Network network{dense_network(layers)};
  require(network.dense.inputs() == kPointSize && network.dense.outputs() == kDimensions,
          "the layers must lead from 42 inputs to 32 outputs");
  return network;
}

Array<float> directions(const Network& network, const Array<float>& points) {
  check(points, "points", {kAnySize, kPointSize});
  const Vectors found = network.directions(points.data(), points.shape(0));
  return Array<float>({points.shape(0), py::ssize_t{kDimensions}},
                      reinterpret_cast<const float*>(found.data()));
}

Tracker make_tracker(const Network& network, int expected) {
  require(expected >= 0 && expected <= kMostVoices, "expected must be from 0 to 26");
  return Tracker(network, expected);
}

// The first point of each turn, with its track. The GIL is kept: a passage takes under 1 ms.
std::vector<std::pair<std::size_t, int>> label(Tracker& tracker, const Array<float>& points,
                                               const Array<std::ptrdiff_t>& frames, int channel) {
  check(points, "points", {kAnySize, kPointSize});
  check_shape(frames, "frames", {points.shape(0)});
  require(channel >= 0 && channel <= 2, "channel must be 0, 1 or 2");
  const std::vector<int> labels = tracker.label(
      describe(tracker.network(), points.data(), frames.data(), frames.size()), channel);
  std::vector<std::pair<std::size_t, int>> turns;
  for (std::size_t t = 0; t < labels.size(); ++t) {
    if (t == 0 || labels[t] != labels[t - 1]) turns.emplace_back(t, labels[t]);
  }
  return turns;
}

std::vector<std::vector<int>> group(const Tracker& tracker, const Array<float>& resonances) {
  check(resonances, "resonances", {static_cast<py::ssize_t>(tracker.track_count())});
  return tracker.voices({resonances.data(), resonances.data() + resonances.size()});
}

}  // namespace

void bind_voices(py::module_& module) {
  using namespace pybind11::literals;
  module.def("voice_points", &voice_points, "levels"_a, "f0"_a, "periodicity"_a, "voiced"_a);
  module.def("voice_inputs", &voice_inputs, "points"_a);
  py::class_<Network>(module, "VoiceNetwork")
      .def(py::init(&make_network), "layers"_a)
      .def("directions", &directions, "points"_a);
  py::class_<Tracker>(module, "VoiceTracker")
      .def(py::init(&make_tracker), "network"_a, "expected"_a, py::keep_alive<1, 2>())
      .def("label", &label, "points"_a, "frames"_a, "channel"_a)
      .def_property_readonly("track_count", &Tracker::track_count)
      .def("voices", &group, "resonances"_a);
}

}  // namespace femcore::bindings
