#include "gmm/mixture.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace femcore {
namespace {

constexpr double kLogTwoPi = 1.8378770664093453;
// The log weight of padding and of components with no weight.
constexpr float kNever = -3e38f;

}  // namespace

Mixture::Mixture(MixtureParameters parameters) : parameters_(std::move(parameters)) {
  const std::size_t components = parameters_.components(), dimensions = parameters_.dimensions();
  const std::size_t width = round_up(components, kMaxLanes);
  constant_.assign(width, kNever);
  scale_.assign(dimensions * width, 0);
  shift_.assign(dimensions * width, 0);
  for (std::size_t k = 0; k < components; ++k) {
    if (parameters_.weights[k] == 0) continue;
    double constant = std::log(parameters_.weights[k]);
    for (std::size_t d = 0; d < dimensions; ++d) {
      const double variance = parameters_.variances[k * dimensions + d];
      const float scale = static_cast<float>(std::sqrt(0.5 / variance));
      constant -= 0.5 * (kLogTwoPi + std::log(variance));
      scale_[d * width + k] = scale;
      shift_[d * width + k] = static_cast<float>(scale * parameters_.means[k * dimensions + d]);
    }
    constant_[k] = static_cast<float>(constant);
  }
}

void Mixture::for_each_tile(FrameView frames, const std::function<void(const Tile&)>& visit) const {
  const PackedMixture packed{static_cast<int>(frames.dimensions), static_cast<int>(width()),
                             constant_.data(), scale_.data(), shift_.data()};
  AlignedVector<float> posteriors(kTileFrames * width());
  float log_likelihoods[kTileFrames];
  for (std::size_t first = 0; first < frames.count; first += kTileFrames) {
    const FrameView tile = frames.slice(first, kTileFrames);
    gmm_kernels().posteriors(packed, tile.data, static_cast<int>(tile.count), posteriors.data(),
                             log_likelihoods);
    int representable = 1;
    for (std::size_t t = 0; t < tile.count; ++t) representable &= log_likelihoods[t] > kNever / 2;
    if (!representable) {
      throw std::invalid_argument("a frame is too far from the mixture for single precision");
    }
    visit({first, tile, posteriors.data(), log_likelihoods});
  }
}

void Mixture::evaluate(FrameView frames, float* posteriors, float* log_likelihoods,
                       const Poll& poll) const {
  const std::size_t components = parameters_.components();
  for (std::size_t start = 0; start < frames.count; start += kWaveChunks * kChunkFrames) {
    const FrameView wave = frames.slice(start, kWaveChunks * kChunkFrames);
    parallel_for((wave.count + kChunkFrames - 1) / kChunkFrames, [&](std::size_t chunk) {
      for_each_tile(wave.slice(chunk * kChunkFrames, kChunkFrames), [&](const Tile& tile) {
        const std::size_t first = start + chunk * kChunkFrames + tile.first;
        std::copy_n(tile.log_likelihoods, tile.frames.count, log_likelihoods + first);
        for (std::size_t t = 0; posteriors != nullptr && t < tile.frames.count; ++t) {
          std::copy_n(tile.posteriors + t * width(), components,
                      posteriors + (first + t) * components);
        }
      });
    });
    poll();
  }
}

}  // namespace femcore
