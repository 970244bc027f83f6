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

// How the input is cut into pushes changes no output.
class Resampler {
 public:
  explicit Resampler(std::shared_ptr<const ResamplingFilter> filter);

  // How many outputs `push` will write.
  std::size_t ready_after(std::size_t count, bool last) const;
  void push(const float* samples, std::size_t count, bool last, float* out);

 private:
  std::shared_ptr<const ResamplingFilter> filter_;
  std::vector<float> held_;  // from the first input that the next batch reads
};

}  // namespace femcore
