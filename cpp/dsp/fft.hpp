// Power spectra of one real signal per vector lane. Only *_kernels.cpp files include this.
//
// A signal of 32 * kColumns samples is written row by row. Each column takes a real transform of
// size 32, and then each row of those a complex one. Small transforms stay in registers, and what
// lies between the two passes fits in the first cache.
#pragma once

#include "dsp/framing.hpp"
#include "simd/vec.hpp"

namespace femcore::FEMCORE_LEVEL {

struct Complex {
  Vec re, im;
};

FEMCORE_INLINE Complex settled(Complex z) { return {settled(z.re), settled(z.im)}; }

inline Complex rotate(Complex z, const float* twiddles, int n) {
  const float cos = twiddles[2 * n], sin = twiddles[2 * n + 1];
  return settled(Complex{z.re * cos - z.im * sin, z.re * sin + z.im * cos});
}
inline Vec norm(Complex z) { return z.re * z.re + z.im * z.im; }

// even ± odd * e^(-2 pi i turn / 32), for a constant turn under 16. With `mirrored`, the difference
// is conjugated.
FEMCORE_INLINE void butterfly(Complex even, Complex odd, int turn, bool mirrored, Complex& sum,
                              Complex& difference) {
  constexpr float kCos[] = {1,           0.98078528f, 0.92387953f,
                            0.83146961f, 0.70710678f, 0.55557023f,
                            0.38268343f, 0.19509032f, 0};
  if (turn >= 8) odd = {odd.im, -odd.re};
  // The cosine is factored out, which leaves fused multiply-adds alone.
  const float cos = kCos[turn % 8], tan = kCos[8 - turn % 8] / cos;
  if (turn % 8 != 0) odd = {odd.re + tan * odd.im, odd.im - tan * odd.re};
  sum = {even.re + cos * odd.re, even.im + cos * odd.im};
  difference = {even.re - cos * odd.re, mirrored ? cos * odd.im - even.im : even.im - cos * odd.im};
  sum = settled(sum), difference = settled(difference);
}

// An output for the transforms below, which keeps the bins in an array.
struct Into {
  Complex* bins;
  FEMCORE_INLINE void operator()(int k, Complex bin) const { bins[k] = bin; }
};

// Calls output(k, bin k) for the transform of input(0) to input(kSize - 1), by decimation in time.
// Every loop unrolls, so that the twiddles are constants, inputs that are zero cost nothing, and
// nor do unused outputs. Each bin is handed on as soon as it is known, which frees its registers.
template <int kSize, int kStride = 1, int kFirst = 0, class Input, class Output>
FEMCORE_INLINE void complex_transform(const Input& input, const Output& output) {
  if constexpr (kSize == 1) {
    output(0, input(kFirst));
  } else {
    Complex even[kSize / 2], odd[kSize / 2];
    complex_transform<kSize / 2, 2 * kStride, kFirst>(input, Into{even});
    complex_transform<kSize / 2, 2 * kStride, kFirst + kStride>(input, Into{odd});
#pragma GCC unroll 16
    for (int k = 0; k < kSize / 2; ++k) {
      Complex sum, difference;
      butterfly(even[k], odd[k], k * 32 / kSize, false, sum, difference);
      output(k, sum);
      output(k + kSize / 2, difference);
    }
  }
}

// The same for real inputs, which gives bins 0 to kSize / 2.
template <int kSize, int kStride = 1, int kFirst = 0, class Input, class Output>
FEMCORE_INLINE void real_transform(const Input& input, const Output& output) {
  if constexpr (kSize == 2) {
    const Vec even = input(kFirst), odd = input(kFirst + kStride);
    output(0, {even + odd, Vec{}});
    output(1, {even - odd, Vec{}});
  } else {
    Complex even[kSize / 4 + 1], odd[kSize / 4 + 1];
    real_transform<kSize / 2, 2 * kStride, kFirst>(input, Into{even});
    real_transform<kSize / 2, 2 * kStride, kFirst + kStride>(input, Into{odd});
#pragma GCC unroll 9
    for (int k = 0; k <= kSize / 4; ++k) {
      Complex sum, difference;
      butterfly(even[k], odd[k], k * 32 / kSize, true, sum, difference);
      output(k, sum);
      if (k < kSize / 4) output(kSize / 2 - k, difference);
    }
  }
}

template <int kColumns>
struct PowerSpectra {
  // Rows 0 and 16 are real, and share the first. The spare column spreads the rows over the cache.
  Complex rows[16][kColumns + 1];

  // input(row) is that row's sample in the column.
  template <class Input>
  FEMCORE_INLINE void transform_column(const Input& input, int column) {
    real_transform<32>(input, [&](int row, Complex bin) {
      if (row < 16) rows[row][column].re = bin.re;
      if (row > 0) rows[row % 16][column].im = row < 16 ? bin.im : bin.re;
    });
  }

  // Writes the powers of the bins up to kLast, which is a multiple of 16. Returns their sum.
  template <int kLast>
  FEMCORE_INLINE Vec transform_rows(Vec* powers) const {
    Vec total{};
    // The bin lies `beyond` past a multiple of 16 that is known when compiling.
    const auto put = [=](int multiple, int beyond, Complex bin, Vec& sum) {
      if (multiple + (beyond > 0) <= kLast) sum += powers[multiple + beyond] = norm(bin);
    };
    real_transform<kColumns>([&](int n) { return rows[0][n].re; },
                             [&](int k, Complex bin) { put(32 * k, 0, bin, total); });
    real_transform<2 * kColumns>([&](int n) { return n < kColumns ? rows[0][n].im : Vec{}; },
                                 [&](int k, Complex bin) {
                                   if (k % 2) put(16 * k, 0, bin, total);
                                 });
    const float* twiddles = fft_twiddles();
#pragma GCC unroll 1
    for (int row = 1; row < 16; ++row) {
      const Complex* values = rows[row];
      const int step = row * kFftSize / (32 * kColumns);
      Vec sum{};
      complex_transform<kColumns>(
          [&](int n) { return n == 0 ? values[0] : rotate(values[n], twiddles, n * step); },
          [&](int k, Complex bin) {
            // The upper half of the spectrum mirrors the lower.
            if (k < kColumns / 2) return put(32 * k, row, bin, sum);
            put(32 * (kColumns - k) - 16, 16 - row, bin, sum);
          });
      total += sum;
    }
    return total;
  }
};

inline Vec decibels(Vec power) { return 4.34294482f * log(max(power, splat(kLeastPower))); }

}  // namespace femcore::FEMCORE_LEVEL
