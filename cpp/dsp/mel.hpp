// Mel-band levels of frames. Python supplies the window and the filterbank.
#pragma once

#include <cstddef>
#include <vector>

#include "dsp/mel_kernels.hpp"
#include "runtime/aligned.hpp"

namespace femcore {

struct MelFrames {
  AlignedUnsetVector<float> levels;  // [frame][band], dB
  UnsetVector<float> powers;         // [frame], dB
};

class MelBank {
 public:
  // window[kWindow] and filterbank[bands][kBins].
  MelBank(const float* window, const float* filterbank, int bands);
  int bands() const { return bands_; }

  // Appends a batch of a SampleQueue's frames.
  void analyse(const float* centre, std::size_t frames, MelFrames& out) const;

 private:
  AlignedVector<float> window_;
  int bands_;
  std::vector<BinRun> runs_;
  std::vector<SharedWeights> weights_;
};

}  // namespace femcore
