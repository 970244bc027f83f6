#include "screening/network.hpp"

namespace femcore {

std::vector<std::vector<float>> SoundNetwork::log_odds(const float* cues, std::size_t windows,
                                                       std::size_t count) const {
  const int inputs = of_frame.inputs(), units = of_frame.outputs();
  std::vector<float> sums(windows * units);
  of_frame.run(
      windows * count,
      [&](std::size_t row, float* in) { std::copy_n(cues + row * inputs, inputs, in); },
      [&](std::size_t row, const float* out) {
        float* sum = &sums[row / count * units];
        for (int unit = 0; unit < units; ++unit) sum[unit] += out[unit] > 0 ? out[unit] : 0;
      });
  std::vector<std::vector<float>> odds;
  of_mean.run(
      windows,
      [&](std::size_t window, float* in) {
        for (int unit = 0; unit < units; ++unit) in[unit] = sums[window * units + unit] / count;
      },
      [&](std::size_t, const float* out) { odds.emplace_back(out, out + of_mean.outputs()); });
  return odds;
}

}  // namespace femcore
