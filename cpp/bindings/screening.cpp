#include <pybind11/stl.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "bindings/network.hpp"
#include "screening/channel.hpp"
#include "screening/cues.hpp"
#include "screening/network.hpp"
#include "screening/sustained.hpp"

namespace femcore::bindings {
namespace {

constexpr int kMostSampled = 4096;

PassageView view_of(const Array<float>& levels, const Array<float>& power, const Array<float>& f0,
                    const Array<float>& periodicity) {
  const py::ssize_t frames = power.size();
  check_shape(levels, "levels", {frames, kPassageBands});
  check(power, "power", {frames});
  check(periodicity, "periodicity", {frames});
  check_shape(f0, "f0", {frames});
  return {frames, levels.data(), power.data(), f0.data(), periodicity.data(), nullptr};
}

Array<bool> sustained(const Array<float>& levels, const Array<float>& power, const Array<float>& f0,
                      const Array<float>& periodicity, int shortest) {
  require(shortest >= kLeastSustained, "shortest is out of range");
  Array<bool> held(power.size());
  mark_sustained(view_of(levels, power, f0, periodicity), shortest, held.mutable_data());
  return held;
}

// For each window between two of the edges.
Array<float> describe_windows(const Array<float>& levels, const Array<float>& power,
                              const Array<float>& f0, const Array<float>& periodicity,
                              const Array<bool>& voiced, float level, int count,
                              const std::vector<py::ssize_t>& edges) {
  PassageView passage = view_of(levels, power, f0, periodicity);
  const py::ssize_t frames = passage.frames;
  require(edges.size() > 1 && edges.front() >= 0 && edges.back() <= frames &&
              std::adjacent_find(edges.begin(), edges.end(), std::greater_equal<>()) == edges.end(),
          "each window needs at least one frame");
  require(voiced.size() == frames, "voiced needs a value per frame");
  require(count > 0 && count <= kMostSampled, "count is out of range");
  require(!std::isinf(level), "level must be finite, or NaN");
  passage.voiced = voiced.data();
  int stray = 0;
  for (py::ssize_t t = 0; t < frames; ++t) {
    const int within = (passage.f0[t] >= 1) & (passage.f0[t] <= 8000);
    stray |= reinterpret_cast<const unsigned char*>(passage.voiced)[t] > within;
  }
  require(!stray, "f0 must be 1 to 8000 Hz in voiced frames");

  const py::ssize_t windows = edges.size() - 1;
  Array<float> cues({windows, py::ssize_t{count}, py::ssize_t{kFrameCues}});
  for (py::ssize_t w = 0; w < windows; ++w) {
    describe_frames(passage.part(edges[w], edges[w + 1]), level, count, cues.mutable_data(w));
  }
  return cues;
}

std::pair<float, float> channel_of(const Array<float>& levels, const Array<bool>& voiced) {
  check_shape(levels, "levels", {voiced.size(), kPassageBands});
  const Channel channel =
      measure_channel({voiced.size(), levels.data(), nullptr, nullptr, nullptr, voiced.data()});
  return {channel.voice_over_floor_db, channel.middle_over_treble_db};
}

SoundNetwork make_network(const std::vector<Array<float>>& layers) {
  require(layers.size() > 1, "there must be a layer for the frames, and one for their mean");
  SoundNetwork network{dense_network({layers[0]}),
                       dense_network({layers.begin() + 1, layers.end()})};
  require(network.of_frame.outputs() == network.of_mean.inputs(), "the layers must fit each other");
  return network;
}

std::vector<std::vector<float>> log_odds(const SoundNetwork& network, const Array<float>& cues) {
  check_shape(cues, "cues", {kAnySize, kAnySize, network.of_frame.inputs()});
  require(cues.shape(1) > 0, "there must be at least one frame");
  return network.log_odds(cues.data(), cues.shape(0), cues.shape(1));
}

}  // namespace

void bind_screening(py::module_& module) {
  using namespace pybind11::literals;
  module.def("mark_sustained", &sustained, "levels"_a, "power"_a, "f0"_a, "periodicity"_a,
             "shortest"_a);
  py::class_<SoundNetwork>(module, "SoundNetwork")
      .def(py::init(&make_network), "layers"_a)
      .def("log_odds", &log_odds, "cues"_a);
  module.def("describe_windows", &describe_windows, "levels"_a, "power"_a, "f0"_a, "periodicity"_a,
             "voiced"_a, "level"_a, "count"_a, "edges"_a);
  module.def("measure_channel", &channel_of, "levels"_a, "voiced"_a);
}

}  // namespace femcore::bindings
