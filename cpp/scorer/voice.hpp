// What has been gathered of one voice.
#pragma once

#include <memory>
#include <vector>

#include "scorer/passage.hpp"
#include "screening/sifting.hpp"
#include "voices/merging.hpp"

namespace femcore {

// The frames of a passage, screened if the model does that.
Sifted screen(const Model& model, Frames frames);

struct Voice {
  Evidence evidence;
  std::vector<FrameSpan> turns;
  voices::Cluster cluster;
  // For a caller who asked for passages: those not yet handed out, and the numbers of the others.
  std::vector<std::shared_ptr<Passage>> passages;
  std::vector<std::size_t> passage_numbers;

  void add(const Model& model, Sifted sifted, bool keep_passage);
  void merge(Voice other);

  // Puts the turns in order, and joins those that only a short pause divides.
  void join_turns();
};

}  // namespace femcore
