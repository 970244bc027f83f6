// From the 16 kHz samples of one take to the evidence of each of its voices.
//
//   samples -> frames -> passages -> screening -> voices -> each voice's passages -> evidence
//
// No result depends on the size of the blocks that are pushed.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "dsp/frame_stream.hpp"
#include "scorer/section.hpp"
#include "scorer/sides.hpp"

namespace femcore {

// From `first_frame` until the next, the frames are this voice's, or nobody's if it is negative.
struct GivenTurn {
  std::int64_t first_frame;
  int voice;
};

struct ScorerOptions {
  std::size_t voices = 0;        // their number, or 0 to find it out
  std::vector<GivenTurn> turns;  // in order, if it is known who speaks when
  bool keep_passages = false;
  // Longer takes are divided a section at a time, and their voices linked. An hour takes 65 MB.
  std::size_t section_frames = 3600 * kFrameRate;
};

class Scorer {
 public:
  Scorer(Model model, ScorerOptions options);

  // `channels` is the mix, which from some block on may be followed by its left and right side.
  void push(std::vector<Samples> channels, bool last);

  // The same, with the frames that another front end has made of `samples` more samples.
  void push_frames(std::vector<Frames> channels, std::size_t samples, bool last);

  // With `keep_passages`: those that are ready, which are numbered from 0 in this order.
  std::vector<std::shared_ptr<Passage>> take_passages();

  // After the last push. Given turns keep their numbers. Otherwise there is at least one voice, and
  // the most spoken comes first.
  std::vector<Voice>& voices() { return voices_; }

 private:
  bool finds_voices() const { return options_.turns.empty() && options_.voices != 1; }
  void begin_block(std::size_t channels, std::size_t samples);
  void add_mix(Frames frames, bool last);
  void add_sides(Frames left, Frames right, bool last);
  void add_given(const Frames& frames, bool last);
  void end_block(bool last);
  void divide_section(bool last);
  void rank_voices();

  Model model_;
  ScorerOptions options_;
  std::vector<std::unique_ptr<FrameStream>> streams_;  // for each channel
  std::vector<PassageCutter> cutters_;                 // for each given voice, or one for the mix
  std::optional<SidePassages> sides_;
  Section section_;
  std::vector<Voice> voices_;
  Voice rest_;  // what belongs to none of the voices that were found
  std::int64_t samples_ = 0;
  std::size_t sections_ = 0, passages_taken_ = 0;
  bool ended_ = false;
};

}  // namespace femcore
