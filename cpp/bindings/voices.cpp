#include <pybind11/stl.h>

#include "bindings/network.hpp"
#include "voices/points.hpp"
#include "voices/tracker.hpp"

namespace femcore::bindings {
namespace {

using namespace voices;

struct AveragedPoints {
  std::vector<Span> spans;
  UnsetVector<float> values;

  AveragedPoints(const Array<float>& levels, const Array<float>& f0,
                 const Array<float>& periodicity, const Array<bool>& voiced) {
    check_shape(levels, "levels", {kAnySize, kBands});
    check_shape(f0, "f0", {levels.shape(0)});
    check_shape(periodicity, "periodicity", {levels.shape(0)});
    check_shape(voiced, "voiced", {levels.shape(0)});
    spans = point_spans(voiced.data(), voiced.size());
    values.resize(spans.size() * kPointSize);
    for (std::size_t i = 0; i < spans.size(); ++i) {
      average_point(levels.data(), f0.data(), periodicity.data(), spans[i],
                    &values[i * kPointSize]);
    }
  }
};

// With the first row of each.
py::tuple voice_points(const Array<float>& levels, const Array<float>& f0,
                       const Array<float>& periodicity, const Array<bool>& voiced) {
  const AveragedPoints points(levels, f0, periodicity, voiced);
  std::vector<py::ssize_t> rows;
  for (const Span span : points.spans) rows.push_back(span.first);
  return py::make_tuple(
      to_array(points.values, {static_cast<py::ssize_t>(rows.size()), kPointSize}), to_array(rows));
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

// The first row of each turn, with its track. The GIL is kept: a passage takes under 1 ms.
std::vector<std::pair<std::size_t, int>> label(Tracker& tracker, const Array<std::ptrdiff_t>& index,
                                               const Array<float>& levels,
                                               const Array<float>& power, const Array<float>& f0,
                                               const Array<float>& periodicity,
                                               const Array<bool>& voiced, int channel) {
  const AveragedPoints points(levels, f0, periodicity, voiced);
  check_shape(index, "index", {voiced.size()});
  check_shape(power, "power", {voiced.size()});
  require(range_kernels().all_within(points.values.data(), points.values.size(), 1e9f),
          "voiced frames must have a pitch, and finite levels");
  require(channel >= 0 && channel <= 2, "channel must be 0, 1 or 2");
  const std::vector<Span>& spans = points.spans;
  UnsetVector<std::ptrdiff_t> frames(spans.size());
  for (std::size_t t = 0; t < spans.size(); ++t) frames[t] = index.data()[spans[t].first];
  const std::vector<int> labels = tracker.label(
      describe(tracker.network(), points.values.data(), frames.data(), frames.size()), channel);
  if (labels.empty()) return {};
  std::vector<std::pair<std::size_t, int>> turns{{0, labels[0]}};
  for (std::size_t t = 1; t < labels.size(); ++t) {
    if (labels[t] == labels[t - 1]) continue;
    // A turn begins at the quietest frame after the voice before it.
    const float* all = power.data();
    turns.emplace_back(
        std::min_element(all + spans[t - 1].first + 2, all + spans[t].first + 1) - all, labels[t]);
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
      .def("label", &label, "index"_a, "levels"_a, "power"_a, "f0"_a, "periodicity"_a, "voiced"_a,
           "channel"_a)
      .def_property_readonly("track_count", &Tracker::track_count)
      .def("voices", &group, "resonances"_a);
}

}  // namespace femcore::bindings
