#include "dsp/pitch_histogram.hpp"

#include <algorithm>
#include <cmath>

#include "simd/range_kernels.hpp"

namespace femcore {
namespace {

constexpr float kLowestHz = 50;

}  // namespace

UnsetVector<float> log_pitch(const float* f0, std::size_t frames) {
  UnsetVector<float> logs(round_up(frames, kMaxLanes), 1);
  for (std::size_t t = 0; t < frames; ++t) logs[t] = f0[t] > 1 ? f0[t] : 1;
  range_kernels().logarithms(logs.data(), frames);
  return logs;
}

void count_pitch(const float* log_f0, const float* weights, std::size_t frames, double* counts) {
  const float lowest = std::log(kLowestHz), per_unit = kPitchBinsPerOctave / std::log(2.0f);
  for (std::size_t t = 0; t < frames; ++t) {
    const int bin = static_cast<int>((log_f0[t] - lowest) * per_unit);
    counts[std::clamp(bin, 0, kPitchBins - 1)] += weights ? weights[t] : 1;
  }
}

std::vector<double> pitch_quantiles(const double* counts, double total,
                                    const std::vector<double>& shares) {
  std::vector<double> found = shares;
  int bin = 0;
  double below = 0;
  for (double& value : found) {
    const double wanted = value * total;
    while (bin + 1 < kPitchBins && below + counts[bin] < wanted) below += counts[bin++];
    const double place = bin + (counts[bin] > 0 ? (wanted - below) / counts[bin] : 0);
    value = kLowestHz * std::exp2(place / kPitchBinsPerOctave);
  }
  return found;
}

double pitch_spread(const double* counts, double total) {
  double sum = 0, squares = 0;
  for (int bin = 0; bin < kPitchBins; ++bin) {
    sum += counts[bin] * bin;
    squares += counts[bin] * (bin * bin);
  }
  const double variance = squares / total - (sum / total) * (sum / total);
  return std::sqrt(std::max(variance, 0.0)) * 12 / kPitchBinsPerOctave;
}

}  // namespace femcore
