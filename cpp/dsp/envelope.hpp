// The envelopes of voiced frames: see python/femcore/features/envelope.py.
#pragma once

#include <cstddef>
#include <vector>

#include "dsp/envelope_kernels.hpp"
#include "dsp/speech.hpp"

namespace femcore {

struct EnvelopeOptions {
  int first_band;    // the mel band that becomes band 0
  float hz_per_row;  // row round(F0 / hz_per_row) of the smoothing table serves a frame
  float floor_db;    // how far below its typical level a band may fall
  // A frame's weight falls from 1 to nearly 0 between these depths below the passage's level.
  float full_weight_db, no_weight_db;
};

// A row for each voiced frame.
struct Envelopes {
  UnsetVector<std::ptrdiff_t> used;  // the frames' places
  AlignedUnsetVector<float> features;
  UnsetVector<float> weights, f0;
};

class Envelope {
 public:
  // smoothing[rows][kSmoothingTaps][kEnvelopeBands] and basis[kEnvelopeBands][dimensions].
  Envelope(const float* smoothing, int rows, const float* basis, int dimensions,
           EnvelopeOptions options);

  int dimensions() const { return dimensions_; }

  // Of the voiced frames.
  Envelopes analyse(const Speech& speech) const;

 private:
  void smooth(const Frames& frames, Envelopes& found) const;

  AlignedVector<float> smoothing_, basis_;
  std::vector<int> reaches_;  // of each row's taps that are not zero
  int rows_, dimensions_;
  EnvelopeOptions options_;
};

}  // namespace femcore
