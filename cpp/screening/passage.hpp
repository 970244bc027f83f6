// A passage's frames, as screening reads them.
#pragma once

#include <cstddef>

namespace femcore {

inline constexpr int kPassageBands = 40;

struct PassageView {
  std::ptrdiff_t frames;     // at least 1
  const float* levels;       // [frame][kPassageBands], dB
  const float* power;        // [frame], dB
  const float* f0;           // [frame], Hz; positive wherever `voiced` is set
  const float* periodicity;  // [frame]
  const bool* voiced;        // [frame]

  PassageView part(std::ptrdiff_t first, std::ptrdiff_t end) const {
    return {end - first,         levels + first * kPassageBands,
            power + first,       f0 + first,
            periodicity + first, voiced + first};
  }
};

}  // namespace femcore
