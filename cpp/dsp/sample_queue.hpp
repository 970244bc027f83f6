// The part of a stream of samples that frames still need. Frame t is centred on sample t * kHop,
// and the stream's first and last samples repeat beyond its ends.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <stdexcept>

#include "dsp/framing.hpp"
#include "dsp/waveform_kernels.hpp"
#include "runtime/aligned.hpp"

namespace femcore {

class SampleQueue {
 public:
  // Frames per call. Batches are fixed, so the size of the pushed blocks changes no result.
  static constexpr std::size_t kBatch = 64;

  // Frames need `reach` samples on each side of their centre.
  explicit SampleQueue(std::size_t reach)
      : reach_(reach), store_(new float[extent(kBatch + kMaxLanes) + 2 * kMaxLanes]) {}

  SampleQueue(const SampleQueue& other) : SampleQueue(other.reach_) {
    size_ = std::copy_n(other.start(), other.size_, start()) - start();
  }

  // Calls analyse(centre of the first frame, frame count) for the frames that these samples
  // complete. Kernels may read on as if the count were rounded up to whole vectors.
  template <class Analyse>
  void push(Samples samples, Analyse analyse) {
    float* held = start();
    for (std::size_t done = 0; done < samples.count;) {
      const std::size_t at = std::max(size_, reach_);
      const std::size_t taken = std::min(samples.count - done, extent(kBatch) - at);
      if (!waveform_kernels().tame(samples, done, taken, held + at)) {
        throw std::invalid_argument("samples contains NaN or infinity");
      }
      if (size_ == 0) std::fill_n(held, reach_, held[reach_]);
      size_ = at + taken;
      done += taken;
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
  std::size_t extent(std::size_t frames) const { return (frames - 1) * kHop + 2 * reach_; }

  // Such that every frame's mel window starts on a cache line.
  float* start() const {
    void* first = store_.get();
    std::size_t room = 2 * kMaxLanes * sizeof(float);
    return static_cast<float*>(std::align(64, 1, first, room)) + (kWindow / 2 - reach_) % kMaxLanes;
  }

  std::size_t reach_, size_ = 0;
  std::unique_ptr<float[]> store_;  // Not a vector, which would clear it for every take.
};

}  // namespace femcore
