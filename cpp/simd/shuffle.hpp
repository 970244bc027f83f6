// Moves between lanes. Only *_kernels.cpp files include this.
#pragma once

#include <utility>

#include "simd/vec.hpp"

namespace femcore::FEMCORE_LEVEL {

// Lane i of the result is lane Pattern::source(i) of a followed by b.
template <class Pattern, int... kLane>
inline Vec shuffle(Vec a, Vec b, std::integer_sequence<int, kLane...>) {
#ifdef __clang__
  return __builtin_shufflevector(a, b, Pattern::source(kLane)...);
#else
  return __builtin_shuffle(a, b, IntVec{Pattern::source(kLane)...});
#endif
}

template <class Pattern>
inline Vec shuffle(Vec a, Vec b) {
  return shuffle<Pattern>(a, b, std::make_integer_sequence<int, kLanes>{});
}

template <int kFirst>
struct Slide {
  static constexpr int source(int lane) { return kFirst + lane; }
};

// The vector that starts kOffset lanes into these. Quicker than a load off a cache line's boundary.
template <int kOffset>
FEMCORE_INLINE Vec lanes_from(const Vec* vectors) {
  const Vec* first = vectors + kOffset / kLanes;
  if constexpr (kOffset % kLanes == 0) {
    return first[0];
  } else {
#ifdef __AVX512F__  // GCC would take the general shuffle, which needs a register and a copy.
    return (Vec)_mm512_maskz_alignr_epi32(0xffff, (__m512i)first[1], (__m512i)first[0],
                                          kOffset % kLanes);
#elif defined(__AVX2__)  // The general shuffle takes two slow moves across the halves here.
    const Vec middle = _mm256_permute2f128_ps(first[0], first[1], 0x21);
    const bool upper = kOffset % kLanes >= 4;
    const Vec low = upper ? middle : first[0], high = upper ? first[1] : middle;
    if constexpr (kOffset % 4 == 0) return middle;
    return (Vec)_mm256_alignr_epi8((__m256i)high, (__m256i)low, 4 * (kOffset % 4));
#else
    return shuffle<Slide<kOffset % kLanes>>(first[0], first[1]);
#endif
  }
}

// Takes turns between a and b in runs of kRun lanes, from one half of each four lanes.
template <int kRun, int kHalf>
struct Unpack {
  static constexpr int source(int lane) {
    const int place = lane % 4, within = kRun == 1 ? place / 2 : place % 2;
    return place / kRun % 2 * kLanes + lane - place + 2 * kHalf + within;
  }
};

template <int kParity>
struct EveryOtherFour {
  static constexpr int source(int lane) { return (lane / 4 * 2 + kParity) * 4 + lane % 4; }
};

template <int kParity>
struct EveryOther {
  static constexpr int source(int lane) { return 2 * lane + kParity; }
};

// The even or the odd lanes of a followed by b.
template <int kParity>
FEMCORE_INLINE Vec every_other(Vec a, Vec b) {
#if defined(__AVX2__) && !defined(__AVX512F__)  // As above, the general shuffle is slow.
  return (Vec)_mm256_permute4x64_pd((__m256d)_mm256_shuffle_ps(a, b, kParity ? 0xdd : 0x88), 0xd8);
#else
  return shuffle<EveryOther<kParity>>(a, b);
#endif
}

template <int kLane>
struct Replace {
  static constexpr int source(int lane) { return lane == kLane ? kLanes + lane : lane; }
};

// out[i][lane] = rows[first[lane] + i][lane], for i < kCount. Whole rows are blended, which is
// quicker than moving single values.
template <int kCount, int kLane = 0>
FEMCORE_INLINE void gather_rows(const Vec* rows, const IntVec& first, Vec* out) {
  const Vec* own = rows + first[kLane];
  for (int i = 0; i < kCount; ++i)
    out[i] = kLane ? shuffle<Replace<kLane>>(out[i], own[i]) : own[i];
  if constexpr (kLane + 1 < kLanes) gather_rows<kCount, kLane + 1>(rows, first, out);
}

// Folds all lanes with `combine`, and gives the result in every lane.
template <int kDistance = kLanes / 2, class Combine>
inline Vec across_lanes(Vec x, Combine combine) {
  const Vec twice[] = {x, x};
  x = combine(x, lanes_from<kDistance>(twice));
  if constexpr (kDistance > 1) x = across_lanes<kDistance / 2>(x, combine);
  return x;
}

// Within each four lanes, lane i of the result folds those of four[i] with `combine`.
template <class Combine>
FEMCORE_INLINE Vec fold_fours(const Vec* four, Combine combine) {
  const Vec a =
      combine(shuffle<Unpack<1, 0>>(four[0], four[1]), shuffle<Unpack<1, 1>>(four[0], four[1]));
  const Vec b =
      combine(shuffle<Unpack<1, 0>>(four[2], four[3]), shuffle<Unpack<1, 1>>(four[2], four[3]));
  return combine(shuffle<Unpack<2, 0>>(a, b), shuffle<Unpack<2, 1>>(a, b));
}

// Puts what `fold_fours` gives in the order of the vectors that it came from.
struct ByVector {
  static constexpr int source(int lane) { return lane % (kLanes / 4) * 4 + lane / (kLanes / 4); }
};

// The sums of each four lanes of four vectors, in order.
FEMCORE_INLINE Vec sum_fours(const Vec* four) {
  const Vec sums = fold_fours(four, [](Vec a, Vec b) { return a + b; });
  return shuffle<ByVector>(sums, sums);
}

// Lane i of the result folds the lanes of rows[i] with `combine`. The rows are overwritten.
template <class Combine>
FEMCORE_INLINE Vec fold_each(Vec* rows, Combine combine) {
#pragma GCC unroll 4
  for (int i = 0; i < kLanes / 4; ++i) rows[i] = fold_fours(rows + 4 * i, combine);
#pragma GCC unroll 2
  for (int count = kLanes / 8; count > 0; count /= 2) {
#pragma GCC unroll 2
    for (int i = 0; i < count; ++i) {
      const Vec a = rows[2 * i], b = rows[2 * i + 1];
      rows[i] = combine(shuffle<EveryOtherFour<0>>(a, b), shuffle<EveryOtherFour<1>>(a, b));
    }
  }
  return rows[0];
}

FEMCORE_INLINE Vec sum_each(Vec* rows) {
  return fold_each(rows, [](Vec a, Vec b) { return a + b; });
}

// Calls put(j, column j) for the square whose rows are get(i). Each shuffle stays within four lanes
// or moves whole fours: those are the quick ones.
template <class Get, class Put>
FEMCORE_INLINE void transpose(Get get, Put put) {
  Vec rows[kLanes];
#pragma GCC unroll 16
  for (int i = 0; i < kLanes; ++i) rows[i] = get(i);
#pragma GCC unroll 4
  for (Vec* four = rows; four < rows + kLanes; four += 4) {
    const Vec a = shuffle<Unpack<1, 0>>(four[0], four[1]),
              b = shuffle<Unpack<1, 1>>(four[0], four[1]);
    const Vec c = shuffle<Unpack<1, 0>>(four[2], four[3]),
              d = shuffle<Unpack<1, 1>>(four[2], four[3]);
    four[0] = shuffle<Unpack<2, 0>>(a, c), four[1] = shuffle<Unpack<2, 1>>(a, c);
    four[2] = shuffle<Unpack<2, 0>>(b, d), four[3] = shuffle<Unpack<2, 1>>(b, d);
  }
#pragma GCC unroll 2
  for (int round = 4; round < kLanes; round *= 2) {
    Vec mixed[kLanes];
#pragma GCC unroll 8
    for (int i = 0; i < kLanes / 2; ++i) {
      const Vec a = rows[i / 4 * 8 + i % 4], b = rows[i / 4 * 8 + i % 4 + 4];
      mixed[i] = shuffle<EveryOtherFour<0>>(a, b);
      mixed[i + kLanes / 2] = shuffle<EveryOtherFour<1>>(a, b);
    }
#pragma GCC unroll 16
    for (int i = 0; i < kLanes; ++i) rows[i] = mixed[i];
  }
#pragma GCC unroll 16
  for (int i = 0; i < kLanes; ++i) put(i, rows[i]);
}

// to[j * to_stride + i] = from[i * from_stride + j] for i, j < kLanes.
inline void transpose(const float* from, std::size_t from_stride, float* to,
                      std::size_t to_stride) {
  transpose([=](int i) { return load(from + i * from_stride); },
            [=](int j, Vec column) { store(to + j * to_stride, column); });
}

}  // namespace femcore::FEMCORE_LEVEL
