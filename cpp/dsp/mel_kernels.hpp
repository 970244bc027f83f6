// Samples to mel-band levels.
#pragma once

#include "dsp/framing.hpp"
#include "simd/dispatch.hpp"

namespace femcore {

inline constexpr int kMaxBands = 128;

// Neighbouring bands overlap, so each bin that is read for one band also serves the next.
struct SharedWeights {
  float own, next;
};

// The bins that a band still needs, after those that were read for the band before. They come
// in pairs, so the last may lie just past the spectrum.
struct BinRun {
  int first, end;
};

struct MelTables {
  const float* window;  // [kWindow]
  int bands;
  const BinRun* runs;            // [bands]
  const SharedWeights* weights;  // for each bin of each run
};

struct MelKernels {
  // Writes levels[count][bands] and powers[count], in dB. `centre` is the first frame's centre.
  // It may write on as if the count were rounded up to whole vectors, and then one vector more.
  void (*analyse)(const MelTables& tables, const float* centre, int count, float* levels,
                  float* powers);
};

FEMCORE_DECLARE_KERNELS(MelKernels, mel_kernels)

}  // namespace femcore
