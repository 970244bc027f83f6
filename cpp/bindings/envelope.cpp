#include "dsp/envelope.hpp"

#include <pybind11/stl.h>

#include "bindings/common.hpp"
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

Array<double> sums(const Array<float>& weights, const std::vector<Array<float>>& values) {
  check_shape(weights, "weights", {kAnySize});
  std::vector<const float*> rows;
  for (const Array<float>& row : values) {
    check_shape(row, "values", {weights.size()});
    rows.push_back(row.data());
  }
  const std::vector<double> totals = syllable_sums(weights.data(), rows, weights.size());
  return to_array(totals, {static_cast<py::ssize_t>(totals.size())});
}

std::pair<double, double> unevenness(const Array<double>& sums, const std::vector<double>& slopes) {
  const py::ssize_t size = slopes.size() + 1;
  require(sums.size() >= size + size * size && sums.data()[0] > 0,
          "sums must be of as many values, and of some weight");
  return syllable_unevenness(sums.data(), slopes);
}

Array<float> chosen_weights(const Array<float>& weights, const Array<std::ptrdiff_t>& used,
                            const Array<bool>& chosen) {
  const py::ssize_t count = used.size();
  const std::size_t frames = chosen.size();
  check_shape(weights, "weights", {count});
  Array<float> kept(count);
  float* out = kept.mutable_data();
  for (py::ssize_t i = 0; i < count; ++i) {
    const std::size_t t = used.data()[i];
    require(t < frames, "chosen must have a value for each frame");
    out[i] = chosen.data()[t] ? weights.data()[i] : 0;
  }
  return kept;
}

}  // namespace

void bind_envelope(py::module_& module) {
  using namespace pybind11::literals;
  py::class_<Envelope>(module, "Envelope")
      .def(py::init(&make_envelope), "smoothing"_a, "basis"_a, py::kw_only(), "first_band"_a,
           "hz_per_row"_a, "floor_db"_a, "full_weight_db"_a, "no_weight_db"_a)
      .def("analyse", &analyse, "levels"_a, "power"_a, "f0"_a, "voiced"_a, "level"_a);
  module.def("syllable_sums", &sums, "weights"_a, "values"_a);
  module.def("syllable_unevenness", &unevenness, "sums"_a, "slopes"_a);
  module.def("chosen_weights", &chosen_weights, "weights"_a, "used"_a, "chosen"_a);
}

}  // namespace femcore::bindings
