#include "network/dense_kernels.hpp"

#include "simd/shuffle.hpp"

#if defined(__SSE2__)
#include <immintrin.h>
#elif defined(__ARM_NEON)
#include <arm_neon.h>
#endif

namespace femcore::FEMCORE_LEVEL {
namespace {

// Each lane holds two 16-bit values, or their sums.
using Pairs = Bits;

template <bool kVnni>
FEMCORE_INLINE Pairs add_products(Pairs total, Pairs a, Pairs b) {
#if defined(__AVX512F__)
  if constexpr (kVnni) {
    asm("vpdpwssd %2, %1, %0" : "+v"(total) : "v"(a), "v"(b));
    return total;
  }
  return total + (Pairs)_mm512_madd_epi16((__m512i)a, (__m512i)b);
#elif defined(__AVX2__)
  return total + (Pairs)_mm256_madd_epi16((__m256i)a, (__m256i)b);
#elif defined(__SSE2__)
  return total + (Pairs)_mm_madd_epi16((__m128i)a, (__m128i)b);
#elif defined(__ARM_NEON)
  const int32x4_t x = (int32x4_t)a, y = (int32x4_t)b;
  const int32x4_t low = vmlal_s16((int32x4_t)total, vmovn_s32(x), vmovn_s32(y));
  return (Pairs)vmlal_s16(low, vshrn_n_s32(x, 16), vshrn_n_s32(y, 16));
#else
  const auto high = [](Pairs x) { return (IntVec)x >> 16; };
  return total + (Pairs)(high(a) * high(b)) + (Pairs)(high(a << 16) * high(b << 16));
#endif
}

// Gives each row the size of its rounded values' unit.
void round_rows(const PackedLayer& layer, const float* in, int rows, std::int16_t* rounded,
                float* steps) {
  const std::size_t stride = layer.stride;
  const float* balances = layer.balances;
  for (int top = 0; top < rows; top += kRowBlock) {
    Vec squares[kRowBlock] = {};
    for (std::size_t i = 0; i < stride; i += kLanes) {
#pragma GCC unroll 6
      for (int row = 0; row < kRowBlock; ++row) {
        const Vec value = load(in + (top + row) * stride + i) * load(balances + i);
        squares[row] += value * value;
      }
    }
#pragma GCC unroll 6
    for (int row = 0; row < kRowBlock; ++row) {
      steps[top + row] = across_lanes(squares[row], [](Vec a, Vec b) { return a + b; })[0];
    }
  }
  float gains[kMostDenseRows];
  for (int row = 0; row < rows; ++row) {
    steps[row] = __builtin_sqrtf(steps[row] + 1e-30f) * (1 / kRoundedLength);
    gains[row] = 1 / steps[row];
  }
  for (int row = 0; row < rows; ++row, in += stride, rounded += stride) {
    // The compiler narrows two vectors at once in a plain loop, and only one otherwise.
    for (std::size_t i = 0; i < stride; ++i) {
      const float shifted = in[i] * balances[i] * gains[row] + kRounder;
      std::int32_t bits;
      __builtin_memcpy(&bits, &shifted, sizeof bits);
      rounded[i] = static_cast<std::int16_t>(bits);
    }
  }
}

// For kVectors vectors of units, from `unit` on.
template <int kVectors, bool kVnni>
FEMCORE_APART void apply_columns(const PackedLayer& given, const std::int16_t* rounded,
                                 const float* steps, int rows, int unit, float floor, float* out) {
  const PackedLayer layer = given;
  const std::size_t stride = layer.stride, units = layer.units;
  for (int top = 0; top < rows; top += kRowBlock) {
    Pairs total[kRowBlock][kVectors] = {};
    const std::int16_t *weights = layer.weights + 2 * unit, *values = rounded + top * stride;
    for (int i = 0; i < layer.inputs; i += 2, weights += 2 * units) {
      Pairs columns[kVectors];
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v)
        __builtin_memcpy(columns + v, weights + 2 * v * kLanes, sizeof(Pairs));
#pragma GCC unroll 6
      for (int row = 0; row < kRowBlock; ++row) {
        std::uint32_t pair;
        __builtin_memcpy(&pair, values + row * stride + i, sizeof pair);
#pragma GCC unroll 4
        for (int v = 0; v < kVectors; ++v) {
          total[row][v] = add_products<kVnni>(total[row][v], Pairs{} + pair, columns[v]);
        }
      }
    }
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) {
      const int at = unit + v * kLanes;
      const Vec scale = load(layer.scales + at), bias = load(layer.biases + at);
#pragma GCC unroll 6
      for (int row = 0; row < kRowBlock; ++row) {
        const Vec sum = __builtin_convertvector((IntVec)total[row][v], Vec) * steps[top + row];
        store(out + (top + row) * units + at, max(sum * scale + bias, splat(floor)));
      }
    }
  }
}

// In the widest blocks that divide the units.
template <int kVectors, bool kVnni>
void apply_in_blocks(const PackedLayer& layer, const std::int16_t* rounded, const float* steps,
                     int rows, float floor, float* out) {
  if constexpr (kVectors > 1) {
    if (layer.units % (kVectors * kLanes) != 0) {
      return apply_in_blocks<kVectors - 1, kVnni>(layer, rounded, steps, rows, floor, out);
    }
  }
  for (int unit = 0; unit < layer.units; unit += kVectors * kLanes) {
    apply_columns<kVectors, kVnni>(layer, rounded, steps, rows, unit, floor, out);
  }
}

void apply(const PackedLayer& layer, const float* in, int rows, float floor, std::int16_t* rounded,
           float* out) {
  float steps[kMostDenseRows];
  round_rows(layer, in, rows, rounded, steps);
  constexpr int kWidest = kLanes == 16 ? 4 : 2;  // AVX-512 has twice the registers.
  if constexpr (kLanes == 16) {
    if (has_vnni()) return apply_in_blocks<kWidest, true>(layer, rounded, steps, rows, floor, out);
  }
  apply_in_blocks<kWidest, false>(layer, rounded, steps, rows, floor, out);
}

}  // namespace

const DenseKernels dense_kernels_table{apply};

}  // namespace femcore::FEMCORE_LEVEL
