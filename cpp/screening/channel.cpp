#include "screening/channel.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace femcore {
namespace {

using Index = std::ptrdiff_t;

// A block is long enough to smooth noise, and short enough to fit between words. Every other frame
// of it is read, since frames overlap.
constexpr Index kBlock = 8, kStep = 2;
// Blocks this near a voiced one hold the consonants and the gaps between words.
constexpr Index kReach = 2;
// About 2 s: nearly all speech has a gap and a hiss in that time.
constexpr Index kPhrase = 25;

std::vector<Index> blocks_near_voice(const PassageView& passage) {
  const Index blocks = passage.frames / kBlock;
  std::vector<Index> near;
  for (Index block = 0, next = 0; block < blocks; ++block) {
    if (!passage.voiced[block * kBlock + kBlock / 2]) continue;
    next = std::max(next, block - kReach);
    while (next <= std::min(block + kReach, blocks - 1)) near.push_back(next++);
  }
  return near;
}

void add(float* total, const float* values, float weight) {
  for (int band = 0; band < kBands; ++band) total[band] += weight * values[band];
}

float total_db(const float* levels, int first, int end) {
  double power = 0;
  for (int band = first; band < end; ++band) power += std::exp(0.230258509 * levels[band]);
  return static_cast<float>(10 * std::log10(power));
}

}  // namespace

Channel measure_channel(const PassageView& passage) {
  struct {
    float voice[kBands], loudest[kBands], floor[kBands];
  } spectra{};
  Index voiced = 0;
  for (Index t = 0; t < passage.frames; t += kStep) voiced += passage.voiced[t];
  for (Index t = 0; t < passage.frames; t += kStep) {
    if (passage.voiced[t]) add(spectra.voice, passage.levels + t * kBands, 1.0f / voiced);
  }

  const std::vector<Index> blocks = blocks_near_voice(passage);
  if (blocks.empty()) return {};
  const auto count = static_cast<Index>(blocks.size());
  const Index phrases = std::max<Index>(count / kPhrase, 1);
  for (Index phrase = 0; phrase < phrases; ++phrase) {
    float lowest[kBands], highest[kBands];
    std::fill_n(lowest, kBands, 1e9f);
    std::fill_n(highest, kBands, -1e9f);
    for (Index i = phrase * count / phrases; i < (phrase + 1) * count / phrases; ++i) {
      float mean[kBands] = {};
      for (Index t = blocks[i] * kBlock; t < (blocks[i] + 1) * kBlock; t += kStep) {
        add(mean, passage.levels + t * kBands, static_cast<float>(kStep) / kBlock);
      }
      for (int band = 0; band < kBands; ++band) {
        lowest[band] = mean[band] < lowest[band] ? mean[band] : lowest[band];
        highest[band] = mean[band] > highest[band] ? mean[band] : highest[band];
      }
    }
    add(spectra.floor, lowest, 1.0f / phrases);
    add(spectra.loudest, highest, 1.0f / phrases);
  }
  return {total_db(spectra.voice, 1, 30) - total_db(spectra.floor, 1, 30),
          total_db(spectra.loudest, 20, 28) -
              *std::max_element(spectra.loudest + 35, spectra.loudest + 39)};
}

}  // namespace femcore
