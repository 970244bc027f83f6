#include "audio/resampler.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "audio/audio_kernels.hpp"

namespace femcore {

HalvingFilter::HalvingFilter(const float* taps, std::size_t count) : taps_(taps, taps + count) {
  taps_.resize(kHalvingTaps);
  outputs = kHalvedAtOnce;
  inputs = 2 * outputs;
  lead_in = 2 * kHalvingTaps;
  reach = kHalvingReach;
}

void HalvingFilter::run(const float* in, float* out) const {
  audio_kernels().halve(in, taps_.data(), out);
}

PolyphaseFilter::PolyphaseFilter(const float* phases, std::size_t up, std::size_t down,
                                 std::size_t length) {
  const std::size_t lanes = audio_kernels().lanes, period = std::lcm(up, lanes);
  span_ = length + ((lanes - 1) * down + up - 1) / up;
  taps_.resize(period * span_);
  for (std::size_t j = 0; j < period; ++j) {
    const std::size_t start = j * down / up;
    if (j % lanes == 0) starts_.push_back(start);
    float* column = &taps_[(j / lanes * span_ + start - starts_.back()) * lanes + j % lanes];
    for (std::size_t i = 0; i < length; ++i) column[i * lanes] = phases[j % up * length + i];
  }
  outputs = kFilterRows * period;
  inputs = outputs / up * down;
  lead_in = length / 2 - 1;
  reach = inputs - inputs / kFilterRows + starts_.back() + span_;
}

void PolyphaseFilter::run(const float* in, float* out) const {
  const AudioKernels& kernels = audio_kernels();
  for (std::size_t vector = 0; vector < starts_.size(); ++vector) {
    const std::size_t first = vector * kernels.lanes;
    kernels.filter(in + starts_[vector], inputs / kFilterRows, &taps_[first * span_],
                   static_cast<int>(span_), out + first, outputs / kFilterRows);
  }
}

Resampler::Resampler(std::shared_ptr<const ResamplingFilter> filter)
    : filter_(std::move(filter)), held_(filter_->lead_in) {}

std::size_t Resampler::ready_after(std::size_t count, bool last) const {
  const ResamplingFilter& filter = *filter_;
  const std::size_t available = held_.size() + count;
  if (last) {
    return ((available - filter.lead_in) * filter.outputs + filter.inputs / 2) / filter.inputs;
  }
  if (available < filter.reach) return 0;
  return ((available - filter.reach) / filter.inputs + 1) * filter.outputs;
}

void Resampler::push(const float* samples, std::size_t count, bool last, float* out) {
  const ResamplingFilter& filter = *filter_;
  const std::size_t ready = ready_after(count, last);
  // Only a batch that straddles an end of `samples` is read from a copy.
  const std::size_t before = held_.size(), end = before + count;
  const auto copy = [&](std::size_t first, std::size_t stop) {
    std::vector<float> part(stop - first);
    if (first < before) std::copy_n(&held_[first], std::min(stop, before) - first, part.data());
    const std::size_t from = std::max(first, before), to = std::min(stop, end);
    if (from < to) std::copy_n(samples + (from - before), to - from, &part[from - first]);
    return part;
  };
  std::size_t first = 0;
  for (std::size_t done = 0; done < ready; done += filter.outputs, first += filter.inputs) {
    if (first >= before && first + filter.reach <= end && done + filter.outputs <= ready) {
      filter.run(samples + (first - before), out + done);
    } else {
      std::vector<float> batch(filter.outputs);
      filter.run(copy(first, first + filter.reach).data(), batch.data());
      std::copy_n(batch.data(), std::min(filter.outputs, ready - done), out + done);
    }
  }
  held_ = last ? std::vector<float>(filter.lead_in) : copy(first, end);
}

}  // namespace femcore
