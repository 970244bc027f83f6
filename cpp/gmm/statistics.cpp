#include "gmm/statistics.hpp"

#include <algorithm>

namespace femcore {
namespace {

void add_to(std::vector<double>& total, const std::vector<double>& part) {
  for (std::size_t i = 0; i < total.size(); ++i) total[i] += part[i];
}

// The kernels' [dimension][padded component] as [component][dimension].
std::vector<double> unpack(const AlignedVector<double>& moments, const Mixture& mixture) {
  const std::size_t components = mixture.parameters().components();
  const std::size_t dimensions = moments.size() / mixture.width();
  std::vector<double> unpacked(components * dimensions);
  for (std::size_t k = 0; k < components; ++k) {
    for (std::size_t d = 0; d < dimensions; ++d) {
      unpacked[k * dimensions + d] = moments[d * mixture.width() + k];
    }
  }
  return unpacked;
}

// Sums are single precision within a tile only, and double from there on.
Statistics collect_chunk(const Mixture& mixture, FrameView frames, Moments moments) {
  const std::size_t squared_dimensions = moments == Moments::kSecond ? frames.dimensions : 0;
  AlignedVector<double> counts(mixture.width()), sums(frames.dimensions * mixture.width()),
      squares(squared_dimensions * mixture.width());
  const std::vector<float> ones(kTileFrames, 1);
  std::vector<float> squared(kTileFrames * squared_dimensions);
  double log_likelihood = 0;
  mixture.for_each_tile(frames, [&](const Tile& tile) {
    const auto accumulate = [&](const float* values, std::size_t dimensions, double* total) {
      gmm_kernels().accumulate(values, static_cast<int>(tile.frames.count),
                               static_cast<int>(dimensions), tile.posteriors,
                               static_cast<int>(mixture.width()), total);
    };
    const float* values = tile.frames.data;
    std::transform(values, values + tile.frames.count * squared_dimensions, squared.begin(),
                   [](float value) { return value * value; });
    accumulate(ones.data(), 1, counts.data());
    accumulate(values, frames.dimensions, sums.data());
    accumulate(squared.data(), squared_dimensions, squares.data());
    double tile_total = 0;
    for (std::size_t t = 0; t < tile.frames.count; ++t) tile_total += tile.log_likelihoods[t];
    log_likelihood += tile_total;
  });
  return {log_likelihood, unpack(counts, mixture), unpack(sums, mixture), unpack(squares, mixture)};
}

}  // namespace

void Statistics::merge(const Statistics& other) {
  log_likelihood += other.log_likelihood;
  add_to(counts, other.counts);
  add_to(sums, other.sums);
  add_to(squares, other.squares);
}

Statistics collect_statistics(const Mixture& mixture, FrameView frames, Moments moments,
                              const Poll& poll) {
  if (frames.count <= kChunkFrames) return collect_chunk(mixture, frames, moments);
  Statistics total = collect_chunk(mixture, frames.slice(0, 0), moments);
  for (std::size_t start = 0; start < frames.count; start += kWaveChunks * kChunkFrames) {
    const FrameView wave = frames.slice(start, kWaveChunks * kChunkFrames);
    std::vector<Statistics> parts((wave.count + kChunkFrames - 1) / kChunkFrames);
    parallel_for(parts.size(), [&](std::size_t chunk) {
      parts[chunk] =
          collect_chunk(mixture, wave.slice(chunk * kChunkFrames, kChunkFrames), moments);
    });
    for (const Statistics& part : parts) total.merge(part);
    poll();
  }
  return total;
}

std::vector<double> adapt_means(const MixtureParameters& prior, const double* counts,
                                const double* sums, double relevance) {
  const std::size_t dimensions = prior.dimensions();
  std::vector<double> means(prior.means.size());
  for (std::size_t k = 0; k < prior.components(); ++k) {
    const double inverse = 1 / (counts[k] + relevance);
    for (std::size_t i = k * dimensions; i < (k + 1) * dimensions; ++i) {
      means[i] = (sums[i] + relevance * prior.means[i]) * inverse;
    }
  }
  return means;
}

FrameMap::FrameMap(const Mixture& mixture, const float* map) {
  const std::size_t columns = mixture.parameters().dimensions() + 1;
  packed_.resize(columns * mixture.width());
  for (std::size_t k = 0; k < mixture.parameters().components(); ++k) {
    for (std::size_t d = 0; d < columns; ++d)
      packed_[d * mixture.width() + k] = map[k * columns + d];
  }
}

void FrameMap::project(const Mixture& mixture, FrameView frames, float* out) const {
  mixture.for_each_tile(frames, [&](const Tile& tile) {
    gmm_kernels().project(tile.frames.data, static_cast<int>(tile.frames.count),
                          static_cast<int>(frames.dimensions), tile.posteriors,
                          static_cast<int>(mixture.width()), packed_.data(), out + tile.first);
  });
}

}  // namespace femcore
