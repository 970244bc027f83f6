#include "dsp/envelope.hpp"

#include <algorithm>

namespace femcore {
namespace {

constexpr int kTile = 32;
constexpr int kRowTaps = kSmoothingTaps * kEnvelopeBands;

}  // namespace

Envelope::Envelope(const float* smoothing, int rows, const float* basis, int dimensions,
                   EnvelopeOptions options)
    : smoothing_(smoothing, smoothing + rows * kRowTaps),
      basis_(kEnvelopeBands * kEnvelopeBands),
      rows_(rows),
      dimensions_(dimensions),
      options_(options) {
  for (int band = 0; band < kEnvelopeBands; ++band) {
    std::copy_n(basis + band * dimensions, dimensions, &basis_[band * kEnvelopeBands]);
  }
}

void Envelope::features(const float* levels, int bands, const float* f0, const float* weights,
                        std::size_t count, float* out) const {
  std::vector<std::size_t> used;
  std::vector<float> used_weights;
  used.reserve(count);
  used_weights.reserve(count);
  for (std::size_t t = 0; t < count; ++t) {
    if (weights[t] <= 0) continue;
    used.push_back(t);
    used_weights.push_back(weights[t]);
  }
  if (used.empty()) return;

  // Input place p holds mel band p + offset. Places beyond the mel bands hold silence.
  const int offset = options_.first_band - kSmoothingReach;
  const int first = std::max(offset, 0), last = std::min(offset + kEnvelopeInput, bands);
  // Relative to one frame, so that no recording's level overflows.
  const float* reference = levels + used[0] * bands;
  const float origin = *std::max_element(reference, reference + bands);
  AlignedVector<float> values(used.size() * kEnvelopeBands);
  alignas(64) float input[kTile * kEnvelopeInput];
  const float* taps[kTile];
  for (std::size_t start = 0; start < used.size(); start += kTile) {
    const int size = static_cast<int>(std::min<std::size_t>(kTile, used.size() - start));
    std::fill_n(input, size * kEnvelopeInput, -200.0f);
    for (int i = 0; i < size; ++i) {
      const std::size_t t = used[start + i];
      for (int band = first; band < last; ++band) {
        input[i * kEnvelopeInput + band - offset] = levels[t * bands + band] - origin;
      }
      const float row = f0[t] > 0 ? std::min(f0[t] / options_.hz_per_row + 0.5f, rows_ - 1.0f) : 0;
      taps[i] = &smoothing_[static_cast<int>(row) * kRowTaps];
    }
    envelope_kernels().smooth(input, taps, size, &values[start * kEnvelopeBands]);
  }
  envelope_kernels().normalise(values.data(), used_weights.data(), static_cast<int>(used.size()),
                               options_.floor_db, basis_.data());
  for (std::size_t i = 0; i < used.size(); ++i) {
    std::copy_n(&values[i * kEnvelopeBands], dimensions_, out + i * dimensions_);
  }
}

}  // namespace femcore
