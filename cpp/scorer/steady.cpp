#include "scorer/steady.hpp"

#include <algorithm>
#include <cmath>

namespace femcore {
namespace {

// How far a typical woman or man lies from the middle, in natural logarithms.
constexpr double kTypicalLogF0 = 0.3136, kTypicalShift = 0.08;
// The pitch cue that a middling timbre supports, and the gain for each unit of timbre.
constexpr double kSupported = 0.85, kSupportedPerTimbre = 0.3;

double typical_pitch_cue(const Combination& mix) {
  return std::tanh(kTypicalLogF0 / mix.pitch_width);
}

double typical_weight(const Combination& mix) {
  return mix.timbre_weight + typical_pitch_cue(mix) * mix.pitch_weight;
}

}  // namespace

double central_log_f0(const PitchHistogram& pitch) {
  double product = 1;
  for (const double hz : pitch.quantiles<5>({0.3, 0.4, 0.5, 0.6, 0.7})) product *= hz;
  return std::log(product) / 5;
}

double Combination::total_weight() const { return std::max(timbre_weight + pitch_weight, 1e-9); }

double Combination::timbre(double from_svr, double shift) const {
  return from_svr + resonance_share * (shift / kTypicalShift - from_svr);
}

double Combination::pitch_cue(double log_f0) const {
  return std::tanh((log_f0 - std::log(pitch_centre_hz)) / pitch_width);
}

double Combination::cue_sum(double timbre, double log_f0) const {
  const double pitch = pitch_cue(log_f0);
  const double beyond = std::max(pitch - kSupported - kSupportedPerTimbre * timbre, 0.0);
  return timbre_weight * timbre + pitch_weight * (pitch - falsetto_discount * beyond) + bias;
}

double Combination::on_scale(double cue_sum) const {
  const double score = (lowest + highest) / 2 + (highest - lowest) / 2 * std::tanh(cue_sum);
  return std::clamp(score, -kScaleEnd, kScaleEnd);
}

double Combination::timbre_score(double timbre) const {
  return on_scale(typical_weight(*this) * timbre + bias);
}

double Combination::pitch_score(double log_f0) const {
  return timbre_score(pitch_cue(log_f0) / typical_pitch_cue(*this));
}

double Combination::timbre_of(double score) const {
  const double share = std::clamp((score - lowest) / std::max(highest - lowest, 1e-9), 1e-3, 0.999);
  return (std::atanh(2 * share - 1) - bias) / std::max(typical_weight(*this), 1e-9);
}

PitchCorrection::Line PitchCorrection::at(double place) const {
  const auto right = std::upper_bound(log_f0.begin() + 1, log_f0.end() - 1, place) - log_f0.begin();
  const double share =
      std::clamp((place - log_f0[right - 1]) / (log_f0[right] - log_f0[right - 1]), 0.0, 1.0);
  return {offsets[right - 1] * (1 - share) + offsets[right] * share,
          gains[right - 1] * (1 - share) + gains[right] * share};
}

SteadyCues SteadyMethod::cues(const Evidence& take) const {
  const double log_f0 = central_log_f0(take.weighted_pitch);
  return {correction.at(log_f0).undo(take.timbre.mean(0)), take.resonance.shift(), log_f0};
}

Unevenness SteadyMethod::unevenness(const Evidence& take, double log_f0) const {
  const Combination& mix = combination;
  const double by_shift = mix.timbre_weight * mix.resonance_share / kTypicalShift;
  const double by_svr = mix.timbre_weight * (1 - mix.resonance_share) / correction.at(log_f0).gain;
  const double pitch = mix.pitch_cue(log_f0);
  const double by_pitch = mix.pitch_weight * (1 - pitch * pitch) / mix.pitch_width;
  Unevenness found = take.timbre.unevenness({by_svr, by_pitch});
  found.variance += by_shift * by_shift * take.resonance.unevenness().variance;
  found.variance /= mix.total_weight() * mix.total_weight();
  return found;
}

SteadyEstimate SteadyMethod::estimate(const Evidence& take) const {
  const Combination& mix = combination;
  const auto [from_svr, shift, log_f0] = cues(take);
  const double timbre = mix.timbre(from_svr, shift), sum = mix.cue_sum(timbre, log_f0);
  const double margin = mix.total_weight() * variation.half_width(unevenness(take, log_f0));
  SteadyEstimate found{
      mix.on_scale(sum), mix.on_scale(sum - margin), mix.on_scale(sum + margin), {}, {}};
  if (uses_pitch) found.pitch_score = mix.pitch_score(log_f0);
  if (uses_timbre) found.timbre_score = mix.timbre_score(timbre);
  return found;
}

}  // namespace femcore
