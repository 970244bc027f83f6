#include "dsp/envelope.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <forward_list>

namespace femcore {
namespace {

// So that a quiet syllable, taken alone, still has a value.
constexpr float kLeastWeight = 0.01f;
constexpr int kRowTaps = kSmoothingTaps * kEnvelopeBands;

}  // namespace

Envelope::Envelope(const float* smoothing, int rows, const float* basis, int dimensions,
                   EnvelopeOptions options)
    : smoothing_(smoothing, smoothing + rows * kRowTaps),
      basis_(kEnvelopeBands * kEnvelopeBands),
      reaches_(rows),
      rows_(rows),
      dimensions_(dimensions),
      options_(options) {
  for (int band = 0; band < kEnvelopeBands; ++band) {
    std::copy_n(basis + band * dimensions, dimensions, &basis_[band * kEnvelopeBands]);
  }
  for (int i = 0; i < rows * kRowTaps; ++i) {
    const int distance = std::abs(i % kRowTaps / kEnvelopeBands - kSmoothingReach);
    if (smoothing[i] != 0) reaches_[i / kRowTaps] = std::max(reaches_[i / kRowTaps], distance);
  }
}

void Envelope::smooth(const Frames& frames, Envelopes& found) const {
  using Index = std::ptrdiff_t;
  const float* levels = frames.levels.data();
  const std::size_t count = found.used.size();
  // Input place p holds mel band p + offset. The kernel ignores what lies beyond the frame's bands,
  // but it must be there to be read: near the ends, it reads a copy.
  const Index offset = options_.first_band - kSmoothingReach, size = frames.levels.size();
  std::forward_list<std::array<float, kEnvelopeInput>> copies;
  UnsetVector<EnvelopeSource> sources(count);
  for (std::size_t i = 0; i < count; ++i) {
    const float place = found.f0[i] / options_.hz_per_row + 0.5f, raised = place > 0 ? place : 0;
    const int row = static_cast<int>(raised < rows_ - 1 ? raised : rows_ - 1);
    const Index start = found.used[i] * kBands + offset;
    const bool inside = start >= 0 && start + kEnvelopeInput <= size;
    if (!inside) {
      auto& copy = copies.emplace_front();
      for (Index p = 0; p < kEnvelopeInput; ++p)
        copy[p] = levels[std::clamp<Index>(start + p, 0, size - 1)];
    }
    sources[i] = {inside ? levels + start : copies.front().data(), &smoothing_[row * kRowTaps],
                  reaches_[row]};
  }
  // Relative to one frame, so that no recording's level overflows.
  const float* reference = levels + found.used[0] * kBands;
  envelope_kernels().smooth(sources.data(), static_cast<int>(count), static_cast<int>(-offset),
                            static_cast<int>(kBands - offset),
                            *std::max_element(reference, reference + kBands),
                            found.features.data());
}

Envelopes Envelope::analyse(const Speech& speech) const {
  const std::size_t frames = speech.frames.size();
  const float *power = speech.frames.power.data(), *f0 = speech.frames.f0.data();
  const bool* voiced = std::begin(speech.voiced);
  Envelopes found;
  found.used.resize(frames);
  std::size_t count = 0;
  for (std::size_t t = 0; t < frames; count += voiced[t++] ? 1 : 0) found.used[count] = t;
  found.used.resize(count);
  if (count == 0) return found;

  found.weights.resize(count);
  found.f0.resize(count);
  const float deepest = options_.no_weight_db, span = deepest - options_.full_weight_db;
  for (std::size_t i = 0; i < count; ++i) {
    found.weights[i] = (deepest - (speech.level - power[found.used[i]])) / span;
    found.f0[i] = f0[found.used[i]];
  }
  for (float& weight : found.weights) {
    const float raised = weight > kLeastWeight ? weight : kLeastWeight;
    weight = raised < 1 ? raised : 1;
  }

  auto& values = found.features;
  values.resize(round_up(count, kEnvelopeTile) * kEnvelopeBands);
  std::fill(values.begin() + count * kEnvelopeBands, values.end(), 0.0f);
  smooth(speech.frames, found);
  float means[kEnvelopeBands];
  const EnvelopeKernels& kernels = envelope_kernels();
  const int rows = static_cast<int>(count);
  kernels.normalise(values.data(), found.weights.data(), rows, options_.floor_db, means);
  kernels.transform(values.data(), rows, means, basis_.data(), dimensions_);
  values.resize(count * dimensions_);
  return found;
}

}  // namespace femcore
