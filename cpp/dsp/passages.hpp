// Cuts frames into passages of about a minute of speech, the unit of every normalisation.
#pragma once

#include <vector>

#include "dsp/frames.hpp"

namespace femcore {

// The passages do not depend on how many frames are pushed at a time.
class PassageCutter {
 public:
  // The passages that are now complete. With `last` there is at least one, which may be empty.
  std::vector<Frames> push(Frames frames, bool last);

 private:
  void drop_long_pauses(bool open_ended);

  Frames held_;
  std::size_t pitched_ = 0, unpruned_ = 0;
};

}  // namespace femcore
