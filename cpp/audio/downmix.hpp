// Mixes channels to mono without letting them cancel.
//
// The mean of two microphones that hear one voice at different times is a comb filter, and that of
// a miswired pair is silence. So the clearest channel, the lead, stands in for each channel that
// is a copy of it, at their joint level. A copy is let in only while it has a sound of its own,
// such as a second speaker. Channels that are no copies are averaged.
#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "audio/resampler.hpp"
#include "audio/survey.hpp"

namespace femcore {

class Downmix {
 public:
  // Writes survey.frames samples, which carry on from the last call's. `clipped` counts each
  // channel's clipped samples. Returns the most clipped of the channels that were used.
  std::size_t mix(const Survey& survey, const std::vector<std::size_t>& clipped, Resampler& out);

 private:
  std::size_t choose_lead(const Survey& survey, const std::vector<std::size_t>& clipped) const;

  std::size_t lead_ = 0;
  double since_second_talker_ = INFINITY;  // seconds
  std::vector<float> weights_;             // of the channels, in the last section
};

}  // namespace femcore
