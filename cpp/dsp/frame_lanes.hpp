// Overlapping frames of a signal, one in each lane. Only *_kernels.cpp files include this.
//
// Each hop is moved into its lane once. Row n holds sample n of consecutive hops, so a load that
// starts one place further along the row gives the samples that lie a hop later in every frame.
#pragma once

#include "simd/shuffle.hpp"

namespace femcore::FEMCORE_LEVEL {

// Frames of kLength samples, which start every kStep. Hops are read in whole vectors.
template <int kLength, int kStep>
class FrameLanes {
 public:
  // The hops of a frame before its last, which may be partial, and their samples.
  static constexpr int kEarlierHops = (kLength - 1) / kStep, kEarlier = kEarlierHops * kStep;

  // Takes the first frame's kEarlier samples.
  FEMCORE_APART explicit FrameLanes(const float* earlier) {
    for (auto& row : rows_) store(row + kLanes, Vec{});
    take([=](int lane) { return earlier + (lane > kFirst ? lane - kFirst : 0) * kStep; });
  }

  // Takes the next kLanes hops, each of which completes a frame.
  FEMCORE_APART void advance(const float* hops) {
    take([=](int lane) { return hops + lane * kStep; });
  }

  // Sample n + more of each frame. Both lie in the same hop, and a constant n saves the division.
  FEMCORE_INLINE Vec at(int n, int more = 0) const {
    return load(rows_[n % kStep + more] + kFirst + n / kStep);
  }

  Vec means() const {
    Vec sum = load(rows_[kLastSums] + kLanes);
    for (int hop = 0; hop < kEarlierHops; ++hop) sum += load(rows_[kSums] + kFirst + hop);
    return sum * (1.0f / kLength);
  }

 private:
  static constexpr int kFirst = kLanes - kEarlierHops;  // the first frame's place in a row
  // Two more rows hold the sums of the whole hops, and of as much as ends a frame.
  static constexpr int kSums = kStep, kLastSums = kStep + 1, kLast = kLength - kEarlier;
  static_assert(kFirst >= 0 && (kLast == kStep || kLast % kLanes == 0));

  FEMCORE_INLINE void append(int n, Vec hops) {
    __builtin_memcpy(rows_[n] + kFirst, rows_[n] + kLanes + kFirst, kEarlierHops * sizeof(float));
    store(rows_[n] + kLanes, hops);
  }

  template <class Start>
  FEMCORE_INLINE void take(Start start) {
    Vec sums[2] = {};
#pragma GCC unroll 1
    for (int n = 0; n < kStep; n += kLanes) {
      transpose([&](int lane) { return load(start(lane) + n); },
                [&](int i, Vec hops) {
                  if (kStep % kLanes != 0 && n + i >= kStep) return;
                  append(n + i, hops);
                  sums[i % 2] += hops;
                });
      if (n < kLast && n + kLanes >= kLast) append(kLastSums, sums[0] + sums[1]);
    }
    append(kSums, sums[0] + sums[1]);
  }

  alignas(64) float rows_[kStep + 2][2 * kLanes];
};

}  // namespace femcore::FEMCORE_LEVEL
