#include "dsp/level_kernels.hpp"

#include "simd/shuffle.hpp"

namespace femcore::FEMCORE_LEVEL {
namespace {

constexpr int kVectors = kLevels / kLanes;
constexpr float kLevelSpacingDb = 2;
// A block costs this much for each dB that its peak lies above or below the level. Syllables often
// fall far below it, so only a lasting fall pays for a step.
constexpr float kAboveCost = 0.8f, kBelowCost = 0.2f, kDeepestDb = 30;

Vec least_of(const Vec* costs) {
  Vec least = costs[0];
  for (int v = 1; v < kVectors; ++v) least = min(least, costs[v]);
  return across_lanes(least, [](Vec a, Vec b) { return min(a, b); });
}

float search(const LevelBlock* blocks, std::size_t count, float* costs, float* least) {
  float top = -__FLT_MAX__;
  for (std::size_t b = 0; b < count; ++b) top = blocks[b].peak > top ? blocks[b].peak : top;
  Vec levels[kVectors], reached[kVectors] = {}, unstepped[kVectors] = {};
  for (int i = 0; i < kLevels; ++i) levels[i / kLanes][i % kLanes] = top - kLevelSpacingDb * i;
  for (std::size_t b = 0;; ++b) {
    const Vec cheapest = least_of(reached);
    least[b] = cheapest[0];
    for (int v = 0; v < kVectors; ++v) store(costs + b * kLevels + v * kLanes, reached[v]);
    if (b == count) return least_of(unstepped)[0];
    for (int v = 0; v < kVectors; ++v) {
      const Vec below = min(levels[v] - blocks[b].peak, splat(kDeepestDb));
      const Vec cost = blocks[b].weight * max(kBelowCost * below, -kAboveCost * below);
      reached[v] = min(reached[v], cheapest + kStepCost) + cost;
      unstepped[v] += cost;
    }
  }
}

}  // namespace

const LevelKernels level_kernels_table{search};

}  // namespace femcore::FEMCORE_LEVEL
