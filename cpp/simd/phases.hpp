// The input of a filter that keeps every other sample, sorted by phase and held in registers.
// Only *_kernels.cpp files include this.
#pragma once

#include "simd/shuffle.hpp"

namespace femcore::FEMCORE_LEVEL {

// A vector of outputs reads up to kReach samples past each one's first.
template <int kReach>
class Phases {
 public:
  explicit Phases(const float* samples) : next_(samples) {
    for (int i = 0; i < kAhead; ++i) advance();
  }

  // To the next vector of outputs, or to the first.
  FEMCORE_INLINE void advance() {
    const Vec first = load(next_), second = load(next_ + kLanes);
    const Vec sorted[] = {every_other<0>(first, second), every_other<1>(first, second)};
    next_ += kFactor * kLanes;
#pragma GCC unroll 2
    for (int phase = 0; phase < kFactor; ++phase) {
#pragma GCC unroll 8
      for (int i = 0; i < kAhead; ++i) held_[phase][i] = held_[phase][i + 1];
      held_[phase][kAhead] = sorted[phase];
    }
  }

  // The samples that lie this far past each output's first.
  template <int kOffset>
  FEMCORE_INLINE Vec at() const {
    return lanes_from<kOffset / kFactor>(held_[kOffset % kFactor]);
  }

 private:
  static constexpr int kFactor = 2;
  static constexpr int kAhead = (kReach / kFactor + kLanes - 1) / kLanes;

  const float* next_;
  Vec held_[kFactor][kAhead + 1] = {};
};

}  // namespace femcore::FEMCORE_LEVEL
