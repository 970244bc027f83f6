#include <memory>
#include <mutex>

#include "bindings/common.hpp"
#include "dsp/analyser.hpp"

namespace femcore::bindings {
namespace {

// A stream runs without the GIL, so it needs a lock of its own against misuse from two threads.
template <class Stream>
struct Locked {
  Stream stream;
  std::mutex mutex;

  template <class... Arguments>
  explicit Locked(Arguments... arguments) : stream(arguments...) {}

  auto push(const py::object& samples, bool last) {
    const BorrowedSamples borrowed(samples);  // The stream finds NaN as it copies.
    py::gil_scoped_release released;
    const std::lock_guard<std::mutex> lock(mutex);
    return stream.push(borrowed.view, last);
  }
};

std::shared_ptr<MelBank> make_bank(const Array<float>& window, const Array<float>& filterbank) {
  check(window, "window", {kWindow});
  check(filterbank, "filterbank", {kAnySize, kBins});
  require(filterbank.shape(0) >= 1 && filterbank.shape(0) <= kMaxBands,
          "filterbank must have 1 to " + std::to_string(kMaxBands) + " bands");
  require(all_between(window, 0, 1.001f) && all_between(filterbank, 0, 1.001f),
          "window and filterbank values must be 0 to 1");
  return std::make_shared<MelBank>(window.data(), filterbank.data(),
                                   static_cast<int>(filterbank.shape(0)));
}

py::tuple push_frames(Locked<FrameAnalyser>& self, const py::object& samples, bool last) {
  const Lender frames(self.push(samples, last));
  return py::make_tuple(frames.column(frames->index),
                        frames.rows(frames->mel.levels, self.stream.bands()),
                        frames.column(frames->mel.powers), frames.column(frames->pitch.f0),
                        frames.column(frames->pitch.periodicity));
}

py::tuple push_pitch(Locked<PitchTracker>& self, const py::object& samples, bool last) {
  const Lender frames(self.push(samples, last));
  return py::make_tuple(frames.column(frames->f0), frames.column(frames->periodicity));
}

Array<float> voicing_cues(const Array<float>& samples) {
  check(samples, "samples", {kAnySize});
  std::vector<float> all;
  CueStream().push({samples.data(), nullptr, static_cast<std::size_t>(samples.size())}, true,
                   [&](const CandidateGroup&, int count, const GroupCues& cues) {
                     for (int t = 0; t < count; ++t) {
                       for (const auto& cue : cues) all.push_back(cue[t]);
                     }
                   });
  return to_array(all, {static_cast<py::ssize_t>(all.size() / kCues), kCues});
}

}  // namespace

void bind_dsp(py::module_& module) {
  using namespace pybind11::literals;
  py::class_<MelBank, std::shared_ptr<MelBank>>(module, "MelBank")
      .def(py::init(&make_bank), "window"_a, "filterbank"_a);
  py::class_<Locked<FrameAnalyser>>(module, "FrameAnalyser")
      .def(py::init<std::shared_ptr<MelBank>>(), py::arg("bank").none(false))
      .def("push", &push_frames, "samples"_a, py::kw_only(), "last"_a);
  py::class_<Locked<PitchTracker>>(module, "PitchTracker")
      .def(py::init<>())
      .def("push", &push_pitch, "samples"_a, py::kw_only(), "last"_a);
  module.def("voicing_cues", &voicing_cues, "samples"_a);
}

}  // namespace femcore::bindings
