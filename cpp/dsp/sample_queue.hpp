// The part of a stream of samples that frames still need. Frame t is centred on sample t * kHop,
// and the stream's first and last samples repeat beyond its ends.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <stdexcept>

#include "dsp/framing.hpp"
#include "runtime/aligned.hpp"
#include "simd/range_kernels.hpp"

namespace femcore {

class SampleQueue {
 public:
  // Frames per call. Batches are fixed, so the size of the pushed blocks changes no result.
  static constexpr std::size_t kBatch = 128;

  // Frames need `reach` samples on each side of their centre.
  explicit SampleQueue(std::size_t reach)
      : reach_(reach), store_(new float[extent(kBatch + 2 * kMaxLanes) + kMaxLanes]) {}

  // Calls analyse(centre of the first frame, frame count) for the frames that these samples
  // complete. Kernels may read on as if the count were rounded up to whole vectors, and one more.
  template <class Analyse>
  void push(const float* samples, std::size_t count, Analyse analyse) {
    float* held = start();
    while (count > 0) {
      const std::size_t at = std::max(size_, reach_), taken = std::min(count, extent(kBatch) - at);
      // The limits keep squares from overflowing, or turning subnormal and slow.
      if (!range_kernels().tame(samples, taken, 1e-12f, 1e12f, held + at)) {
        throw std::invalid_argument("samples contains NaN or infinity");
      }
      if (size_ == 0) std::fill_n(held, reach_, held[reach_]);
      size_ = at + taken;
      samples += taken;
      count -= taken;
      if (size_ == extent(kBatch)) {
        analyse(held + reach_, kBatch);
        size_ = std::copy(held + kBatch * kHop, held + size_, held) - held;
      }
    }
  }

  // Analyses the remaining frames, and leaves the queue ready for a new stream.
  template <class Analyse>
  void finish(Analyse analyse) {
    if (size_ == 0) return;
    float* held = start();
    const std::size_t frames = (size_ - reach_) / kHop + 1;
    std::fill(held + size_, held + extent(round_up(frames, kMaxLanes)), held[size_ - 1]);
    for (std::size_t first = 0; first < frames; first += kBatch) {
      analyse(held + reach_ + first * kHop, std::min(kBatch, frames - first));
    }
    size_ = 0;
  }

 private:
  // The samples that kernels may read for this many frames.
  std::size_t extent(std::size_t frames) const { return (frames + kMaxLanes) * kHop + 2 * reach_; }

  // On a cache line, as every frame's first sample then is.
  float* start() const {
    void* first = store_.get();
    std::size_t room = 2 * kMaxLanes * sizeof(float);
    return static_cast<float*>(std::align(64, 1, first, room));
  }

  std::size_t reach_, size_ = 0;
  std::unique_ptr<float[]> store_;  // Not a vector, which would clear it for every take.
};

}  // namespace femcore
