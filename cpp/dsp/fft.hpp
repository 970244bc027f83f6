// A 256-point complex FFT of one signal per vector lane. Only *_kernels.cpp files include this.
#pragma once

#include "dsp/framing.hpp"
#include "simd/vec.hpp"

namespace femcore::FEMCORE_LEVEL {

inline constexpr int kHalf = kFftSize / 2;

// Complex value n of a signal is the pair of vectors 2n and 2n + 1.
struct Complex {
  Vec re, im;
};

inline Complex get(const Vec* signal, int n) { return {signal[2 * n], signal[2 * n + 1]}; }
inline void put(Vec* signal, int n, Complex z) {
  signal[2 * n] = z.re;
  signal[2 * n + 1] = z.im;
}
inline Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
inline Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
inline Complex rotate(Complex z, const float* twiddles, int n) {
  const float cos = twiddles[2 * n], sin = twiddles[2 * n + 1];
  return {z.re * cos - z.im * sin, z.re * sin + z.im * cos};
}
inline Vec norm(Complex z) { return z.re * z.re + z.im * z.im; }

// Radix-4 decimation in frequency, in place. The output is in base-4 digit-reversed order.
template <int kSize>
void transform(Vec* signal, const float* twiddles) {
  constexpr int kQuarter = kSize / 4, kStep = kFftSize / kSize;
  for (int n = 0; n < kQuarter; ++n) {
    const Complex a = get(signal, n), b = get(signal, n + kQuarter);
    const Complex c = get(signal, n + 2 * kQuarter), d = get(signal, n + 3 * kQuarter);
    const Complex even_sum = a + c, even_difference = a - c, odd_sum = b + d;
    const Complex turned{b.im - d.im, d.re - b.re};  // -i (b - d)
    const auto twiddled = [&](Complex z, int multiple) {
      return kSize == 4 ? z : rotate(z, twiddles, multiple * n * kStep);
    };
    put(signal, n, even_sum + odd_sum);
    put(signal, n + kQuarter, twiddled(even_difference + turned, 1));
    put(signal, n + 2 * kQuarter, twiddled(even_sum - odd_sum, 2));
    put(signal, n + 3 * kQuarter, twiddled(even_difference - turned, 3));
  }
  if constexpr (kSize > 4) {
    for (int part = 0; part < 4; ++part)
      transform<kQuarter>(signal + 2 * part * kQuarter, twiddles);
  }
}

constexpr int digit_reversed(int k) {
  static_assert(kHalf == 256);
  return (k & 3) << 6 | (k & 12) << 2 | (k & 48) >> 2 | (k & 192) >> 6;
}

inline Vec decibels(Vec power) { return 4.34294482f * log(max(power, splat(kLeastPower))); }

}  // namespace femcore::FEMCORE_LEVEL
