// The loops that visit every sample of a recording at its own rate.
#pragma once

#include <cstddef>

#include "simd/dispatch.hpp"

namespace femcore {

// All are little-endian.
enum class Encoding { kInt16, kInt24, kInt32, kFloat };

// One channel as its decoder left it. Nothing need be aligned.
struct StoredSamples {
  const char* data;
  std::ptrdiff_t stride;  // in bytes
  std::size_t count;
  Encoding encoding;
};

struct Levels {
  float low, high;
  float mean;   // NaN if any sample is
  float power;  // about the mean
};

// Periods that `AudioKernels::filter` works on at once.
inline constexpr int kFilterRows = 12;
// Outputs that `AudioKernels::halve` works on at once.
inline constexpr int kHalvedAtOnce = 512;
inline constexpr int kHalvingTaps = 10, kHalvingReach = 2 * kHalvedAtOnce + 64;
// Lags that `AudioKernels::correlate` tries.
inline constexpr int kCorrelatedLags = 192;

struct AudioKernels {
  int lanes;
  // out[i] = gain * samples[first + i] + offset, where the samples' full scale is 1.
  void (*convert)(StoredSamples samples, std::size_t first, std::size_t count, float gain,
                  float offset, float* out);
  // Of 16-bit samples that lie side by side: `low` and `high` alone, at a fraction of the cost.
  Levels (*extremes)(const char* samples, std::size_t count);
  // Of at least one value.
  Levels (*measure)(const float* values, std::size_t count);
  // sums[lag] += gain * sum of a[i] * b[i + lag].
  void (*correlate)(const float* a, const float* b, int count, float gain, float* sums);
  // out[row * out_step + lane] = sum of in[row * in_step + i] * taps[i * lanes + lane], i < span.
  void (*filter)(const float* in, std::size_t in_step, const float* taps, int span, float* out,
                 std::size_t out_step);
  // out[j] = in[c] / 2 + sum of taps[k] * (in[c - 2k - 1] + in[c + 2k + 1]), where c is
  // 2 * (j + kHalvingTaps). Reads kHalvingReach inputs.
  void (*halve)(const float* in, const float* taps, float* out);
};

FEMCORE_DECLARE_KERNELS(AudioKernels, audio_kernels)

}  // namespace femcore
