#include "dsp/envelope.hpp"

#include <pybind11/stl.h>

#include <optional>

#include "bindings/common.hpp"
#include "dsp/pitch_histogram.hpp"
#include "dsp/syllables.hpp"

namespace femcore::bindings {
namespace {

Envelope make_envelope(const Array<float>& smoothing, const Array<float>& basis, int first_band,
                       float hz_per_row, float floor_db, float full_weight_db, float no_weight_db) {
  check(smoothing, "smoothing", {kAnySize, kSmoothingTaps, kEnvelopeBands});
  check(basis, "basis", {kEnvelopeBands, kAnySize});
  require(smoothing.shape(0) >= 1 && smoothing.shape(0) <= 1000 && all_between(smoothing, 0, 1),
          "smoothing must have 1 to 1000 rows of values from 0 to 1");
  require(basis.shape(1) >= 1 && basis.shape(1) <= kEnvelopeBands && all_between(basis, -10, 10),
          "basis must have 1 to 32 columns of values from -10 to 10");
  require(first_band >= 0 && first_band < 1000 && hz_per_row >= 1 && floor_db >= 0,
          "first_band, hz_per_row and floor_db must be in range");
  require(no_weight_db > full_weight_db, "no_weight_db must be above full_weight_db");
  return Envelope(smoothing.data(), static_cast<int>(smoothing.shape(0)), basis.data(),
                  static_cast<int>(basis.shape(1)),
                  {first_band, hz_per_row, floor_db, full_weight_db, no_weight_db});
}

py::tuple analyse(const Envelope& envelope, const Array<float>& levels, const Array<float>& power,
                  const Array<float>& f0, const Array<bool>& voiced, float level) {
  check_shape(levels, "levels", {kAnySize, kAnySize});
  const py::ssize_t count = levels.shape(0);
  check(power, "power", {count});
  check_shape(f0, "f0", {count});
  check_shape(voiced, "voiced", {count});
  require(levels.shape(1) >= 1 && levels.shape(1) <= 1000 && count < (1 << 24),
          "levels must have 1 to 1000 bands, and under 2^24 frames");
  // The GIL is kept: a passage takes well under a millisecond.
  const Lender found(envelope.analyse(levels.data(), static_cast<int>(levels.shape(1)),
                                      power.data(), f0.data(), voiced.data(), count, level));
  return py::make_tuple(found.column(found->used),
                        found.rows(found->features, envelope.dimensions()),
                        found.column(found->weights), found.column(found->f0));
}

// Of the frames at the places `used`: 0 for those that are not chosen.
UnsetVector<float> chosen_weights(const Array<float>& weights, const Array<std::ptrdiff_t>& used,
                                  const Array<bool>& chosen) {
  check_shape(weights, "weights", {used.size()});
  UnsetVector<float> kept(used.size());
  const std::size_t frames = chosen.size();
  const std::ptrdiff_t* places = used.data();
  const bool* marks = chosen.data();
  const float* all = weights.data();
  for (std::size_t i = 0; i < kept.size(); ++i) {
    require(static_cast<std::size_t>(places[i]) < frames,
            "chosen must have a value for each frame");
    kept[i] = all[i] * marks[places[i]];
  }
  return kept;
}

// With `f0`, its logarithm is a second value, and its weighted histogram follows the sums.
Array<double> sums(const Array<float>& values, const Array<float>& weights,
                   const Array<std::ptrdiff_t>& used, const Array<bool>& chosen,
                   const std::optional<Array<float>>& f0) {
  const UnsetVector<float> kept = chosen_weights(weights, used, chosen);
  check_shape(values, "values", {used.size()});
  std::vector<double> totals;
  if (f0) {
    check_shape(*f0, "f0", {used.size()});
    const UnsetVector<float> logs = log_pitch(f0->data(), kept.size());
    totals = syllable_sums(kept.data(), {values.data(), logs.data()}, kept.size());
    totals.resize(totals.size() + kPitchBins);
    count_pitch(logs.data(), kept.data(), kept.size(), &totals[totals.size() - kPitchBins]);
  } else {
    totals = syllable_sums(kept.data(), {values.data()}, kept.size());
  }
  return to_array(totals);
}

std::pair<double, double> unevenness(const Array<double>& sums, const std::vector<double>& slopes) {
  const py::ssize_t size = slopes.size() + 1;
  require(sums.size() >= size + size * size && sums.data()[0] > 0,
          "sums must be of as many values, and of some weight");
  return syllable_unevenness(sums.data(), slopes);
}

}  // namespace

void bind_envelope(py::module_& module) {
  using namespace pybind11::literals;
  py::class_<Envelope>(module, "Envelope")
      .def(py::init(&make_envelope), "smoothing"_a, "basis"_a, py::kw_only(), "first_band"_a,
           "hz_per_row"_a, "floor_db"_a, "full_weight_db"_a, "no_weight_db"_a)
      .def("analyse", &analyse, "levels"_a, "power"_a, "f0"_a, "voiced"_a, "level"_a);
  module.def("syllable_sums", &sums, "values"_a, "weights"_a, "used"_a, "chosen"_a,
             "f0"_a = py::none());
  module.def("syllable_unevenness", &unevenness, "sums"_a, "slopes"_a);
}

}  // namespace femcore::bindings
