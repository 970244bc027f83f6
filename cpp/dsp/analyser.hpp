// The native front end: mel bands and pitch, from one pass over a stream of samples.
#pragma once

#include <cstdint>
#include <memory>

#include "dsp/frames.hpp"
#include "dsp/mel.hpp"
#include "dsp/pitch.hpp"

namespace femcore {

class FrameAnalyser {
 public:
  // The bank has kBands bands.
  explicit FrameAnalyser(std::shared_ptr<const MelBank> bank) : bank_(std::move(bank)) {}

  // Returns the frames that are now decided, or with `last` all that remain.
  Frames push(Samples samples, bool last);

 private:
  std::shared_ptr<const MelBank> bank_;
  PitchTracker pitch_;
  std::int64_t given_ = 0;
  MelFrames waiting_;  // Pitch is decided later than the spectrum.
};

}  // namespace femcore
