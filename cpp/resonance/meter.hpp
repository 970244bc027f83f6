// How far a voice's resonances lie above the midpoint of a typical woman's and a typical man's.
// A shift is the natural logarithm of the factor on the frequencies.
#pragma once

#include <algorithm>
#include <cmath>

#include "dsp/envelope.hpp"
#include "dsp/syllables.hpp"
#include "resonance/network.hpp"

namespace femcore {

inline double as_percent(double shift) { return 100 * std::expm1(shift); }

// Of some frames. The shift is the mean of theirs, each weighted by how sure the network is.
struct Resonance {
  SyllableSums<1> sums;

  // No vocal tract is further out, and a damaged network must not overflow a percentage.
  double shift() const { return std::clamp(sums.mean(0), -1.0, 1.0); }
  Unevenness unevenness() const { return sums.unevenness({1}); }
};

struct ResonanceMeter {
  Envelope envelope;
  ResonanceNetwork network;
  Variation variation;
};

}  // namespace femcore
