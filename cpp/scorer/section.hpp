// Holds a take's screened passages until their voices can be found, all at once.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "scorer/voice.hpp"

namespace femcore {

class Section {
 public:
  // The mix is divided among voices only before `end_frame`, where the sides take over.
  void add(const Model& model, Frames frames, voices::Side side, std::int64_t end_frame);
  std::size_t frames() const { return frames_; }

  struct Found {
    std::vector<Voice> voices;  // each with enough for a score
    Voice rest;                 // what was left out of them, or too little to be one
  };

  // Leaves the section empty, for the rest of the take. With `mix_covers_all`, a lone voice gets
  // the mix's passages just as they are, so that it scores as if no others had been looked for.
  Found divide(const Model& model, std::size_t expected, bool mix_covers_all, bool keep_passages);

 private:
  struct Held {
    Sifted sifted;
    voices::PassagePieces pieces;
    std::size_t end_row;  // of the rows that are divided
  };

  // Some rows of a held passage.
  struct Turn {
    const Held* passage;
    std::size_t first, end;
  };

  // For each voice and side.
  using Turns = std::vector<std::array<std::vector<Turn>, 3>>;
  Turns cut_turns(const std::vector<int>& labels, std::size_t voices) const;

  // By side.
  std::array<std::vector<Held>, 3> held_;
  std::array<std::int64_t, 3> last_voiced_{-1, -1, -1};
  std::size_t frames_ = 0;
};

}  // namespace femcore
