#include "audio/resampler.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "audio/audio_kernels.hpp"

namespace femcore {
namespace {

constexpr std::size_t kInputsAtOnce = 4096;

float* lengthen(Resampler::Buffer& buffer, std::size_t count) {
  buffer.resize(buffer.size() + count);
  return buffer.data() + buffer.size() - count;
}

}  // namespace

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

Resampler::Resampler(std::vector<std::shared_ptr<const ResamplingFilter>> filters)
    : filters_(std::move(filters)) {
  for (const auto& filter : filters_) buffers_.emplace_back(filter->lead_in, 0.0f);
  buffers_.emplace_back();
}

void Resampler::expect(std::size_t count) {
  for (std::size_t i = 0; i < filters_.size(); ++i) {
    count = (count + buffers_[i].size()) / filters_[i]->inputs * filters_[i]->outputs;
  }
  buffers_.back().reserve(buffers_.back().size() + count);
}

float* Resampler::extend(std::size_t count) {
  if (buffers_[0].size() >= kInputsAtOnce) run_filters(false);
  return lengthen(buffers_[0], count);
}

Resampler::Buffer Resampler::take(bool last) {
  run_filters(last);
  return std::exchange(buffers_.back(), {});
}

void Resampler::run_filters(bool last) {
  for (std::size_t i = 0; i < filters_.size(); ++i) {
    const ResamplingFilter& filter = *filters_[i];
    Buffer &in = buffers_[i], &out = buffers_[i + 1];
    const std::size_t rest =
        ((in.size() - filter.lead_in) * filter.outputs + filter.inputs / 2) / filter.inputs;
    const std::size_t whole = out.size() + rest;
    if (last) in.resize(in.size() + filter.reach, 0.0f);
    std::size_t first = 0;
    for (; first + filter.reach <= in.size(); first += filter.inputs) {
      filter.run(&in[first], lengthen(out, filter.outputs));
    }
    if (last) {
      out.resize(whole);
      in.assign(filter.lead_in, 0.0f);
    } else {
      in.erase(in.begin(), in.begin() + first);
    }
  }
}

}  // namespace femcore
