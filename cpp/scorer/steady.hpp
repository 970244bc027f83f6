// The default method: pitch, resonance, timbre from a supervector, and an interval.
//
// The supervector is MAP adaptation in the limit of a large relevance, per frame of speech. That is
// linear in the statistics, so every frame has a timbre value, and a take's is their weighted mean:
// it neither shrinks on a short take nor grows on a repeated one.
#pragma once

#include <array>
#include <memory>
#include <optional>

#include "gmm/statistics.hpp"
#include "scorer/evidence.hpp"

namespace femcore {

// Scores run from minus this, very masculine, to plus this, very feminine.
inline constexpr double kScaleEnd = 3;

// A mean of middle quantiles is steadier than the median where creak or a second register splits
// the distribution.
double central_log_f0(const PitchHistogram& pitch);

// The cues add, and a tanh takes their sum to the scale. The pitch cue levels off, and sooner over
// a masculine timbre: listeners hear a falsetto there.
struct Combination {
  double timbre_weight, pitch_weight, bias;
  double resonance_share;  // of the timbre; the rest is the SVR's
  double lowest, highest;
  double pitch_centre_hz, pitch_width;  // the width is in natural logarithms of F0
  double falsetto_discount;  // the share of the pitch cue beyond what the timbre supports that is
                             // dropped

  double total_weight() const;
  // About -1 for a typical man and +1 for a typical woman, at any pitch.
  double timbre(double from_svr, double shift) const;
  double pitch_cue(double log_f0) const;
  double cue_sum(double timbre, double log_f0) const;
  double on_scale(double cue_sum) const;

  // The score that a voice would get if its other cue were as feminine as this one.
  double timbre_score(double timbre) const;
  double pitch_score(double log_f0) const;
  // The inverse of `timbre_score`.
  double timbre_of(double score) const;
};

// Widely spaced harmonics show less of the envelope. Without this, every high voice would drift to
// a middling timbre.
struct PitchCorrection {
  std::array<double, 4> log_f0, offsets, gains;  // at rising knots

  struct Line {
    double offset, gain;
    double undo(double raw) const { return (raw - offset) / gain; }
  };
  Line at(double log_f0) const;
};

struct SteadyCues {
  double from_svr, shift, log_f0;
};

struct SteadyEstimate {
  double femininity, interval_low, interval_high;
  std::optional<double> pitch_score, timbre_score;
};

struct SteadyMethod {
  Envelope envelope;
  std::shared_ptr<const Mixture> mixture;
  FrameMap frame_map;  // the SVR
  PitchCorrection correction;
  Combination combination;
  Variation variation;
  bool uses_pitch, uses_timbre;

  // The evidence must have a voiced frame.
  SteadyCues cues(const Evidence& take) const;
  // Of the cue sum, in units of the cues' total weight.
  Unevenness unevenness(const Evidence& take, double log_f0) const;
  SteadyEstimate estimate(const Evidence& take) const;
};

}  // namespace femcore
