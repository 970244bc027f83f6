#include "dsp/spectra_kernels.hpp"

#include "dsp/fft.hpp"

namespace femcore::FEMCORE_LEVEL {
namespace {

constexpr int kSide = 32;
static_assert(kSide * kSide == kSpectrumSize);

FEMCORE_INLINE Complex get(const DftRow& row, int lane) {
  return {load(row.real + lane), load(row.imaginary + lane)};
}

FEMCORE_INLINE void put(DftRow& row, int lane, Complex value) {
  store(row.real + lane, value.re);
  store(row.imaginary + lane, value.im);
}

FEMCORE_APART void transform_column(const DftRow* top, int lane, Complex* bins) {
  complex_transform<kSide>([=](int n) { return get(top[n * kSide], lane); }, Into{bins});
}

// The signal is written row by row in a square, whose columns and then rows are transformed.
void transform(DftRow* rows, DftRow* scratch, const float* twiddles) {
  Complex bins[kSide];
  for (int lane = 0; lane < kDftSignals; lane += kLanes) {
    for (int column = 0; column < kSide; ++column) {
      transform_column(rows + column, lane, bins);
      for (int k = 0; k < kSide; ++k) {
        put(scratch[column * kSide + k], lane, rotate(bins[k], twiddles, column * k));
      }
    }
    for (int column = 0; column < kSide; ++column) {
      transform_column(scratch + column, lane, bins);
      for (int k = 0; k < kSide; ++k) put(rows[k * kSide + column], lane, bins[k]);
    }
  }
}

void log_rows(DftRow* rows, int count, float least) {
  for (DftRow* row = rows; row < rows + count; ++row) {
    for (int lane = 0; lane < kDftSignals; lane += kLanes) {
      store(row->real + lane, log(max(load(row->real + lane), splat(least))));
    }
  }
}

void exp_rows(DftRow* rows, int count) {
  constexpr float kTurn = 6.28318531f;
  for (DftRow* row = rows; row < rows + count; ++row) {
    for (int lane = 0; lane < kDftSignals; lane += kLanes) {
      const Complex z = get(*row, lane);
      // Short series suffice for a quarter of the angle, which squaring then doubles twice.
      const Vec x = (z.im - kTurn * (z.im / kTurn + kRounder - kRounder)) / 4, x2 = x * x;
      Complex unit{1 + x2 * (-1.f / 2 + x2 * (1.f / 24 - x2 * (1.f / 720))),
                   x * (1 + x2 * (-1.f / 6 + x2 * (1.f / 120 - x2 * (1.f / 5040))))};
      for (int twice = 0; twice < 2; ++twice) {
        unit = {unit.re * unit.re - unit.im * unit.im, 2 * unit.re * unit.im};
      }
      const Vec size = exp(min(z.re, splat(88)));
      put(*row, lane, {size * unit.re, size * unit.im});
    }
  }
}

void weighted_sum(const float* values, int stride, const float* weights, int count, float* sums) {
  for (int lane = 0; lane < kDftSignals; lane += kLanes) {
    Vec sum{};
    for (int i = 0; i < count; ++i) {
      sum += load(values + i * stride + lane) * load(weights + i * kDftSignals + lane);
    }
    store(sums + lane, sum);
  }
}

// Bisection needs no branch, so that every lane searches at once.
Vec ranked(const DftRow* rows, int count, int lane, int rank) {
  Vec values[kSpectrumBins], low = load(rows->real + lane), high = low;
  for (int i = 0; i < count; ++i) {
    values[i] = load(rows[i].real + lane);
    low = min(low, values[i]), high = max(high, values[i]);
  }
  for (int step = 0; step < 19; ++step) {
    const Vec middle = (low + high) / 2;
    IntVec below{};
#pragma GCC unroll 8
    for (int i = 0; i < count; ++i) below -= values[i] < middle;
    low = below > rank ? low : middle, high = below > rank ? middle : high;
  }
  return (low + high) / 2;
}

void median(const DftRow* rows, int count, float* medians) {
  for (int lane = 0; lane < kDftSignals; lane += kLanes) {
    const Vec upper = ranked(rows, count, lane, count / 2);
    store(medians + lane,
          count % 2 ? upper : (upper + ranked(rows, count, lane, count / 2 - 1)) / 2);
  }
}

}  // namespace

const SpectraKernels spectra_kernels_table{transform, log_rows, exp_rows, weighted_sum, median};

}  // namespace femcore::FEMCORE_LEVEL
