// A passage's frames, as screening reads them.
#pragma once

#include <cstddef>

#include "dsp/frames.hpp"

namespace femcore {

struct PassageView {
  std::ptrdiff_t frames;     // at least 1
  const float* levels;       // [frame][kBands], dB
  const float* power;        // [frame], dB
  const float* f0;           // [frame], Hz; positive wherever `voiced` is set
  const float* periodicity;  // [frame]
  const bool* voiced;        // [frame]

  PassageView part(std::ptrdiff_t first, std::ptrdiff_t end) const {
    return {end - first, levels + first * kBands, power + first,
            f0 + first,  periodicity + first,     voiced + first};
  }
};

inline PassageView view_of(const Frames& frames, const Mask& voiced) {
  return {static_cast<std::ptrdiff_t>(frames.size()),
          frames.levels.data(),
          frames.power.data(),
          frames.f0.data(),
          frames.periodicity.data(),
          std::begin(voiced)};
}

}  // namespace femcore
