#include "dsp/mel_kernels.hpp"

#include "dsp/fft.hpp"
#include "simd/shuffle.hpp"

namespace femcore::FEMCORE_LEVEL {
namespace {

// Untangles a real signal's spectrum from the complex transform of its even and odd samples. Four
// times the power of each bin takes the place of its real part; the last bin goes beside the first.
void to_power(Vec* signal, const float* twiddles) {
  const Complex zero = get(signal, 0);
  signal[0] = 4.0f * (zero.re + zero.im) * (zero.re + zero.im);
  signal[1] = 4.0f * (zero.re - zero.im) * (zero.re - zero.im);
  for (int k = 1; k <= kHalf / 2; ++k) {
    const int low = digit_reversed(k), high = digit_reversed(kHalf - k);
    const Complex a = get(signal, low), b = get(signal, high);
    const Complex even{a.re + b.re, a.im - b.im};
    const Complex odd = rotate({a.im + b.im, b.re - a.re}, twiddles, k);
    signal[2 * low] = norm(even + odd);
    signal[2 * high] = norm(even - odd);
  }
}

struct PowerPlaces {
  short of_bin[kBins] = {};
  constexpr PowerPlaces() {
    for (int k = 0; k < kHalf; ++k) of_bin[k] = static_cast<short>(2 * digit_reversed(k));
    of_bin[kHalf] = 1;
  }
};
constexpr PowerPlaces kPowerPlaces;

// Removes each frame's mean and applies the window. Returns the sum of squares.
Vec apply_window(Vec* frame, const float* window) {
  Vec sums[4] = {}, squares[4] = {};
  for (int n = 0; n < kWindow; n += 4) {
    for (int i = 0; i < 4; ++i) sums[i] += frame[n + i];
  }
  const Vec mean = (sums[0] + sums[1] + sums[2] + sums[3]) * (1.0f / kWindow);
  for (int n = 0; n < kWindow; n += 4) {
    for (int i = 0; i < 4; ++i) {
      const Vec value = (frame[n + i] - mean) * window[n + i];
      frame[n + i] = value;
      squares[i] += value * value;
    }
  }
  for (int n = kWindow; n < kFftSize; ++n) frame[n] = Vec{};
  return squares[0] + squares[1] + squares[2] + squares[3];
}

void analyse(const MelTables& tables, const float* centre, int count, float* levels,
             float* powers) {
  const float* twiddles = fft_twiddles();
  Vec signal[kFftSize];
  float by_band[kMaxBands][kLanes] = {}, by_frame[kLanes][kMaxBands];
  for (int first = 0; first < count; first += kLanes) {
    frames_to_lanes(centre + first * kHop - kWindow / 2, kHop, kWindow, signal);
    const Vec power = decibels(apply_window(signal, tables.window));
    transform<kHalf>(signal, twiddles);
    to_power(signal, twiddles);
    const float* weight = tables.weights;
    for (int band = 0; band < tables.bands; ++band) {
      const short* places = kPowerPlaces.of_bin + tables.first_bin[band];
      Vec total{};
      for (int i = 0; i < tables.bin_count[band]; ++i) total += *weight++ * signal[places[i]];
      store(by_band[band], 0.25f * total);
    }
    for (int band = 0; band < tables.bands; ++band) {
      store(by_band[band], decibels(load(by_band[band])));
    }
    for (int band = 0; band < tables.bands; band += kLanes) {
      transpose(&by_band[0][0] + band * kLanes, kLanes, &by_frame[0][0] + band, kMaxBands);
    }
    for (int lane = 0; lane < kLanes && first + lane < count; ++lane) {
      powers[first + lane] = power[lane];
      __builtin_memcpy(levels + (first + lane) * tables.bands, by_frame[lane],
                       tables.bands * sizeof(float));
    }
  }
}

}  // namespace

const MelKernels mel_kernels_table{analyse};

}  // namespace femcore::FEMCORE_LEVEL
