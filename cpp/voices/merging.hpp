// Whether two clusters of pieces are one voice. clustering.hpp states the model.
#pragma once

#include <cstddef>
#include <vector>

#include "voices/pieces.hpp"

namespace femcore::voices {

// Sums over pieces, so that clusters merge by addition.
struct Cluster {
  Vector places{};  // each times its weight
  float weight = 0;
  float fresh_weight = 0, turns = 0;  // without repeats

  void add(const Vector& place, float own_weight, bool repeated = false);
  void merge(const Cluster& other);
};

struct MergeRule {
  // A cluster's mean place varies about its voice's by `lasting` plus one over its fresh weight.
  // Only the weight of `most_turns` of its usual turns counts: many short turns may be one voice's
  // odd moments.
  float lasting, most_turns;
  // The least log odds of being one voice at which two clusters merge, given how many are left and
  // their mean fresh weight.
  float (*least_odds)(std::size_t clusters, float mean_weight);
  std::size_t fewest;  // Merging stops at this number of clusters.
};

// Merges the likeliest pair for as long as the rule allows. Returns each cluster's new number.
// Numbers go by the first member.
std::vector<int> merge_clusters(std::vector<Cluster>& clusters, const Vector& between,
                                const MergeRule& rule);

}  // namespace femcore::voices
