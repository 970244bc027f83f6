#include "dsp/dft_kernels.hpp"

#include "simd/vec.hpp"

namespace femcore::FEMCORE_LEVEL {
namespace {

constexpr int kVectors = kDftSignals / kLanes;

// The sum of `count` rows that lie `stride` apart, where each is turned `turn` steps further.
FEMCORE_INLINE void sum_turned(const DftPlan& plan, const DftRow* rows, int count, int stride,
                               int turn, DftRow& out) {
  Vec sums[4][kVectors] = {};
  for (int i = 0, at = 0; i < count; ++i, rows += stride) {
    const float cosine = plan.twiddles[2 * at], sine = plan.twiddles[2 * at + 1];
    for (int v = 0; v < kVectors; ++v) {
      const Vec real = load(rows->real + v * kLanes);
      const Vec imaginary = load(rows->imaginary + v * kLanes);
      sums[0][v] += cosine * real, sums[1][v] += sine * imaginary;
      sums[2][v] += sine * real, sums[3][v] += cosine * imaginary;
    }
    at += at + turn < plan.size ? turn : turn - plan.size;
  }
  for (int v = 0; v < kVectors; ++v) {
    store(out.real + v * kLanes, sums[0][v] - sums[1][v]);
    store(out.imaginary + v * kLanes, sums[2][v] + sums[3][v]);
  }
}

// One step of Cooley and Tukey's: short transforms of the interleaved parts, and then their sums.
void transform(const DftPlan& plan, DftRow* signals, DftRow* scratch, const int* bins, int count,
               DftRow* out) {
  const int parts = plan.size / plan.factor;
  for (int part = 0; part < parts; ++part) {
    for (int bin = 0; bin < plan.factor; ++bin) {
      if (!plan.real || 2 * bin <= plan.factor) {
        sum_turned(plan, signals + part, plan.factor, parts, bin * parts, scratch[bin]);
        continue;
      }
      scratch[bin] = scratch[plan.factor - bin];
      for (float& value : scratch[bin].imaginary) value = -value;
    }
    for (int bin = 0; bin < plan.factor; ++bin) signals[bin * parts + part] = scratch[bin];
  }
  for (int i = 0; i < count; ++i) {
    sum_turned(plan, signals + bins[i] % plan.factor * parts, parts, 1, bins[i], out[i]);
  }
}

}  // namespace

const DftKernels dft_kernels_table{transform};

}  // namespace femcore::FEMCORE_LEVEL
