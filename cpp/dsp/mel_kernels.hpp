// Samples to mel-band levels.
#pragma once

#include "dsp/framing.hpp"
#include "simd/dispatch.hpp"

namespace femcore {

inline constexpr int kMaxBands = 128, kBinsAtOnce = 4;

// Part of a band's filter. In pieces of one size, summing the bands takes no branch.
struct BandPiece {
  int band;
  float carried;            // 1 if it goes on from the piece before, or else 0
  int places[kBinsAtOnce];  // see `place_of`
  float weights[kBinsAtOnce];
};

struct MelTables {
  const float* window;  // [kWindow]
  int bands;
  const BandPiece *pieces, *end;  // at least one for each band
};

struct MelKernels {
  // Where `analyse` keeps a bin's power.
  int (*place_of)(int bin);
  // Writes levels[count][bands] and powers[count], in dB. `centre` is the first frame's centre.
  // It may write on as if the count were rounded up to whole vectors, and then one vector more.
  void (*analyse)(const MelTables& tables, const float* centre, int count, float* levels,
                  float* powers);
};

FEMCORE_DECLARE_KERNELS(MelKernels, mel_kernels)

}  // namespace femcore
