// One pass of the forward-backward algorithm over a take's pieces, with the voices along the vector
// lanes. clustering.hpp states the model.
#pragma once

#include <cstddef>

#include "simd/dispatch.hpp"

namespace femcore {

inline constexpr int kVoiceDimensions = 32;

// Each row over the voices has `width` values, a multiple of the widest vector.
struct VoiceHmm {
  std::size_t pieces;
  const float* places;    // [piece][kVoiceDimensions]
  const float* weights;   // [piece]
  const float* restarts;  // [piece]: the chance that its voice is drawn anew; 1 for the first
  int voices, width;
  // A piece's log-likelihood is its weight times (place . centre + offset).
  const float* centres;  // [kVoiceDimensions][width]
  const float* offsets;  // [width], and hugely negative beyond the voices
  const float* shares;   // [width]: the chance of being drawn, and 0 beyond the voices
};

struct VoicePosteriors {
  float* of_pieces;  // [piece][width]
  float* scratch;    // [piece + 1][width], and [piece] after that
  // The next two are weighted by the pieces' weights.
  float* sums;     // [kVoiceDimensions][width]: of the places
  float* weights;  // [width]
  float* draws;    // [width]: how often each voice is drawn
};

struct HmmKernels {
  void (*forward_backward)(const VoiceHmm& hmm, const VoicePosteriors& out);
};

FEMCORE_DECLARE_KERNELS(HmmKernels, hmm_kernels)

}  // namespace femcore
