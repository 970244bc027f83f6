#include "dsp/ceiling.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace femcore {
namespace {

// The tail is E[x^6] E[x^2] / E[x^4]^2, which pauses do not change: 1 for a square wave, and about
// 2 for speech. A short tail is clipping; one that is rather short must also show a pile.
constexpr float kShortTail = 1.35f, kRatherShortTail = 1.55f, kLeastPile = 1.3f;
constexpr float kSurelyLongTail = 1.75f;
// A codec leaves the flat tops anywhere above this share of the ceiling.
constexpr float kRipple = 0.75f;

float tail_of(EvenPowers powers) {
  return powers.sixth / powers.fourth * powers.second / powers.fourth;
}

// How far the histogram of magnitudes rises again after it has fallen, as a ratio. Clean speech's
// only falls.
float pile(const Waveform& waveform, float offset, float ceiling) {
  constexpr int kBins = 16;
  const int count = waveform.hops * kHop;
  const float per_bin = 10 / ceiling;
  int counts[kBins + 1] = {};
  for (int n = 0; n < count; ++n) {
    const float bin = std::abs(waveform[n] - offset) * per_bin;
    ++counts[bin < kBins ? static_cast<int>(bin) : kBins];
  }
  // So that the chance in a few samples makes no pile.
  const float prior = count / 2000.0f + 100;
  float lowest = counts[0] + prior, rise = 1;
  for (int bin = 1; bin < kBins; ++bin) {
    lowest = std::min(lowest, counts[bin] + prior);
    rise = std::max(rise, (counts[bin] + prior) / lowest);
  }
  return rise;
}

}  // namespace

std::vector<float> shares_at_ceiling(const Waveform& waveform) {
  if (waveform.hops == 0) return {};
  const float count = static_cast<float>(waveform.hops) * kHop;
  const float offset = std::reduce(waveform.sums.begin(), waveform.sums.end()) / count;
  const float unit =
      std::sqrt(std::reduce(waveform.squares.begin(), waveform.squares.end()) / count);
  const auto sum_powers = [&](int hop_step) {
    return waveform_kernels().sum_powers(waveform.samples, waveform.hops, hop_step, offset,
                                         1 / unit);
  };
  // Most speech shows its long tail in a quarter of the samples.
  if (tail_of(sum_powers(4)) > kSurelyLongTail) return {};
  const EvenPowers powers = sum_powers(1);
  const float tail = tail_of(powers);
  // Where the loud samples lie: a little below the flat tops, if there are any.
  const float ceiling = unit * std::sqrt(powers.sixth / powers.fourth);
  if (!(tail < kShortTail ||
        (tail < kRatherShortTail && pile(waveform, offset, ceiling) > kLeastPile))) {
    return {};
  }
  std::vector<float> shares(waveform.hops);
  for (int hop = 0; hop < waveform.hops; ++hop) {
    int high = 0;
    for (int n = hop * kHop; n < (hop + 1) * kHop; ++n) {
      high += std::abs(waveform[n] - offset) > kRipple * ceiling;
    }
    shares[hop] = static_cast<float>(high) / kHop;
  }
  return shares;
}

}  // namespace femcore
