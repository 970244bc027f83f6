// Small loops over a take's frames or samples, for which NumPy would need many passes.
#include <pybind11/stl.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

#include "bindings/common.hpp"
#include "dsp/ceiling.hpp"
#include "dsp/hum.hpp"
#include "dsp/pitch_histogram.hpp"
#include "dsp/speech.hpp"

namespace femcore::bindings {
namespace {

Array<bool> near_marks(const Array<std::int64_t>& index, const Array<bool>& marked,
                       std::uint32_t reach) {
  require(index.ndim() == 1 && marked.ndim() == 1 && index.size() == marked.size(),
          "index and marked must have one value for each frame");
  Array<bool> result(index.size());
  mark_near(index.size(), index.data(), marked.data(), reach, result.mutable_data());
  return result;
}

auto runs_of_marks(const Array<std::int64_t>& index, const Array<bool>& marked,
                   std::uint32_t longest_pause) {
  check_shape(marked, "marked", {index.size()});
  return marked_runs(index.size(), index.data(), marked.data(), longest_pause);
}

FrameColumns columns(const std::int64_t* index, const Array<float>& power, const Array<float>& f0) {
  check(power, "power", {kAnySize});
  check_shape(f0, "f0", {power.size()});
  return {power.size(), index, power.data(), f0.data()};
}

py::list steps_of_level(const Array<float>& power, const Array<float>& f0) {
  py::list steps;
  for (const LevelStep& step : level_steps(columns(nullptr, power, f0))) {
    steps.append(py::make_tuple(step.start, step.gain_db));
  }
  return steps;
}

py::tuple marks_of_speech(const Array<std::int64_t>& index, const Array<float>& power,
                          const Array<float>& f0) {
  check_shape(index, "index", {power.size()});
  Array<bool> voiced(power.size()), speaking(power.size());
  const float level =
      mark_speech(columns(index.data(), power, f0), voiced.mutable_data(), speaking.mutable_data());
  return py::make_tuple(level, voiced, speaking);
}

py::tuple inspect_waveform(const py::object& samples) {
  const BorrowedSamples borrowed(samples);
  require(borrowed.view.count < (1 << 30), "samples must be a short row");
  const Waveform waveform(borrowed.view);
  const Hum hum = find_hum(waveform);
  return py::make_tuple(hum.frames, hum.level_db, hum.mains_hz, shares_at_ceiling(waveform));
}

// With the number of those frames.
py::tuple pitch_counts(const Array<float>& f0, const Array<bool>& voiced) {
  check_shape(voiced, "voiced", {f0.size()});
  UnsetVector<float> own(f0.size());
  const float* all = f0.data();
  const bool* marks = voiced.data();
  std::size_t count = 0;
  for (std::size_t t = 0; t < own.size(); count += marks[t++]) own[count] = all[t];
  Array<double> counts(kPitchBins);
  std::fill_n(counts.mutable_data(), kPitchBins, 0.0);
  count_pitch(log_pitch(own.data(), count).data(), nullptr, count, counts.mutable_data());
  return py::make_tuple(counts, count);
}

// Of a mask, or of floats, where NaN is not above 0.
template <class Value>
int count_positive(const Array<Value>& values) {
  using Plain = std::conditional_t<std::is_same_v<Value, bool>, unsigned char, Value>;
  const auto* first = reinterpret_cast<const Plain*>(values.data());
  require(values.size() < (1 << 30), "there must be under 2^30 values");
  int count = 0;
  for (const Plain *value = first, *end = first + values.size(); value < end; ++value)
    count += *value > 0;
  return count;
}

double total_of(const Array<double>& counts) {
  check_shape(counts, "counts", {kPitchBins});
  const double total = std::reduce(counts.data(), counts.data() + kPitchBins);
  require(total > 0 && std::isfinite(total), "the histogram must be finite, and not empty");
  return total;
}

std::vector<double> quantiles(const Array<double>& counts, const std::vector<double>& shares) {
  require(std::is_sorted(shares.begin(), shares.end()), "shares must rise");
  for (const double share : shares)
    require(share > 0 && share < 1, "shares must lie between 0 and 1");
  return pitch_quantiles(counts.data(), total_of(counts), shares);
}

double spread(const Array<double>& counts) { return pitch_spread(counts.data(), total_of(counts)); }

}  // namespace

void bind_frames(py::module_& module) {
  using namespace pybind11::literals;
  module.def("near_marks", &near_marks, "index"_a, "marked"_a, "reach"_a);
  module.def("level_steps", &steps_of_level, "power"_a, "f0"_a);
  module.def("mark_speech", &marks_of_speech, "index"_a, "power"_a, "f0"_a);
  module.def("inspect_waveform", &inspect_waveform, "samples"_a);
  module.def("marked_runs", &runs_of_marks, "index"_a, "marked"_a, "longest_pause"_a);
  module.def("pitch_counts", &pitch_counts, "f0"_a, "voiced"_a);
  module.def("count_marked", &count_positive<bool>, "marked"_a);
  module.def("count_positive", &count_positive<float>, "values"_a);
  module.def("pitch_quantiles", &quantiles, "counts"_a, "shares"_a);
  module.def("pitch_spread", &spread, "counts"_a);
}

}  // namespace femcore::bindings
