// Pitch tracking: the cheapest path through each frame's candidates and an unvoiced state, by the
// Viterbi algorithm with a fixed lag, so that memory does not grow with the recording.
#pragma once

#include <cstddef>

#include "dsp/voicing.hpp"

namespace femcore {

struct PitchFrames {
  UnsetVector<float> f0;           // Hz; NaN where unvoiced
  UnsetVector<float> periodicity;  // height of the frame's best peak, from 0 to about 1
};

class PitchTracker {
 public:
  // Returns the frames that are now decided, or with `last` all that remain.
  PitchFrames push(Samples samples, bool last, const CueStream::Share& share = {});

 private:
  static constexpr std::size_t kMostHeld = 256;

  void advance(const CandidateGroup& group, int count, const GroupCues& cues);
  void decide(std::size_t count, PitchFrames& out);

  CueStream cues_;
  // Of the frames that are not yet decided.
  PathEnds ends_[kMostHeld];
  float periodicity_[kMostHeld];
  std::size_t held_ = 0;
};

}  // namespace femcore
