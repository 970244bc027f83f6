// A voice on each channel of a stereo recording, whose microphone also hears the other.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "dsp/passages.hpp"

namespace femcore {

// Cuts both channels into passages. Each sound keeps its pitch only where it is louder.
class SidePassages {
 public:
  // The channels' own frames count from `first_frame` of the take.
  explicit SidePassages(std::int64_t first_frame) : first_frame_(first_frame) {}
  std::int64_t first_frame() const { return first_frame_; }

  // The passages that are now complete, of the left and of the right.
  std::array<std::vector<Frames>, 2> push(Frames left, Frames right, bool last);

 private:
  std::int64_t first_frame_;
  std::array<PassageCutter, 2> cutters_;
};

}  // namespace femcore
