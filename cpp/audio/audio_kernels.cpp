#include "audio/audio_kernels.hpp"

#include "simd/phases.hpp"

namespace femcore::FEMCORE_LEVEL {
namespace {

// One sample of kBytes, in the top of a 32-bit integer.
template <int kBytes>
std::int32_t read_integer(const char* at) {
  std::uint32_t bits = 0;
  __builtin_memcpy(&bits, at, kBytes);
  return static_cast<std::int32_t>(bits << (32 - 8 * kBytes));
}

template <int kStride, int kWordsOn>
struct WordOfSample {
  static constexpr int source(int lane) { return (lane * kStride / 4 + kWordsOn) % (2 * kLanes); }
};

// The 32 bits that start at each of kLanes samples. Reads two whole vectors.
template <int kStride, int... kLane>
Bits read_words(const char* at, std::integer_sequence<int, kLane...>) {
  Vec a, b;
  __builtin_memcpy(&a, at, sizeof a);
  __builtin_memcpy(&b, at + sizeof a, sizeof b);
  const auto first = (Bits)shuffle<WordOfSample<kStride, 0>>(a, b);
  if constexpr (kStride % 4 == 0) return first;
  const auto second = (Bits)shuffle<WordOfSample<kStride, 1>>(a, b);
  const Bits shift{kLane * kStride % 4 * 8 ...};
  return first >> shift | second << 1 << (31 - shift);
}

// Converts as many whole vectors as can be read within `readable` samples, and says how many.
template <int kBytes, bool kFloat, int kStride>
std::size_t convert_vectors(const char* from, std::size_t count, std::size_t readable, float gain,
                            float offset, float* out) {
  constexpr std::size_t kReach = 2 * sizeof(Vec) / kStride + 2;
  std::size_t i = 0;
  for (; i + kLanes <= count && i + kReach <= readable; i += kLanes) {
    if constexpr (kStride == 2) {
      store(out + i, load_16_bits(from + i * kStride) * (gain * 0x1p16f) + offset);
      continue;
    }
    const Bits words =
        read_words<kStride>(from + i * kStride, std::make_integer_sequence<int, kLanes>{});
    const auto integers = (IntVec)(words << (32 - 8 * kBytes));
    store(out + i, (kFloat ? (Vec)words : __builtin_convertvector(integers, Vec)) * gain + offset);
  }
  return i;
}

// Mono and interleaved stereo take vectors, and any other layout one sample at a time.
template <int kBytes, bool kFloat = false>
void convert_as(StoredSamples samples, std::size_t first, std::size_t count, float gain,
                float offset, float* out) {
  const char* from = samples.data + static_cast<std::ptrdiff_t>(first) * samples.stride;
  const std::size_t readable = samples.count - first;
  if (!kFloat) gain *= 0x1p-31f;
  std::size_t i = 0;
  if (samples.stride == kBytes) {
    i = convert_vectors<kBytes, kFloat, kBytes>(from, count, readable, gain, offset, out);
  } else if (samples.stride == 2 * kBytes) {
    i = convert_vectors<kBytes, kFloat, 2 * kBytes>(from, count, readable, gain, offset, out);
  }
  for (; i < count; ++i) {
    const std::int32_t bits =
        read_integer<kBytes>(from + static_cast<std::ptrdiff_t>(i) * samples.stride);
    float value = static_cast<float>(bits);
    if (kFloat) __builtin_memcpy(&value, &bits, sizeof value);
    out[i] = value * gain + offset;
  }
}

void convert(StoredSamples samples, std::size_t first, std::size_t count, float gain, float offset,
             float* out) {
  const auto loop = samples.encoding == Encoding::kInt16   ? convert_as<2>
                    : samples.encoding == Encoding::kInt24 ? convert_as<3>
                    : samples.encoding == Encoding::kInt32 ? convert_as<4>
                                                           : convert_as<4, true>;
  loop(samples, first, count, gain, offset, out);
}

Levels extremes(const char* samples, std::size_t count) {
  std::int16_t low = 32767, high = -32768;
  for (std::size_t i = 0; i < count; ++i) {
    std::int16_t value;
    __builtin_memcpy(&value, samples + i * sizeof value, sizeof value);
    low = value < low ? value : low;
    high = value > high ? value : high;
  }
  return {low * 0x1p-15f, high * 0x1p-15f, 0, 0};
}

Levels measure(const float* values, std::size_t count) {
  // Sums are taken about the first value, so that a DC offset costs no precision.
  const Vec pivot = splat(values[0]);
  constexpr int kChains = 4;
  struct {
    Vec low, high, sum, squares;
  } chains[kChains];
  for (auto& chain : chains) chain = {pivot, pivot, Vec{}, Vec{}};
  const auto add = [&](auto& chain, Vec value) {
    const Vec centred = value - pivot;
    chain = {min(chain.low, value), max(chain.high, value), chain.sum + centred,
             chain.squares + centred * centred};
  };
  std::size_t i = 0;
  for (; i + kChains * kLanes <= count; i += kChains * kLanes) {
#pragma GCC unroll 4
    for (int k = 0; k < kChains; ++k) add(chains[k], load(values + i + k * kLanes));
  }
  auto all = chains[0];
#pragma GCC unroll 4
  for (int k = 1; k < kChains; ++k) {
    all = {min(all.low, chains[k].low), max(all.high, chains[k].high), all.sum + chains[k].sum,
           all.squares + chains[k].squares};
  }
  for (; i < count; i += kLanes) {
    Vec value = pivot;
    __builtin_memcpy(&value, values + i, (count - i < kLanes ? count - i : kLanes) * sizeof(float));
    add(all, value);
  }
  const auto plus = [](Vec a, Vec b) { return a + b; };
  const float mean = across_lanes(all.sum, plus)[0] / count;
  const float power = across_lanes(all.squares, plus)[0] / count - mean * mean;
  return {across_lanes(all.low, min)[0], across_lanes(all.high, max)[0], mean + values[0],
          power > 0 ? power : 0};
}

void correlate(const float* a, const float* b, int count, float gain, float* sums) {
  constexpr int kVectors = 12;
  static_assert(kCorrelatedLags % (kVectors * kLanes) == 0);
  for (int lag = 0; lag < kCorrelatedLags; lag += kVectors * kLanes) {
    Vec products[kVectors] = {};
    for (int i = 0; i < count; ++i) {
#pragma GCC unroll 12
      for (int k = 0; k < kVectors; ++k) products[k] += a[i] * load(b + i + lag + k * kLanes);
    }
#pragma GCC unroll 12
    for (int k = 0; k < kVectors; ++k) {
      float* to = sums + lag + k * kLanes;
      store(to, load(to) + gain * products[k]);
    }
  }
}

void filter(const float* in, std::size_t in_step, const float* taps, int span, float* out,
            std::size_t out_step) {
  Vec sums[kFilterRows] = {};
  for (int i = 0; i < span; ++i) {
    const Vec tap = load(taps + i * kLanes);
#pragma GCC unroll 12
    for (int row = 0; row < kFilterRows; ++row) sums[row] += in[row * in_step + i] * tap;
  }
#pragma GCC unroll 12
  for (int row = 0; row < kFilterRows; ++row) store(out + row * out_step, sums[row]);
}

template <int... kTap>
void halve(const float* samples, const float* taps, float* out,
           std::integer_sequence<int, kTap...>) {
  constexpr int kCentre = 2 * kHalvingTaps;
  const Vec weights[] = {splat(taps[kTap])...};
  Phases<2 * kCentre - 1> in(samples);
  for (int j = 0; j < kHalvedAtOnce; j += kLanes) {
    in.advance();
    Vec sums[2] = {0.5f * in.at<kCentre>(), Vec{}};
    ((sums[kTap % 2] +=
      weights[kTap] * (in.at<kCentre - 2 * kTap - 1>() + in.at<kCentre + 2 * kTap + 1>())),
     ...);
    store(out + j, sums[0] + sums[1]);
  }
}

void halve(const float* in, const float* taps, float* out) {
  halve(in, taps, out, std::make_integer_sequence<int, kHalvingTaps>{});
}

}  // namespace

const AudioKernels audio_kernels_table{kLanes,    convert, extremes, measure,
                                       correlate, filter,  halve};

}  // namespace femcore::FEMCORE_LEVEL
