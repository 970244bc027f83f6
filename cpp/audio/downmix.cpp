#include "audio/downmix.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <functional>
#include <utility>

#include "runtime/aligned.hpp"
#include "simd/range_kernels.hpp"

namespace femcore {
namespace {

// Channels are compared at this rate, which allows lags of 24 ms, or 8 m, either way.
constexpr double kComparedRate = 4000;
constexpr int kComparedLength = 128;
constexpr std::size_t kComparedSections = 16;
// Two talkers stay under 0.2. One talker exceeds it even through two different rooms.
constexpr float kCopyCorrelation = 0.2f;

// Ratios of power.
constexpr float kDeepestFloor = 1e-5f;  // Noise further below the voice does no harm.
constexpr float kLoudRange = 316;
constexpr float kClearExcess = 10;
constexpr float kSlightExcess = 2;
constexpr float kEchoDecay = 0.5f;  // per section

// In decibels of merit.
constexpr float kLeadKeptBy = 5;
constexpr float kClippingCosts = 20;
constexpr double kHarmlessClipping = 0.001;

constexpr int kLongestKnock = 4;  // sections
constexpr int kOpenMargin = 3;    // sections before and after a copy's own sound
constexpr double kTalkerRememberedSeconds = 10;
constexpr double kFadeSeconds = 0.002;

float quantile(const std::vector<float>& values, double share) {
  const auto rank = static_cast<std::size_t>(share * (values.size() - 1));
  return range_kernels().ranked(values.data(), values.size(), rank);
}

bool any(const std::vector<bool>& flags) {
  return std::find(flags.begin(), flags.end(), true) != flags.end();
}

std::vector<float> powers(const SurveyedChannel& channel) {
  std::vector<float> values;
  values.reserve(channel.sections.size());
  for (const Levels& levels : channel.sections) values.push_back(levels.power);
  return values;
}

// The power that the channel keeps up for longer than a knock does, or 0 if it never does.
float voice_power(const SurveyedChannel& channel) {
  const double share = 1 - kLongestKnock / static_cast<double>(channel.sections.size());
  return quantile(powers(channel), std::max(share, 0.5));
}

float noise_floor(const SurveyedChannel& channel) {
  return std::max(quantile(powers(channel), 0.1), kDeepestFloor * voice_power(channel));
}

// `count` values of the slope at kComparedRate, from frame `first`, and 0 outside the survey.
// The slope flattens the spectrum of speech, so that one strong harmonic cannot pass for a match.
std::vector<float> slope(const Survey& survey, const SurveyedChannel& channel, std::ptrdiff_t first,
                         int count, int step) {
  const std::ptrdiff_t frames = survey.frames;
  const std::ptrdiff_t begin = first < 0 ? (step - 1 - first) / step : 0;
  const std::ptrdiff_t end = std::min<std::ptrdiff_t>(count + 1, (frames - first) / step);
  std::vector<float> slopes(count);
  if (end - begin < 2) return slopes;
  std::vector<float> values((end - begin) * step), sums(end - begin);
  audio_kernels().convert(channel.samples, first + begin * step, values.size(), 1, 0,
                          values.data());
  for (int k = 0; k < step; ++k) {
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += values[i * step + k];
  }
  std::transform(sums.begin() + 1, sums.end(), sums.begin(), slopes.begin() + begin,
                 std::minus<>());
  return slopes;
}

// Whether the channels correlate, at one lag and of either sign, where both are loudest.
bool is_copy(const Survey& survey, const SurveyedChannel& channel, const SurveyedChannel& lead) {
  std::vector<std::pair<float, std::size_t>> loud;
  for (std::size_t t = 0; t < survey.section_count(); ++t) {
    loud.emplace_back(std::sqrt(channel.sections[t].power) * std::sqrt(lead.sections[t].power), t);
  }
  const std::size_t most = std::min(kComparedSections, loud.size());
  std::partial_sort(loud.begin(), loud.begin() + most, loud.end(), std::greater<>());

  const AudioKernels& kernels = audio_kernels();
  const int step = static_cast<int>(std::lround(survey.rate / kComparedRate));
  float sums[kCorrelatedLags] = {};
  std::size_t count = 0;
  while (count < most && loud[count].first > loud[0].first / kLoudRange) ++count;
  // Chance grows with the square root of the number of sections.
  const float least = kCopyCorrelation * std::sqrt(static_cast<float>(count * kComparedSections));
  for (std::size_t i = 0; i < count; ++i) {
    const std::ptrdiff_t first = loud[i].second * survey.section_frames;
    const std::vector<float> a = slope(survey, lead, first, kComparedLength, step);
    const std::vector<float> b = slope(survey, channel, first - kCorrelatedLags / 2 * step,
                                       kComparedLength + kCorrelatedLags, step);
    const float scale = kComparedLength * std::sqrt(kernels.measure(a.data(), a.size()).power) *
                        std::sqrt(kernels.measure(b.data(), b.size()).power);
    if (!std::isnormal(scale)) continue;
    kernels.correlate(a.data(), b.data(), kComparedLength, 1 / scale, sums);
    const Levels peaks = kernels.measure(sums, kCorrelatedLags);
    if (std::max(peaks.high, -peaks.low) > least) return true;
  }
  return false;
}

// A quantile of the channel's power over the lead's, where the lead is loud.
float power_ratio(const SurveyedChannel& channel, const SurveyedChannel& lead, double share) {
  const float loud = voice_power(lead) / kClearExcess;
  std::vector<float> ratios;
  for (std::size_t t = 0; t < lead.sections.size(); ++t) {
    const float power = lead.sections[t].power;
    if (power >= loud && power > 0) ratios.push_back(channel.sections[t].power / power);
  }
  return quantile(ratios, share);
}

// The sections in and around which a copy is louder than the lead, its echo and noise explain.
std::vector<bool> own_sound(const SurveyedChannel& copy, const SurveyedChannel& lead, float ratio,
                            float excess) {
  const int count = static_cast<int>(copy.sections.size());
  const float floor = std::max(noise_floor(copy), voice_power(copy) / kLoudRange / kClearExcess);
  std::vector<bool> open(count);
  float echo = lead.whole.power;  // of what came before the survey
  bool unexplained_before = false;
  for (int t = 0; t < count; ++t) {
    const float next = lead.sections[std::min(t + 1, count - 1)].power;
    echo = std::max({kEchoDecay * echo, lead.sections[t].power, next});
    const bool unexplained = copy.sections[t].power > excess * ratio * echo + kClearExcess * floor;
    if (unexplained && unexplained_before) {
      std::fill(open.begin() + std::max(t - 1 - kOpenMargin, 0),
                open.begin() + std::min(t + 1 + kOpenMargin, count), true);
    }
    unexplained_before = unexplained;
  }
  return open;
}

// The weighted sum, with the DC offset of the plain mean, so that new weights leave no step.
void blend(const Survey& survey, const std::vector<float>& weights, std::size_t first,
           std::size_t count, float* out, float* spare) {
  float offset = 0;
  for (std::size_t c = 0; c < weights.size(); ++c) {
    offset += (1.0f / weights.size() - weights[c]) * survey.channels[c].whole.mean;
  }
  bool empty = true;
  for (std::size_t c = 0; c < weights.size(); ++c) {
    if (weights[c] == 0) continue;
    audio_kernels().convert(survey.channels[c].samples, first, count, weights[c],
                            empty ? offset : 0, empty ? out : spare);
    if (!empty) std::transform(out, out + count, spare, out, std::plus<>());
    empty = false;
  }
}

}  // namespace

std::size_t Downmix::choose_lead(const Survey& survey,
                                 const std::vector<std::size_t>& clipped) const {
  std::vector<float> merits;
  for (std::size_t c = 0; c < survey.channels.size(); ++c) {
    const SurveyedChannel& channel = survey.channels[c];
    const float floor = noise_floor(channel);
    // Mostly the ratio of voice to noise. Of two that are as clear, the louder is the nearer.
    const float merit =
        floor > 0 ? 10 * std::log10(voice_power(channel)) - 7 * std::log10(floor) : -INFINITY;
    merits.push_back(merit + (c == lead_ ? kLeadKeptBy : 0) -
                     (clipped[c] > kHarmlessClipping * survey.frames ? kClippingCosts : 0));
  }
  return std::max_element(merits.begin(), merits.end()) - merits.begin();
}

std::size_t Downmix::mix(const Survey& survey, const std::vector<std::size_t>& clipped,
                         Resampler& out) {
  const std::size_t count = survey.channels.size();
  lead_ = choose_lead(survey, clipped);
  const SurveyedChannel& lead = survey.channels[lead_];
  std::vector<float> ratios(count);
  std::vector<std::vector<bool>> open(count, std::vector<bool>(survey.section_count(), true));
  std::size_t worst = lead_;
  for (std::size_t c = 0; c < count; ++c) {
    const SurveyedChannel& channel = survey.channels[c];
    if (c != lead_ && is_copy(survey, channel, lead)) {
      ratios[c] = std::min(power_ratio(channel, lead, 0.5), FLT_MAX);
      const float bleed = power_ratio(channel, lead, 0.1);
      open[c] = own_sound(channel, lead, bleed, kClearExcess);
      if (any(open[c])) since_second_talker_ = 0;
      // A second talker who was clear once is also let in while the first talks over them.
      if (since_second_talker_ < kTalkerRememberedSeconds) {
        open[c] = own_sound(channel, lead, bleed, kSlightExcess);
      }
    }
    if (any(open[c]) && clipped[c] > clipped[worst]) worst = c;
  }
  since_second_talker_ += survey.frames / survey.rate;

  const std::size_t fade_frames = std::lround(kFadeSeconds * survey.rate);
  AlignedVector<float> spare(survey.section_frames), faded(fade_frames);
  std::vector<float> weights(count);
  out.expect(survey.frames);
  for (std::size_t t = 0; t < survey.section_count(); ++t) {
    float stood_in_for = 0;
    for (std::size_t c = 0; c < count; ++c) {
      weights[c] = open[c][t] ? 1.0f / count : 0;
      if (open[c][t]) continue;
      // A sound that only the lead hears must not be raised to the copy's usual level.
      const float heard = kClearExcess * survey.channels[c].sections[t].power;
      const float power = lead.sections[t].power;
      stood_in_for += std::sqrt(ratios[c] * power > heard ? heard / power : ratios[c]);
    }
    weights[lead_] = (1 + stood_in_for) / count;
    const std::size_t first = t * survey.section_frames;
    float* mixed = out.extend(survey.frames_in(t));
    blend(survey, weights, first, survey.frames_in(t), mixed, spare.data());
    if (weights_.size() == count && weights_ != weights) {
      const std::size_t fade = std::min(fade_frames, survey.frames_in(t));
      blend(survey, weights_, first, fade, faded.data(), spare.data());
      for (std::size_t i = 0; i < fade; ++i) {
        mixed[i] = faded[i] + (mixed[i] - faded[i]) * (i + 1) / fade;
      }
    }
    weights_ = weights;
  }
  return worst;
}

}  // namespace femcore
