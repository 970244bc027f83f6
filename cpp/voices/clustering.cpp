#include "voices/clustering.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "voices/repeats.hpp"

namespace femcore::voices {
namespace {

using std::size_t;

// The constants here were set on programmes and single speakers that the network never heard. A
// second of voiced speech has a weight of about 1.

constexpr float kUnlimited = std::numeric_limits<float>::max();
// A cluster with less weight is never a voice of its own.
constexpr float kLeastWeight = 0.7f;

// The prior on the number of voices. A second voice needs far more evidence than a tenth does. And
// the more speech each has, the more ways there are to divide it by chance. A short take gets no
// discount for that, because its few sentences may differ as much as voices do.
float least_odds_of_one_voice(size_t clusters, float mean_weight) {
  constexpr float kAmongMany = 9.5f, kForTheSecond = 27, kForLength = 15;
  constexpr float kUsualWeight = 10, kMostWeight = 45, kShortTakeWeight = 25;
  const float weight = std::clamp(mean_weight, kShortTakeWeight / clusters, kMostWeight);
  return kAmongMany - kForTheSecond / (clusters - 1) -
         kForLength * std::log1p(weight / kUsualWeight);
}

std::vector<Cluster> sum_clusters(const Pieces& pieces, const Mask& repeated,
                                  const std::vector<int>& labels, size_t count) {
  std::vector<Cluster> clusters(count);
  for (size_t t = 0; t < pieces.size(); ++t) {
    clusters[labels[t]].add(pieces.places[t], pieces.weights[t], repeated[t]);
    clusters[labels[t]].turns += !repeated[t] && (t == 0 || labels[t] != labels[t - 1]);
  }
  return clusters;
}

// Too many clusters, from merging seconds of speech: first among neighbours, and then all.
std::vector<Cluster> first_guess(const Pieces& pieces, const Vector& between, size_t expected) {
  constexpr float kSeedWeight = 1.25f, kPauseSeconds = 0.3f;
  constexpr size_t kNeighbours = 64;
  const MergeRule rule{0, kUnlimited, [](size_t, float) { return 5.0f; },
                       2 * std::min(expected, pieces.size())};
  std::vector<Cluster> clusters, seeds(1);
  for (size_t t = 0; t < pieces.size(); ++t) {
    seeds.back().add(pieces.places[t], pieces.weights[t]);
    const bool last = t + 1 == pieces.size();
    const bool at_pause = !last && pieces.pauses[t + 1] > kPauseSeconds;
    if (!last && seeds.back().weight < (at_pause ? kSeedWeight / 2 : kSeedWeight)) continue;
    if (last || seeds.size() == kNeighbours) {
      merge_clusters(seeds, between, rule);
      clusters.insert(clusters.end(), seeds.begin(), seeds.end());
      seeds.clear();
    }
    seeds.emplace_back();
  }
  merge_clusters(clusters, between, rule);
  return clusters;
}

std::vector<float> restart_chances(const Pieces& pieces) {
  constexpr float kInSpeech = 0.01f, kPerSecond = 1.5f, kMost = 0.6f;
  std::vector<float> chances(pieces.size());
  for (size_t t = 0; t < pieces.size(); ++t) {
    const float pause = pieces.pauses[t];
    chances[t] = t == 0 || std::isinf(pause) ? 1 : std::min(kInSpeech + kPerSecond * pause, kMost);
  }
  return chances;
}

// Each piece's likeliest voice, after variational Bayes from these clusters.
std::vector<int> relabel(const Pieces& pieces, const std::vector<float>& restarts,
                         const std::vector<Cluster>& clusters, const Vector& between) {
  constexpr float kLikelihoodScale = 0.3f;
  constexpr int kMostPasses = 5;
  const size_t count = clusters.size(), width = round_up(count, kMaxLanes);
  AlignedVector<float> sums(kVoiceDimensions * width), centres(sums.size());
  AlignedVector<float> weights(width), draws(width), shares(width), offsets(width, -1e30f);
  for (size_t k = 0; k < count; ++k) {
    for (int d = 0; d < kVoiceDimensions; ++d) sums[d * width + k] = clusters[k].places[d];
    weights[k] = clusters[k].weight;
    draws[k] = 1;
  }
  AlignedUnsetVector<float> posteriors(pieces.size() * width);
  AlignedUnsetVector<float> scratch(posteriors.size() + width + pieces.size());
  for (int pass = 0; pass < kMostPasses; ++pass) {
    const float all_draws = std::accumulate(draws.begin(), draws.begin() + count, 0.0f);
    for (size_t k = 0; k < count; ++k)
      shares[k] = std::max(draws[k] / all_draws, 1e-6f), offsets[k] = 0;
    for (int d = 0; d < kVoiceDimensions; ++d) {
      for (size_t k = 0; k < count; ++k) {
        const float variance = between[d] / (1 + weights[k] * between[d]);
        const float mean = variance * sums[d * width + k];
        centres[d * width + k] = kLikelihoodScale * mean;
        offsets[k] -= kLikelihoodScale * (mean * mean + variance) / 2;
      }
    }
    const AlignedVector<float> before = weights;
    hmm_kernels().forward_backward(
        {pieces.size(), pieces.places[0].data(), pieces.weights.data(), restarts.data(),
         static_cast<int>(count), static_cast<int>(width), centres.data(), offsets.data(),
         shares.data()},
        {posteriors.data(), scratch.data(), sums.data(), weights.data(), draws.data()});
    const auto settled = [](float a, float b) { return std::abs(a - b) < 0.02f + 0.002f * a; };
    if (std::equal(before.begin(), before.begin() + count, weights.begin(), settled)) break;
  }
  std::vector<int> labels(pieces.size());
  for (size_t t = 0; t < pieces.size(); ++t) {
    const float* row = &posteriors[t * width];
    labels[t] = static_cast<int>(std::max_element(row, row + count) - row);
  }
  return labels;
}

}  // namespace

std::vector<int> link_voices(std::vector<Cluster>& clusters, const Vector& between,
                             size_t expected) {
  constexpr float kLasting = 0.07f, kMostTurns = 5.5f;
  if (expected == 0)
    return merge_clusters(clusters, between, {kLasting, kMostTurns, least_odds_of_one_voice, 1});
  // With their number known, weight counts in full, so that a scrap does not take a voice's place.
  return merge_clusters(clusters, between,
                        {0, kUnlimited, [](size_t, float) { return -kUnlimited; }, expected});
}

Clustering find_voices(const Pieces& pieces, const Vector& between, size_t expected) {
  const std::vector<float> restarts = restart_chances(pieces);
  const Mask repeated = repeated_pieces(pieces);
  std::vector<Cluster> clusters = first_guess(pieces, between, expected);
  while (clusters.size() > 1) {
    const size_t count = clusters.size();
    Clustering found{{}, relabel(pieces, restarts, clusters, between)};
    clusters = found.voices = sum_clusters(pieces, repeated, found.labels, count);
    const auto is_scrap = [=](const Cluster& one) { return one.fresh_weight < kLeastWeight; };
    clusters.erase(std::remove_if(clusters.begin(), clusters.end(), is_scrap), clusters.end());
    link_voices(clusters, between, expected);
    if (clusters.size() == count) return found;
  }
  std::vector<int> labels(pieces.size());
  return {sum_clusters(pieces, repeated, labels, 1), labels};
}

}  // namespace femcore::voices
