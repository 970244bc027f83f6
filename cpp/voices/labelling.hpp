// Shares a passage's points among voices: k-means in which a change of voice has a cost.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "voices/network.hpp"
#include "voices/profile.hpp"

namespace femcore::voices {

inline constexpr int kMostVoices = 26;

struct Points {
  Vectors directions;
  std::vector<float> log_f0, weights;
  std::vector<float> change_costs;  // of another voice here than at the point before
  std::vector<std::uint8_t> repeated;
  // Half the squared distance between directions a syllable apart, which needs no labels.
  float scatter;

  std::size_t size() const { return directions.size(); }
};

// `frames` gives each point's first frame in the take.
Points describe(const Network& network, const float* points, const std::ptrdiff_t* frames,
                std::size_t count);

struct Labelling {
  std::vector<std::uint8_t> labels;  // [point]
  std::vector<Profile> voices;       // with what earlier passages gave them
};

// Labels the points, from the voices' `means`. The first voices go on from the `earlier` profiles.
Labelling fit_labels(const Points& points, const std::vector<Profile>& earlier,
                     std::vector<Vector> means);

// Means at which to try a further voice, hidden among the points of `voice`.
std::vector<Vector> seeds(const Points& points, const Labelling& labelling, std::size_t voice);

}  // namespace femcore::voices
