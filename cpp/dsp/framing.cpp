#include "dsp/framing.hpp"

#include <cmath>

namespace femcore {

std::vector<float> make_twiddles(int size) {
  std::vector<float> table(2 * size);
  for (int n = 0; n < size; ++n) {
    table[2 * n] = static_cast<float>(std::cos(2 * kPi * n / size));
    table[2 * n + 1] = static_cast<float>(-std::sin(2 * kPi * n / size));
  }
  return table;
}

const float* fft_twiddles() {
  static const std::vector<float> twiddles = make_twiddles(kFftSize);
  return twiddles.data();
}

}  // namespace femcore
