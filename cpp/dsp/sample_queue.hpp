// The part of a stream of samples that frames still need. Frame t is centred on sample t * kHop,
// and the stream's first and last samples repeat beyond its ends.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "dsp/framing.hpp"
#include "runtime/aligned.hpp"

namespace femcore {

class SampleQueue {
 public:
  // Frames need `before` samples ahead of their centre and `after` beyond it.
  SampleQueue(std::size_t before, std::size_t after) : before_(before), after_(after) {}

  // Calls analyse(centre of the first frame, frame count) for the frames that these samples
  // complete. Kernels may read on as if the count were rounded up to whole vectors, and one more.
  template <class Analyse>
  void push(const float* samples, std::size_t count, Analyse analyse) {
    const std::size_t full = before_ + (kBatch + kMaxLanes) * kHop + after_;
    if (count > 0 && samples_.empty()) {
      samples_.reserve(full);
      samples_.assign(before_, tame(samples[0]));
    }
    while (count > 0) {
      const std::size_t held = samples_.size(), taken = std::min(count, full - held);
      samples_.resize(held + taken);
      std::transform(samples, samples + taken, samples_.data() + held,
                     [](float x) { return tame(x); });
      samples += taken;
      count -= taken;
      if (samples_.size() == full) {
        analyse(samples_.data() + before_, kBatch);
        samples_.erase(samples_.begin(), samples_.begin() + kBatch * kHop);
      }
    }
  }

  // Analyses the remaining frames, and leaves the queue ready for a new stream.
  template <class Analyse>
  void finish(Analyse analyse) {
    if (samples_.empty()) return;
    const std::size_t frames = (samples_.size() - before_) / kHop + 1;
    const float last = samples_.back();
    samples_.resize(before_ + (round_up(frames, kMaxLanes) + kMaxLanes) * kHop + after_, last);
    for (std::size_t first = 0; first < frames; first += kBatch) {
      analyse(samples_.data() + before_ + first * kHop, std::min(kBatch, frames - first));
    }
    samples_.clear();
  }

  // Frames per call. Batches are fixed, so the size of the pushed blocks changes no result.
  static constexpr std::size_t kBatch = 256;

 private:
  // Keeps squares from overflowing, or turning subnormal and slow.
  static float tame(float sample) {
    const float limited = std::min(std::max(sample, -1e12f), 1e12f);
    return std::abs(sample) < 1e-12f ? 0.0f : limited;
  }

  std::size_t before_, after_;
  std::vector<float> samples_;
};

}  // namespace femcore
