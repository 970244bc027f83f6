// A bounded store of matrix rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <vector>

#include "runtime/aligned.hpp"
#include "svr/buffer.hpp"

namespace femcore::svr {

// When full, it drops a row that has not been asked for lately (the clock algorithm), and never the
// one asked for last: the two rows of a step are valid together, however small the budget.
template <class T>
class RowCache {
 public:
  // Empties the cache, for `rows` rows of `length` values.
  void reset(std::size_t rows, std::size_t length, std::size_t bytes) {
    stride_ = round_up(length, kMaxLanes);
    const std::size_t slots = std::max<std::size_t>(2, std::min(rows, bytes / sizeof(T) / stride_));
    if (slots * stride_ > values_.size()) {
      values_ = {};
      values_ = Buffer<T>(slots * stride_);
    }
    slot_of_.assign(rows, kNone);
    slots_.assign(slots, {});
    hand_ = 0;
    last_ = kNone;
  }

  // Calls fill(T* out) if the row is not there.
  template <class Fill>
  const T* get(std::size_t row, const Fill& fill) {
    std::size_t& slot = slot_of_[row];
    if (slot == kNone) {
      while (hand_ == last_ || slots_[hand_].wanted) {
        slots_[hand_].wanted = false;
        hand_ = (hand_ + 1) % slots_.size();
      }
      if (slots_[hand_].row != kNone) slot_of_[slots_[hand_].row] = kNone;
      slot = hand_;
      hand_ = (hand_ + 1) % slots_.size();
      fill(values_.data() + slot * stride_);
    }
    slots_[slot] = {row, true};
    last_ = slot;
    return values_.data() + slot * stride_;
  }

 private:
  static constexpr std::size_t kNone = std::numeric_limits<std::size_t>::max();
  struct Slot {
    std::size_t row = kNone;
    bool wanted = false;
  };

  Buffer<T> values_;
  std::vector<std::size_t> slot_of_;
  std::vector<Slot> slots_;
  std::size_t stride_ = 0, hand_ = 0, last_ = kNone;
};

}  // namespace femcore::svr
