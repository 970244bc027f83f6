// What a front end measures in each 25 ms frame.
#pragma once

#include <cstddef>
#include <cstdint>
#include <valarray>

#include "runtime/aligned.hpp"

namespace femcore {

inline constexpr int kFrameRate = 100, kBands = 40;

// A mark for each frame. Unlike a vector's, its values lie in a plain array.
using Mask = std::valarray<bool>;

std::size_t count_marked(const Mask& marked);

// Calls visit(first, end) for each run of marked frames.
template <class Visit>
void for_each_run(const Mask& marked, Visit visit) {
  for (std::size_t first = 0, end = 0; first < marked.size(); first = ++end) {
    while (end < marked.size() && marked[end]) ++end;
    if (end > first) visit(first, end);
  }
}

struct Frames {
  // Frame i is centred i / kFrameRate seconds into the take. It rises, with gaps at long pauses.
  UnsetVector<std::int64_t> index;
  AlignedUnsetVector<float> levels;  // [frame][kBands]: the mel bands from 0 to 8 kHz, in dB
  UnsetVector<float> power;          // of the whole frame, in dB
  UnsetVector<float> f0;             // in Hz, and NaN where there is no pitch
  UnsetVector<float> periodicity;    // from 0 to about 1
  UnsetVector<float> clipped;        // the share of samples near the recording's ceiling, if any

  std::size_t size() const { return index.size(); }
  Mask pitched() const;

  void append(const Frames& other, std::size_t first, std::size_t end);
  void append(Frames other);
  void drop_first(std::size_t count);
  Frames part(std::size_t first, std::size_t end) const;
  Frames select(const Mask& kept) const;

  void remove_pitch(const Mask& where);
  void amplify(std::size_t first, std::size_t end, float decibels);
};

}  // namespace femcore
