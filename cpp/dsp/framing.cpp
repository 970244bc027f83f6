#include "dsp/framing.hpp"

#include <array>
#include <cmath>

namespace femcore {

const float* fft_twiddles() {
  static const auto twiddles = [] {
    std::array<float, 2 * kFftSize> table{};
    for (int n = 0; n < kFftSize; ++n) {
      table[2 * n] = static_cast<float>(std::cos(2 * kPi * n / kFftSize));
      table[2 * n + 1] = static_cast<float>(-std::sin(2 * kPi * n / kFftSize));
    }
    return table;
  }();
  return twiddles.data();
}

}  // namespace femcore
