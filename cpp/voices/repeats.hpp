// Notices speech that was heard before: a looped take, a jingle, a phrase played back.
//
// Two sentences of one person differ a little by chance. Repeated often enough, that difference
// would pass for a lasting one, so a repeat must not count as further evidence.
#pragma once

#include <vector>

#include "voices/labelling.hpp"

namespace femcore::voices {

class Repeats {
 public:
  // Sets `repeated` on the points that echo earlier ones, and remembers the rest.
  void mark(Points& points);

 private:
  bool heard_before(const Vector* phrase, const float* own_squares, float tolerance) const;

  Vectors heard_;               // the mean direction of the syllable that starts at each point
  std::vector<float> squares_;  // of their lengths
};

}  // namespace femcore::voices
