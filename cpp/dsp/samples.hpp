// Borrowed samples at 16 kHz. Those of 16 bits stay so, which halves what passes through the cache.
#pragma once

#include <cstddef>
#include <cstdint>

namespace femcore {

inline constexpr float kIntegerStep = 0x1p-15f;  // of full scale

struct Samples {
  const float* floats;
  const std::int16_t* integers;  // where `floats` is null
  std::size_t count;

  float operator[](std::size_t n) const { return floats ? floats[n] : kIntegerStep * integers[n]; }
  Samples part(std::size_t first, std::size_t length) const {
    return {floats ? floats + first : nullptr, integers ? integers + first : nullptr, length};
  }
};

}  // namespace femcore
