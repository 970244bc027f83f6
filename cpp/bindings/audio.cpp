#include <pybind11/stl.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "audio/clipping.hpp"
#include "audio/downmix.hpp"
#include "audio/ogg_opus.hpp"
#include "audio/resampler.hpp"
#include "bindings/common.hpp"

namespace femcore::bindings {
namespace {

using namespace py::literals;

constexpr std::size_t kShortChunkSamples = 400'000;

StoredSamples stored_samples(const py::array& row) {
  const auto stored = [&](Encoding encoding) {
    return StoredSamples{static_cast<const char*>(row.data()), row.strides(0),
                         static_cast<std::size_t>(row.size()), encoding};
  };
  if (py::isinstance<py::array_t<std::int16_t>>(row)) return stored(Encoding::kInt16);
  if (py::isinstance<py::array_t<float>>(row)) return stored(Encoding::kFloat);
  if (py::isinstance<py::array_t<std::int32_t>>(row)) return stored(Encoding::kInt32);
  require(row.dtype().kind() == 'V' && row.itemsize() == 3,
          "samples must be int16, int32, float32 or three packed bytes");
  return stored(Encoding::kInt24);
}

// Keeps the arrays that its survey borrows.
struct SurveyedChunk {
  SurveyedChunk(const py::iterable& channels, double rate, bool lossy, float limit) {
    require(rate >= 4e3 && rate <= 1e6, "rate must be from 4,000 to 1,000,000 Hz");
    std::vector<StoredSamples> samples;
    for (const py::handle channel : channels) {
      rows.push_back(channel.cast<py::array>());
      check_shape(rows.back(), "each channel", {rows[0].size()});
      samples.push_back(stored_samples(rows.back()));
    }
    require(!rows.empty() && rows[0].size() > 0, "there must be at least one sample");
    const std::size_t frames = rows[0].size();
    // A short chunk is surveyed in less time than it takes to win the lock back.
    std::optional<py::gil_scoped_release> release;
    if (frames * rows.size() > kShortChunkSamples) release.emplace();
    survey = std::make_unique<Survey>(samples, frames, rate);
    for (const SurveyedChannel& channel : survey->channels) {
      const Levels& whole = channel.whole;
      valid &= whole.low >= -limit && whole.high <= limit && !std::isnan(whole.mean);
      runs.push_back(valid ? clipped_runs(*survey, channel, lossy) : std::vector<Run>());
    }
  }

  const SurveyedChannel& channel(std::size_t index) const { return survey->channels.at(index); }

  std::vector<py::array> rows;
  std::unique_ptr<Survey> survey;
  std::vector<std::vector<Run>> runs;
  bool valid = true;
};

// A channel that the chunk lacks is silent.
void write_channel(const SurveyedChunk& chunk, std::size_t index, Resampler& out) {
  const Survey& survey = *chunk.survey;
  py::gil_scoped_release released;
  out.expect(survey.frames);
  for (std::size_t t = 0; t < survey.section_count(); ++t) {
    const std::size_t count = survey.frames_in(t);
    float* room = out.extend(count);
    if (index < survey.channels.size()) {
      audio_kernels().convert(chunk.channel(index).samples, t * survey.section_frames, count, 1, 0,
                              room);
    } else {
      std::fill_n(room, count, 0.0f);
    }
  }
}

// A channel that the chunk lacks has none.
std::vector<std::pair<std::size_t, std::size_t>> channel_runs(const SurveyedChunk& chunk,
                                                              std::size_t index) {
  std::vector<std::pair<std::size_t, std::size_t>> bounds;
  if (index >= chunk.runs.size()) return bounds;
  for (const Run& run : chunk.runs[index]) bounds.emplace_back(run.first, run.stop);
  return bounds;
}

std::size_t mix(Downmix& downmix, const SurveyedChunk& chunk, Resampler& out) {
  require(chunk.valid, "the samples must be within the limit");
  std::vector<std::size_t> clipped;
  for (const std::vector<Run>& runs : chunk.runs) clipped.push_back(total_length(runs));
  py::gil_scoped_release released;
  return downmix.mix(*chunk.survey, clipped, out);
}

std::shared_ptr<ResamplingFilter> halving_filter(const Array<float>& taps) {
  check(taps, "taps", {kAnySize});
  require(taps.size() > 0 && taps.size() <= kHalvingTaps, "there must be 1 to 10 taps");
  return std::make_shared<HalvingFilter>(taps.data(), taps.size());
}

std::shared_ptr<ResamplingFilter> polyphase_filter(const Array<float>& phases, py::ssize_t down) {
  check(phases, "phases", {kAnySize, kAnySize});
  const py::ssize_t up = phases.shape(0), length = phases.shape(1);
  require(up > 0 && down > 0 && length % 2 == 0 && length / 2 > down / up + 1,
          "each phase needs an even number of taps, which reach past the next output");
  return std::make_shared<PolyphaseFilter>(phases.data(), up, down, length);
}

Resampler make_resampler(const std::vector<std::shared_ptr<ResamplingFilter>>& filters) {
  for (const auto& filter : filters) require(filter != nullptr, "a filter must not be None");
  return Resampler({filters.begin(), filters.end()});
}

Array<float> take(Resampler& resampler, bool last) {
  const Lender samples(resampler.take(last));
  return samples.column(*samples);
}

}  // namespace

void bind_audio(py::module_& module) {
  module.def(
      "merge_opus_packets",
      [](const py::bytes& file) { return py::bytes(merge_opus_packets(file)); }, "file"_a);
  py::class_<SurveyedChunk>(module, "Survey")
      .def(py::init<const py::iterable&, double, bool, float>(), "channels"_a, "rate"_a, "lossy"_a,
           "limit"_a)
      .def_readonly("valid", &SurveyedChunk::valid)
      .def_property_readonly(
          "seconds",
          [](const SurveyedChunk& chunk) { return chunk.survey->frames / chunk.survey->rate; })
      .def("is_one_sided", [](const SurveyedChunk& chunk) { return chunk.survey->is_one_sided(); })
      .def(
          "swing",
          [](const SurveyedChunk& chunk, std::size_t index) {
            return chunk.channel(index).whole.high - chunk.channel(index).whole.low;
          },
          "channel"_a)
      .def("write", &write_channel, "channel"_a, "out"_a)
      .def("clipped_runs", &channel_runs, "channel"_a);
  py::class_<Downmix>(module, "Downmix").def(py::init<>()).def("mix", &mix, "survey"_a, "out"_a);
  py::class_<ResamplingFilter, std::shared_ptr<ResamplingFilter>>(module, "ResamplingFilter")
      .def_static("halving", &halving_filter, "taps"_a)
      .def_static("polyphase", &polyphase_filter, "phases"_a, "down"_a);
  py::class_<Resampler>(module, "Resampler")
      .def(py::init(&make_resampler), "filters"_a)
      .def("take", &take, "last"_a = false);
}

}  // namespace femcore::bindings
