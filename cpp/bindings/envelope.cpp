#include "dsp/envelope.hpp"

#include "bindings/common.hpp"

namespace femcore::bindings {
namespace {

Envelope make_envelope(const Array<float>& smoothing, const Array<float>& basis, int first_band,
                       float hz_per_row, float floor_db) {
  check(smoothing, "smoothing", {kAnySize, kSmoothingTaps, kEnvelopeBands});
  check(basis, "basis", {kEnvelopeBands, kAnySize});
  require(smoothing.shape(0) >= 1 && smoothing.shape(0) <= 1000 && all_between(smoothing, 0, 1),
          "smoothing must have 1 to 1000 rows of values from 0 to 1");
  require(basis.shape(1) >= 1 && basis.shape(1) <= kEnvelopeBands && all_between(basis, -10, 10),
          "basis must have 1 to 32 columns of values from -10 to 10");
  require(first_band >= 0 && first_band < 1000 && hz_per_row >= 1 && floor_db >= 0,
          "first_band, hz_per_row and floor_db must be in range");
  return Envelope(smoothing.data(), static_cast<int>(smoothing.shape(0)), basis.data(),
                  static_cast<int>(basis.shape(1)), {first_band, hz_per_row, floor_db});
}

Array<float> features(const Envelope& envelope, const Array<float>& levels, const Array<float>& f0,
                      const Array<float>& weights) {
  check(levels, "levels", {kAnySize, kAnySize});
  check(weights, "weights", {levels.shape(0)});
  require(f0.ndim() == 1 && f0.size() == weights.size(), "f0 must have one value for each frame");
  require(levels.shape(1) >= 1 && levels.shape(1) <= 1000 && weights.size() < (1 << 24),
          "levels must have 1 to 1000 bands, and under 2^24 frames");
  const float* all = weights.data();
  py::ssize_t used = 0, valid = 0;
  for (py::ssize_t t = 0, count = weights.size(); t < count; ++t) {
    used += all[t] > 0;
    valid += (all[t] == 0) | ((all[t] >= 1e-9f) & (all[t] <= 1));
  }
  require(valid == weights.size(), "weights must be 0, or from 1e-9 to 1");
  Array<float> result({used, static_cast<py::ssize_t>(envelope.dimensions())});
  float* out = result.mutable_data();
  // The GIL is kept: a passage takes well under a millisecond.
  envelope.features(levels.data(), static_cast<int>(levels.shape(1)), f0.data(), all,
                    weights.size(), out);
  return result;
}

}  // namespace

void bind_envelope(py::module_& module) {
  using namespace pybind11::literals;
  py::class_<Envelope>(module, "Envelope")
      .def(py::init(&make_envelope), "smoothing"_a, "basis"_a, py::kw_only(), "first_band"_a,
           "hz_per_row"_a, "floor_db"_a)
      .def("features", &features, "levels"_a, "f0"_a, "weights"_a);
}

}  // namespace femcore::bindings
