#include "voices/hmm_kernels.hpp"

#include "simd/shuffle.hpp"

namespace femcore::FEMCORE_LEVEL {
namespace {

using std::size_t;

// No piece counts for more against a voice. That bounds the harm of a stray one, and keeps every
// product far from the subnormal numbers.
constexpr float kLeastLogLikelihood = -20;

Vec total(Vec x) {
  return across_lanes(x, [](Vec a, Vec b) { return a + b; });
}

// Relative to each piece's likeliest voice.
void write_likelihoods(const VoiceHmm& hmm, float* likelihoods) {
  for (size_t t = 0; t < hmm.pieces; ++t) {
    const float* place = hmm.places + t * kVoiceDimensions;
    float* row = likelihoods + t * hmm.width;
    Vec best = splat(-__FLT_MAX__);
    for (int k = 0; k < hmm.voices; k += kLanes) {
      Vec chains[4] = {load(hmm.offsets + k)};
#pragma GCC unroll 32
      for (int d = 0; d < kVoiceDimensions; ++d) {
        chains[d % 4] += place[d] * load(hmm.centres + d * hmm.width + k);
      }
      const Vec fit = (chains[0] + chains[1]) + (chains[2] + chains[3]);
      store(row + k, fit);
      best = max(best, fit);
    }
    best = across_lanes(best, [](Vec a, Vec b) { return max(a, b); });
    for (int k = 0; k < hmm.voices; k += kLanes) {
      store(row + k, exp(max((load(row + k) - best) * hmm.weights[t], splat(kLeastLogLikelihood))));
    }
  }
}

// A few dimensions at a time, so that their sums stay in registers.
void add_sums(const VoiceHmm& hmm, const VoicePosteriors& out) {
  constexpr int kAtOnce = 8;
  for (int k = 0; k < hmm.voices; k += kLanes) {
    for (int first = 0; first < kVoiceDimensions; first += kAtOnce) {
      Vec sums[kAtOnce] = {}, weights{};
      for (size_t t = 0; t < hmm.pieces; ++t) {
        const Vec weight = hmm.weights[t] * load(out.of_pieces + t * hmm.width + k);
        weights += weight;
#pragma GCC unroll 8
        for (int d = 0; d < kAtOnce; ++d)
          sums[d] += weight * hmm.places[t * kVoiceDimensions + first + d];
      }
      for (int d = 0; d < kAtOnce; ++d) store(out.sums + (first + d) * hmm.width + k, sums[d]);
      store(out.weights + k, weights);
    }
  }
}

void forward_backward(const VoiceHmm& hmm, const VoicePosteriors& out) {
  const size_t width = hmm.width;
  float *likelihoods = out.scratch, *ahead = likelihoods + hmm.pieces * width;
  float* scales = ahead + width;
  write_likelihoods(hmm, likelihoods);

  const float* before = hmm.shares;
  for (size_t t = 0; t < hmm.pieces; ++t) {
    const float restart = hmm.restarts[t];
    float* row = out.of_pieces + t * width;
    Vec sum{};
    for (int k = 0; k < hmm.voices; k += kLanes) {
      const Vec expected = (1 - restart) * load(before + k) + restart * load(hmm.shares + k);
      const Vec joint = expected * load(likelihoods + t * width + k);
      store(row + k, joint);
      sum += joint;
    }
    const Vec scale = 1.0f / total(sum);
    for (int k = 0; k < hmm.voices; k += kLanes) store(row + k, load(row + k) * scale);
    scales[t] = scale[0];
    before = row;
  }

  for (int k = 0; k < hmm.voices; k += kLanes)
    store(ahead + k, splat(1)), store(out.draws + k, Vec{});
  for (size_t t = hmm.pieces; t-- > 0;) {
    const float restart = hmm.restarts[t];
    float* row = out.of_pieces + t * width;
    Vec drawn{};
    for (int k = 0; k < hmm.voices; k += kLanes) {
      const Vec rest = load(ahead + k),
                onward = rest * load(likelihoods + t * width + k) * scales[t];
      const Vec draws = restart * load(hmm.shares + k) * onward;
      store(row + k, max(load(row + k) * rest, splat(1e-20f)));
      store(out.draws + k, load(out.draws + k) + draws);
      store(ahead + k, (1 - restart) * onward);
      drawn += draws;
    }
    drawn = total(drawn);
    for (int k = 0; k < hmm.voices; k += kLanes)
      store(ahead + k, min(load(ahead + k) + drawn, splat(1e20f)));
  }
  add_sums(hmm, out);
}

}  // namespace

const HmmKernels hmm_kernels_table{forward_backward};

}  // namespace femcore::FEMCORE_LEVEL
