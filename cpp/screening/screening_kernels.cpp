#include "screening/screening_kernels.hpp"

#include "simd/shuffle.hpp"

namespace femcore::FEMCORE_LEVEL {
namespace {

using Index = std::ptrdiff_t;

void widen_bands(const float* levels, Index count, float* bands) {
  constexpr int kFirstBands[kWideBands + 1] = {0, 6, 12, 18, 24, 31, kBands};
  constexpr float kRangeDb = 50;
  for (Index next = 0; next < count; next += kLanes) {
    // The last vectors overlap those before them, so that nothing beyond the ends is read.
    const Index first = next + kLanes <= count ? next : count - kLanes;
    Vec mel[kBands], wide[kWideBands], total{};
    for (int next_band = 0; next_band < kBands; next_band += kLanes) {
      const int band = next_band + kLanes <= kBands ? next_band : kBands - kLanes;
      transpose(levels + first * kBands + band, kBands, reinterpret_cast<float*>(mel + band),
                kLanes);
    }
#pragma GCC unroll 6
    for (int w = kWideBands - 1; w >= 0; --w) {
#pragma GCC unroll 9
      for (int band = kFirstBands[w]; band < kFirstBands[w + 1]; ++band) {
        total += power_at(max(min(mel[band], splat(300)), splat(-300)));
      }
      wide[w] = log(total) * (1 / kNepersPerDecibel);
    }
    for (int w = 0; w < kWideBands; ++w) {
      store(bands + w * count + first, max(wide[w], wide[0] - kRangeDb));
    }
  }
}

void average_ahead(float* values, Index count, int width, int stride) {
  const float share = 1.0f / width;
  Index t = 0;
  for (; t + kLanes <= count; t += kLanes) {
    Vec total{};
    for (int k = 0; k < width; ++k) total += load(values + t + k * stride);
    store(values + t, total * share);
  }
  for (; t < count; ++t) {
    float total = 0;
    for (int k = 0; k < width; ++k) total += values[t + k * stride];
    values[t] = total * share;
  }
}

}  // namespace

const ScreeningKernels screening_kernels_table{widen_bands, average_ahead};

}  // namespace femcore::FEMCORE_LEVEL
