// The vector type of the level being compiled. Only *_kernels.cpp files include this.
//
// Those files must not call inline functions or templates from outside their level's namespace
// (std::min, std::vector, ...): the linker keeps one copy of each, and it may be the AVX-512 one.
#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __AVX2__
#include <immintrin.h>
#endif

// For code that pays only if its values stay in registers.
#define FEMCORE_INLINE inline __attribute__((always_inline))
// For a step in a long loop. Inlined, its constants would be copied to the stack beforehand.
#define FEMCORE_APART __attribute__((noinline))

namespace femcore::FEMCORE_LEVEL {

#if defined(__AVX512F__)
inline constexpr int kLanes = 16;
#elif defined(__AVX2__)
inline constexpr int kLanes = 8;
#else
inline constexpr int kLanes = 4;
#endif

using Vec = float __attribute__((vector_size(4 * kLanes)));
using IntVec = std::int32_t __attribute__((vector_size(4 * kLanes)));

inline Vec load(const float* from) {
  Vec value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}

inline Vec load_16_bits(const void* from) {
  std::int16_t __attribute__((vector_size(2 * kLanes))) values;
  __builtin_memcpy(&values, from, sizeof values);
#if defined(__AVX512F__)  // GCC would widen each half on its own.
  return __builtin_convertvector((IntVec)_mm512_maskz_cvtepi16_epi32(0xffff, (__m256i)values), Vec);
#elif defined(__AVX2__)
  return __builtin_convertvector((IntVec)_mm256_cvtepi16_epi32((__m128i)values), Vec);
#else
  return __builtin_convertvector(__builtin_convertvector(values, IntVec), Vec);
#endif
}

inline Vec load(const std::int16_t* from) { return load_16_bits(from); }

inline void store(float* to, Vec value) { __builtin_memcpy(to, &value, sizeof value); }

inline void store_first(float* to, Vec value, int count) {
  if (count == kLanes) return store(to, value);
  __builtin_memcpy(to, &value, count * sizeof(float));
}

// Subtracting zero, unlike adding it, changes no float, so this compiles to a bare broadcast.
inline Vec splat(float value) { return value - Vec{}; }

// The same value, worked out once and at this point. GCC would repeat a product in each sum that
// uses it, or put a sum off until it is used, and so run out of AVX2's 16 registers.
FEMCORE_INLINE Vec settled(Vec x) {
#if defined(__AVX2__) && !defined(__AVX512F__)
  if (!__builtin_constant_p(x[0])) asm("" : "+x"(x));
#endif
  return x;
}

// Both give b if either is NaN. With a constant, GCC would make two instructions of the plain form.
#if defined(__AVX512F__)
inline Vec max(Vec a, Vec b) { return _mm512_maskz_max_ps(0xffff, a, b); }
inline Vec min(Vec a, Vec b) { return _mm512_maskz_min_ps(0xffff, a, b); }
#elif defined(__AVX2__)
inline Vec max(Vec a, Vec b) { return _mm256_max_ps(a, b); }
inline Vec min(Vec a, Vec b) { return _mm256_min_ps(a, b); }
#else
inline Vec max(Vec a, Vec b) { return a > b ? a : b; }
inline Vec min(Vec a, Vec b) { return a < b ? a : b; }
#endif
inline Vec abs(Vec x) { return (Vec)((IntVec)x & 0x7fffffff); }

inline float sum(Vec x) {
  float total = 0;
  for (int lane = 0; lane < kLanes; ++lane) total += x[lane];
  return total;
}

// Bit i is set where lane i of a comparison's result is true.
inline unsigned lane_bits(IntVec flags) {
#if defined(__AVX512F__)
  return _mm512_movepi32_mask((__m512i)flags);
#elif defined(__AVX2__)
  return _mm256_movemask_ps((__m256)flags);
#else
  const IntVec bits = flags & IntVec{1, 2, 4, 8};
  return bits[0] + bits[1] + bits[2] + bits[3];
#endif
}

inline Vec sqrt(Vec x) {
  for (int lane = 0; lane < kLanes; ++lane) x[lane] = __builtin_sqrtf(x[lane]);
  return x;
}

// Adding 1.5 * 2^23 rounds to an integer and leaves it in the low bits.
inline constexpr float kRounder = 12582912.0f;
inline constexpr float kNepersPerDecibel = 0.230258509f;  // of power
using Bits = std::uint32_t __attribute__((vector_size(4 * kLanes)));

// e^x for x <= 88, to about 2e-7 relative. Results below e^-87 come out as e^-87, not subnormal.
inline Vec exp(Vec x) {
  x = max(x, splat(-87.0f));
  const Vec shifted = x * 1.44269504f + kRounder;
  const Vec n = shifted - kRounder;
  const Vec r = x - n * 0.693359375f + n * 2.12194440e-4f;  // ln 2 in two parts
  Vec series = r * (1.0f / 720) + 1.0f / 120;
  series = series * r + 1.0f / 24;
  series = series * r + 1.0f / 6;
  series = series * r + 0.5f;
  series = series * r + 1.0f;
  series = series * r + 1.0f;
  return (Vec)((Bits)series + ((Bits)shifted << 23));
}

// The power at a level from -370 to 370 dB, to within 2e-5 dB.
inline Vec power_at(Vec decibels) {
  constexpr float kOctavesPerDecibel = 0.332192809f;
  const Vec shifted = decibels * kOctavesPerDecibel + kRounder;
  const Vec r = decibels * kOctavesPerDecibel - (shifted - kRounder);
  const Vec series =
      (((r * 0.00958285f + 0.05590642f) * r + 0.24024099f) * r + 0.69312419f) * r + 1.0f;
  return (Vec)((Bits)series + ((Bits)shifted << 23));
}

// ln x for positive, normal x, to about 1e-7.
inline Vec log(Vec x) {
  constexpr std::int32_t kSqrtHalfBits = 0x3f3504f3;
  const IntVec offset = (IntVec)x - kSqrtHalfBits;
  const Vec exponent = __builtin_convertvector(offset >> 23, Vec);
  const Vec mantissa = (Vec)((offset & 0x007fffff) + kSqrtHalfBits);
  const Vec s = (mantissa - 1.0f) / (mantissa + 1.0f);  // ln m = 2 atanh s
  const Vec s2 = s * s;
  const Vec series = ((s2 * (2.0f / 7) + 2.0f / 5) * s2 + 2.0f / 3) * s2 + 2.0f;
  return exponent * 0.693147181f + s * series;
}

}  // namespace femcore::FEMCORE_LEVEL
