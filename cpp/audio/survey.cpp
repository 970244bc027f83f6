#include "audio/survey.hpp"

#include <cmath>

#include "runtime/aligned.hpp"

namespace femcore {
namespace {

constexpr double kSectionSeconds = 0.032;
constexpr float kLoudRange = 316;  // 25 dB
constexpr float kFarLouder = 10;   // 10 dB

}  // namespace

Survey::Survey(const std::vector<StoredSamples>& samples, std::size_t frames, double rate)
    : frames(frames),
      rate(rate),
      section_frames(round_up(std::lround(kSectionSeconds * rate), 4 * kMaxLanes)) {
  const AudioKernels& kernels = audio_kernels();
  const std::size_t count = (frames + section_frames - 1) / section_frames;
  for (const StoredSamples& stored : samples) {
    channels.push_back({stored, std::vector<Levels>(count), {}});
  }
  AlignedVector<float> values(section_frames);
  // Only a mix needs the means and the powers, or a search for NaN.
  const bool plain =
      samples.size() == 1 && samples[0].encoding == Encoding::kInt16 && samples[0].stride == 2;
  // Section by section, so that interleaved channels are fetched from memory once.
  for (std::size_t section = 0; section < count; ++section) {
    for (SurveyedChannel& channel : channels) {
      const std::size_t size = frames_in(section);
      if (plain) {
        channel.sections[section] =
            kernels.extremes(channel.samples.data + 2 * section * section_frames, size);
        continue;
      }
      kernels.convert(channel.samples, section * section_frames, size, 1, 0, values.data());
      channel.sections[section] = kernels.measure(values.data(), size);
    }
  }
  for (SurveyedChannel& channel : channels) {
    Levels& whole = channel.whole = channel.sections[0];
    double sum = 0;
    for (std::size_t section = 0; section < count; ++section) {
      const Levels& levels = channel.sections[section];
      whole.low = std::min(whole.low, levels.low);
      whole.high = std::max(whole.high, levels.high);
      whole.power = std::max(whole.power, levels.power);
      sum += static_cast<double>(levels.mean) * frames_in(section);
    }
    whole.mean = static_cast<float>(sum / frames);
  }
}

bool Survey::is_one_sided() const {
  if (channels.size() != 2) return false;
  const float loudest = std::max(channels[0].whole.power, channels[1].whole.power);
  int loud = 0, one_sided = 0;
  for (std::size_t section = 0; section < section_count(); ++section) {
    const auto [weaker, stronger] =
        std::minmax(channels[0].sections[section].power, channels[1].sections[section].power);
    if (stronger <= loudest / kLoudRange) continue;
    ++loud;
    one_sided += stronger > kFarLouder * weaker;
  }
  return loud > 0 && 4 * one_sided >= loud;
}

}  // namespace femcore
