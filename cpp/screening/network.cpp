#include "screening/network.hpp"

#include "screening/cues.hpp"

namespace femcore {

std::vector<SoundOdds> SoundNetwork::log_odds(const PassageView& passage, float level, int count,
                                              const std::vector<std::size_t>& edges) const {
  const std::size_t windows = edges.size() - 1, units = of_frame.outputs();
  UnsetVector<float> cues(windows * count * kFrameCues);
  for (std::size_t w = 0; w < windows; ++w) {
    describe_frames(passage.part(edges[w], edges[w + 1]), level, count,
                    &cues[w * count * kFrameCues]);
  }
  std::vector<float> sums(windows * units);
  of_frame.run(
      windows * count,
      [&](std::size_t row, float* in) { std::copy_n(&cues[row * kFrameCues], kFrameCues, in); },
      [&](std::size_t row, const float* out) {
        float* sum = &sums[row / count * units];
        for (std::size_t unit = 0; unit < units; ++unit) sum[unit] += out[unit] > 0 ? out[unit] : 0;
      });
  std::vector<SoundOdds> odds;
  of_mean.run(
      windows,
      [&](std::size_t window, float* in) {
        for (std::size_t unit = 0; unit < units; ++unit)
          in[unit] = sums[window * units + unit] / count;
      },
      [&](std::size_t, const float* out) { odds.push_back({out[0], out[1], out[2], out[3]}); });
  return odds;
}

}  // namespace femcore
