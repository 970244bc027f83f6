// Follows the voices of one recording from passage to passage, in memory that does not grow.
#pragma once

#include <cstddef>
#include <vector>

#include "voices/labelling.hpp"
#include "voices/repeats.hpp"

namespace femcore::voices {

// A track is the speech that seemed one voice's at the time. Several may prove to be one.
class Tracker {
 public:
  // `expected` is the number of voices, or 0 if that is not known.
  Tracker(const Network& network, int expected) : network_(network), expected_(expected) {}

  // Each point's track. Tracks count from 0, and each keeps to one `channel`: 0 for the mix, 1 and
  // 2 for the sides of a recording with a person on each.
  std::vector<int> label(Points points, int channel);

  // The tracks of each voice, given the resonance of each track.
  std::vector<std::vector<int>> voices(const std::vector<float>& resonances) const;

  std::size_t track_count() const { return tracks_.size(); }
  const Network& network() const { return network_; }

 private:
  struct Track {
    Profile profile;
    int channel;
  };

  // Gives `labelling` one more voice, if one is there.
  bool add_voice(const Points& points, const std::vector<Profile>& earlier,
                 Labelling& labelling) const;

  const Network& network_;
  int expected_;
  std::vector<Track> tracks_;
  std::array<Repeats, 3> repeats_;  // by channel
};

}  // namespace femcore::voices
