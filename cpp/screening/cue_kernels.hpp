// The cues of sampled frames, with one frame in each vector lane: see cues.hpp.
#pragma once

#include <cstddef>

#include "screening/cues.hpp"
#include "simd/dispatch.hpp"

namespace femcore {

// A step is two frames: spectra change too slowly to need every one.
inline constexpr int kCueStep = 2;
// How far the kernel reads on either side of a sampled step or frame.
inline constexpr int kCueReach = 32;

struct SampledStep {
  std::ptrdiff_t step;
  float voiced_before, voiced_after;  // the frames of its run of voice, with its own
};

struct SampledPassage {
  PassageView passage;
  std::ptrdiff_t steps;
  float reference;  // dB
  float usual_f0;
  const float* loudness;  // [step], where the first and last repeat beyond the ends
  const float* pitch;     // [frame] in Hz, and 0 where unvoiced and beyond the ends
};

struct CueKernels {
  // Writes cues[count][kFrameCues]. `sampled` has room for whole vectors, filled with valid steps.
  void (*describe)(const SampledPassage& passage, const SampledStep* sampled, int count,
                   float* cues);
};

FEMCORE_DECLARE_KERNELS(CueKernels, cue_kernels)

}  // namespace femcore
