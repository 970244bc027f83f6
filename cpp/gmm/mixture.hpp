// A Gaussian mixture with diagonal covariances, and what it says about frames.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "gmm/gmm_kernels.hpp"
#include "runtime/aligned.hpp"
#include "runtime/parallel.hpp"

namespace femcore {

// A borrowed, row-major matrix with one frame to a row.
struct FrameView {
  const float* data;
  std::size_t count;
  std::size_t dimensions;

  const float* row(std::size_t t) const { return data + t * dimensions; }
  FrameView slice(std::size_t first, std::size_t most) const {
    return {row(first), count - first < most ? count - first : most, dimensions};
  }
};

struct MixtureParameters {
  std::vector<double> weights;    // [component]
  std::vector<double> means;      // [component][dimension]
  std::vector<double> variances;  // [component][dimension]

  std::size_t components() const { return weights.size(); }
  std::size_t dimensions() const { return means.size() / weights.size(); }
};

// One tile of frames with its results. Posteriors are [frame][Mixture::width()].
struct Tile {
  std::size_t first;
  FrameView frames;
  const float* posteriors;
  const float* log_likelihoods;
};

class Mixture {
 public:
  explicit Mixture(MixtureParameters parameters);

  const MixtureParameters& parameters() const { return parameters_; }
  std::size_t width() const { return constant_.size(); }

  // Evaluates the frames a tile at a time, in order, on this thread.
  void for_each_tile(FrameView frames, const std::function<void(const Tile&)>& visit) const;

  // Writes posteriors[frame][component], unless that is null, and log_likelihoods[frame].
  void evaluate(FrameView frames, float* posteriors, float* log_likelihoods,
                const Poll& poll) const;

 private:
  MixtureParameters parameters_;
  AlignedVector<float> constant_, scale_, shift_;
};

// Threads share work in chunks of fixed size, and finish a wave of chunks before results merge in
// order. So no result depends on the number of threads.
inline constexpr std::size_t kChunkFrames = 64 * kTileFrames;
inline constexpr std::size_t kWaveChunks = 64;

}  // namespace femcore
