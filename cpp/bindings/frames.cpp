// Small loops over a take's frames or samples, for which NumPy would need many passes.
#include <pybind11/stl.h>

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "bindings/common.hpp"

namespace femcore::bindings {
namespace {

Array<float> from_int16(const Array<std::int16_t>& samples) {
  Array<float> floats(std::vector<py::ssize_t>(samples.shape(), samples.shape() + samples.ndim()));
  std::transform(samples.data(), samples.data() + samples.size(), floats.mutable_data(),
                 [](std::int16_t sample) { return sample * (1.0f / 32768); });
  return floats;
}

Array<bool> near_marks(const Array<std::int64_t>& index, const Array<bool>& marked,
                       std::uint32_t reach) {
  require(index.ndim() == 1 && marked.ndim() == 1 && index.size() == marked.size(),
          "index and marked must have one value for each frame");
  Array<bool> result(index.size());
  bool* close = result.mutable_data();
  const bool* marks = marked.data();
  // Unsigned, so that no difference is undefined.
  const auto* place = reinterpret_cast<const std::uint64_t*>(index.data());
  const py::ssize_t count = index.size();
  for (py::ssize_t t = 0, mark = -1; t < count; ++t) {
    mark = marks[t] ? t : mark;
    close[t] = mark >= 0 && place[t] - place[mark] <= reach;
  }
  for (py::ssize_t t = count - 1, mark = -1; t >= 0; --t) {
    mark = marks[t] ? t : mark;
    close[t] |= mark >= 0 && place[mark] - place[t] <= reach;
  }
  return result;
}

// In bins from the histogram's start, with each bin's count spread evenly over it.
std::vector<double> histogram_quantiles(const Array<double>& counts,
                                        const std::vector<double>& shares) {
  check(counts, "counts", {kAnySize});
  const double* count = counts.data();
  const py::ssize_t bins = counts.size();
  double total = 0;
  for (py::ssize_t bin = 0; bin < bins; ++bin) total += count[bin];
  require(total > 0, "the histogram must not be empty");
  require(std::is_sorted(shares.begin(), shares.end()), "shares must rise");
  std::vector<double> places;
  py::ssize_t bin = 0;
  double below = 0;
  for (const double share : shares) {
    require(share > 0 && share < 1, "shares must lie between 0 and 1");
    while (bin + 1 < bins && below + count[bin] < share * total) below += count[bin++];
    places.push_back(bin + (count[bin] > 0 ? (share * total - below) / count[bin] : 0));
  }
  return places;
}

}  // namespace

void bind_frames(py::module_& module) {
  using namespace pybind11::literals;
  module.def("from_int16", &from_int16, "samples"_a);
  module.def("near_marks", &near_marks, "index"_a, "marked"_a, "reach"_a);
  module.def("histogram_quantiles", &histogram_quantiles, "counts"_a, "shares"_a);
}

}  // namespace femcore::bindings
