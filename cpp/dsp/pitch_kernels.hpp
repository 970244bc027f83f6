// From a group of frames' candidates to the pitch tracker's search: see voicing.hpp and pitch.hpp.
#pragma once

#include <cstdint>

#include "dsp/candidate_kernels.hpp"

namespace femcore {

inline constexpr int kStates = kCandidates + 1, kUnvoiced = kCandidates;

inline constexpr int kCues = 17;
using GroupCues = float[kCues][kGroupFrames];

// Of the band's level in dB, in a group or in the seconds around it.
struct Extremes {
  float peak;   // of the most prominent periodic frame
  float floor;  // the lowest
  float low;    // low_level of that prominent frame
};

// Of the cheapest paths that end in each state of one frame.
struct PathEnds {
  float octave[kStates];  // 0 for the unvoiced state
  float cost[kStates];    // with the state before in its lowest bits
};

struct PitchKernels {
  Extremes (*extremes)(const CandidateGroup& group);
  void (*describe)(const CandidateGroup& before, const CandidateGroup& group,
                   const CandidateGroup& after, Extremes around, GroupCues& cues);
  // From the paths that end `before`, to ends[kGroupFrames]. The cues (see voicing.hpp) say how
  // likely each frame is to be voiced.
  void (*extend)(const PathEnds& before, const CandidateGroup& group, const GroupCues& cues,
                 PathEnds* ends);
  // From octaves, in place and in whole vectors. The unvoiced state's becomes NaN.
  void (*to_hertz)(float* values, int count);
};

FEMCORE_DECLARE_KERNELS(PitchKernels, pitch_kernels)

}  // namespace femcore
