#include "dsp/pitch_histogram.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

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

void PitchHistogram::add(const float* log_f0, const float* weights, std::size_t frames) {
  const float lowest = std::log(kLowestHz), per_unit = kBinsPerOctave / std::log(2.0f);
  for (std::size_t t = 0; t < frames; ++t) {
    const int bin = static_cast<int>((log_f0[t] - lowest) * per_unit);
    counts_[std::clamp(bin, 0, kPitchBins - 1)] += weights[t];
  }
}

void PitchHistogram::merge(const PitchHistogram& other) {
  for (int bin = 0; bin < kPitchBins; ++bin) counts_[bin] += other.counts_[bin];
}

double PitchHistogram::total() const { return std::reduce(counts_.begin(), counts_.end()); }

void PitchHistogram::to_quantiles(double* shares, std::size_t count) const {
  const double all = total();
  int bin = 0;
  double below = 0;
  for (double* value = shares; value < shares + count; ++value) {
    const double wanted = *value * all;
    while (bin + 1 < kPitchBins && below + counts_[bin] < wanted) below += counts_[bin++];
    const double place = bin + (counts_[bin] > 0 ? (wanted - below) / counts_[bin] : 0);
    *value = kLowestHz * std::exp2(place / kBinsPerOctave);
  }
}

double PitchHistogram::sd_semitones() const {
  double sum = 0, squares = 0;
  for (int bin = 0; bin < kPitchBins; ++bin) {
    sum += counts_[bin] * bin;
    squares += counts_[bin] * (bin * bin);
  }
  const double all = total(), variance = squares / all - (sum / all) * (sum / all);
  return std::sqrt(std::max(variance, 0.0)) * 12 / kBinsPerOctave;
}

}  // namespace femcore
