#include "resonance/network.hpp"

#include <algorithm>
#include <cmath>

namespace femcore {
namespace {

constexpr float kLeastPrecision = 0.02f;
// Speech gives outputs a thousand times smaller. The bound keeps any stored network's sums finite.
constexpr float kLargest = 1e4f;

float bounded(float value) { return value > -kLargest ? std::min(value, kLargest) : -kLargest; }

float softplus(float x) { return x > 20 ? x : std::log(1 + std::exp(x)); }

}  // namespace

void ResonanceNetwork::read(const float* features, const float* f0, const float* weights,
                            std::size_t count, float* shifts, float* precisions) const {
  const int size = dimensions();
  const auto fill = [&](std::size_t row, float* in) {
    const std::size_t centre = std::min(row * kResonanceStep + 1, count - 1);
    for (const std::size_t t : {centre - std::min<std::size_t>(centre, kResonanceStep), centre,
                                std::min(centre + kResonanceStep, count - 1)}) {
      in = std::copy_n(features + t * size, size, in);
    }
    *in = std::log(f0[centre]);
  };
  const auto use = [&](std::size_t row, const float* out) {
    const float shift = bounded(out[0]), precision = softplus(bounded(out[1])) + kLeastPrecision;
    const std::size_t first = row * kResonanceStep;
    for (std::size_t t = first; t < std::min(first + kResonanceStep, count); ++t) {
      shifts[t] = shift;
      precisions[t] = precision * weights[t];
    }
  };
  network_.run((count + kResonanceStep - 1) / kResonanceStep, fill, use);
}

}  // namespace femcore
