#include "measures/correlation_kernels.hpp"

#include "dsp/fft.hpp"
#include "simd/doubles.hpp"

namespace femcore::FEMCORE_LEVEL {
namespace {

// One step of Cooley and Tukey's, in place, on kRadix parts of `length` rows each. It either splits
// a transform into those of the parts, or joins theirs.
template <int kRadix, bool kJoin>
void butterflies(DftRow* rows, int length, const float* twiddles, int stride) {
  for (int n = 0; n < length; ++n) {
    const auto turned = [=](Complex z, int part) {
      return part ? rotate(z, twiddles, part * n * stride) : z;
    };
    for (int lane = 0; lane < kDftSignals; lane += kLanes) {
      Complex out[kRadix];
      complex_transform<kRadix>(
          [=](int part) {
            const DftRow& row = rows[part * length + n];
            const Complex z{load(row.real + lane), load(row.imaginary + lane)};
            return kJoin ? turned(z, part) : z;
          },
          Into{out});
#pragma GCC unroll 8
      for (int part = 0; part < kRadix; ++part) {
        const Complex z = kJoin ? out[part] : turned(out[part], part);
        store(rows[part * length + n].real + lane, z.re);
        store(rows[part * length + n].imaginary + lane, z.im);
      }
    }
  }
}

// Transforms, squares and transforms again. The second undoes the first's order of bins, so they
// are never sorted, and each part is finished while it is still in the cache.
template <int kRadix>
void transform_power(DftRow* rows, int size, const float* twiddles, int stride) {
  if constexpr (kRadix > 2) {
    if (size < kRadix) return transform_power<kRadix / 2>(rows, size, twiddles, stride);
  }
  const int length = size / kRadix;
  butterflies<kRadix, false>(rows, length, twiddles, stride);
  for (DftRow* part = rows; part < rows + size; part += length) {
    if (length > 1) {
      transform_power<kRadix>(part, length, twiddles, stride * kRadix);
      continue;
    }
    for (int lane = 0; lane < kDftSignals; lane += kLanes) {
      store(part->real + lane, norm({load(part->real + lane), load(part->imaginary + lane)}));
      store(part->imaginary + lane, Vec{});
    }
  }
  butterflies<kRadix, true>(rows, length, twiddles, stride);
}

void autocorrelate(DftRow* rows, int size, const float* twiddles) {
  transform_power<8>(rows, size, twiddles, 1);
}

// Harmonicity rests on how far a correlation falls short of 1, for which floats are too coarse.
void lagged_products(const double* signal, int length, int lags, double* products) {
  constexpr int kSums = 8;
  static_assert(kSums * kDoubleLanes <= kCorrelationSlack);
  for (int lag = 0; lag < lags; lag += kSums * kDoubleLanes) {
    DoubleVec sums[kSums] = {};
    for (int n = 0; n < length; ++n) {
#pragma GCC unroll 8
      for (int i = 0; i < kSums; ++i) {
        sums[i] += signal[n] * load_doubles(signal + n + lag + i * kDoubleLanes);
      }
    }
#pragma GCC unroll 8
    for (int i = 0; i < kSums; ++i) store_doubles(products + lag + i * kDoubleLanes, sums[i]);
  }
}

// The cosine up to a right angle, to within 1e-10.
FEMCORE_INLINE DoubleVec cosine(DoubleVec x) {
  constexpr double kTerms[] = {1 / 479001600., -1 / 3628800., 1 / 40320., -1 / 720.,
                               1 / 24.,        -1 / 2.,       1};
  DoubleVec series = DoubleVec{} - 1 / 87178291200.;
#pragma GCC unroll 7
  for (const double term : kTerms) series = series * (x * x) + term;
  return series;
}

double tapered_sum(const double* values, int count, double distance, double reach) {
  static constexpr double kPlaces[] = {0, 1, 2, 3, 4, 5, 6, 7};
  const double radians = kPi / 2 / reach;
  DoubleVec sums{}, places = load_doubles(kPlaces);
  for (int k = 0; k < count; k += kDoubleLanes, places += double{kDoubleLanes}) {
    const DoubleVec d = places + distance, taper = cosine(d * radians);
    const DoubleVec term = load_doubles(values + k) / d * (taper * taper);
    using Flags = decltype(d < d);
    sums += (DoubleVec)((Flags)term & (places < static_cast<double>(count)));
  }
  double total = 0;
  for (int lane = 0; lane < kDoubleLanes; lane += 2) total += sums[lane] - sums[lane + 1];
  return total;
}

}  // namespace

const CorrelationKernels correlation_kernels_table{autocorrelate, lagged_products, tapered_sum};

}  // namespace femcore::FEMCORE_LEVEL
