// Samples to mel-band levels. Each vector lane holds one frame.
#pragma once

#include "dsp/framing.hpp"
#include "simd/dispatch.hpp"

namespace femcore {

inline constexpr int kMaxBands = 128;

struct MelTables {
  const float* window;  // [kWindow]
  int bands;
  const int* first_bin;  // [bands]
  const int* bin_count;  // [bands]
  const float* weights;  // each band's weights in turn
};

struct MelKernels {
  // Writes levels[count][bands] and powers[count], in dB. `centre` is the first frame's centre.
  void (*analyse)(const MelTables& tables, const float* centre, int count, float* levels,
                  float* powers);
};

FEMCORE_DECLARE_KERNELS(MelKernels, mel_kernels)

}  // namespace femcore
