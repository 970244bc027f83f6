// Resamples a stream by a ratio of whole numbers, with no delay. Input outside the signal is 0.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "runtime/aligned.hpp"

namespace femcore {

// Turns each batch of `inputs` samples into `outputs` samples.
struct ResamplingFilter {
  virtual ~ResamplingFilter() = default;
  // Reads `reach` samples, which begin `lead_in` before the batch's own.
  virtual void run(const float* in, float* out) const = 0;

  std::size_t inputs = 0, outputs = 0, lead_in = 0, reach = 0;
};

// A half-band filter. Its taps at even distances are 0, but for the middle one, which is 1/2.
class HalvingFilter : public ResamplingFilter {
 public:
  // `taps` are those at the distances 1, 3, 5, ... There are at most kHalvingTaps.
  HalvingFilter(const float* taps, std::size_t count);
  void run(const float* in, float* out) const override;

 private:
  std::vector<float> taps_;
};

// Output j lies at input time j * down / up. With n the whole part of that, it is the sum of
// phases[j % up][i] * input[n + 1 - length / 2 + i].
class PolyphaseFilter : public ResamplingFilter {
 public:
  // `phases` is (up, length), and length is even.
  PolyphaseFilter(const float* phases, std::size_t up, std::size_t down, std::size_t length);
  void run(const float* in, float* out) const override;

 private:
  // Each vector lane computes one of several consecutive outputs. A period is the fewest whole
  // vectors after which the phases repeat, and a batch is kFilterRows periods.
  std::size_t span_;                 // inputs that one vector needs
  std::vector<std::size_t> starts_;  // the first of those, for each vector of a period
  AlignedVector<float> taps_;        // (vectors, span, lanes)
};

// A chain of filters, which may be empty. Input is written into it a piece at a time and filtered
// while it is in the cache. How it is cut changes no output.
class Resampler {
 public:
  using Buffer = AlignedUnsetVector<float>;

  explicit Resampler(std::vector<std::shared_ptr<const ResamplingFilter>> filters);

  // Says how many inputs will come before the next `take`, so that the output need not move.
  void expect(std::size_t count);
  // Room for the next inputs, which the caller fills before any other call.
  float* extend(std::size_t count);
  // The outputs that are ready, or with `last` all that remain.
  Buffer take(bool last);

 private:
  void run_filters(bool last);

  std::vector<std::shared_ptr<const ResamplingFilter>> filters_;
  // Each filter's input, from the first that its next batch reads, and then the output.
  std::vector<Buffer> buffers_;
};

}  // namespace femcore
