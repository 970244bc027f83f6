#include "voices/merging.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

namespace femcore::voices {
namespace {

using std::size_t;

// What a cluster says of its voice's place, in a form that adds over independent clusters.
struct Observation {
  Vector pull;  // the mean place times the precision
  float precision;
  float evidence;  // see `log_evidence`
};

// The log-likelihood of two observations of one voice, whose place is integrated out. It leaves out
// the terms that are the same whichever voices they are of.
float log_evidence(const Observation& a, const Observation& b, const Vector& between) {
  const float precision = a.precision + b.precision;
  // In eight chains, which vectorise.
  float squares[8] = {}, widenings[8] = {1, 1, 1, 1, 1, 1, 1, 1};
  for (int first = 0; first < kVoiceDimensions; first += 8) {
    for (int lane = 0, d = first; lane < 8; ++lane, ++d) {
      const float pull = a.pull[d] + b.pull[d], widening = 1 + precision * between[d];
      squares[lane] += pull * pull * between[d] / widening;
      widenings[lane] *= widening;
    }
  }
  const double widening = std::accumulate(widenings, widenings + 8, 1.0, std::multiplies<double>());
  return (std::accumulate(squares, squares + 8, 0.0f) - static_cast<float>(std::log(widening))) / 2;
}

Observation observe(const Cluster& cluster, const Vector& between, const MergeRule& rule) {
  const float weight = cluster.weight + 1e-9f;
  const float counted = (cluster.fresh_weight + 1e-9f) *
                        std::min(rule.most_turns / std::max(cluster.turns, 1.0f), 1.0f);
  Observation seen{{}, 1 / (rule.lasting + 1 / counted), 0};
  for (int d = 0; d < kVoiceDimensions; ++d)
    seen.pull[d] = cluster.places[d] * (seen.precision / weight);
  seen.evidence = log_evidence(seen, {}, between);
  return seen;
}

}  // namespace

void Cluster::add(const Vector& place, float own_weight, bool repeated) {
  for (int d = 0; d < kVoiceDimensions; ++d) places[d] += own_weight * place[d];
  weight += own_weight;
  if (!repeated) fresh_weight += own_weight;
}

void Cluster::merge(const Cluster& other) {
  for (int d = 0; d < kVoiceDimensions; ++d) places[d] += other.places[d];
  weight += other.weight;
  fresh_weight += other.fresh_weight;
  turns += other.turns;
}

std::vector<int> merge_clusters(std::vector<Cluster>& clusters, const Vector& between,
                                const MergeRule& rule) {
  const size_t count = clusters.size();
  float weight = 0;
  for (const Cluster& cluster : clusters) weight += cluster.fresh_weight;
  std::vector<Observation> seen;
  for (const Cluster& cluster : clusters) seen.push_back(observe(cluster, between, rule));
  const auto odds_of = [&](size_t a, size_t b) {
    return log_evidence(seen[a], seen[b], between) - seen[a].evidence - seen[b].evidence;
  };

  // Each cluster that is left knows its likeliest partner among the earlier ones.
  struct Partner {
    size_t number;
    float odds;
  };
  std::vector<size_t> left(count);
  std::iota(left.begin(), left.end(), 0);
  std::vector<int> numbers(left.begin(), left.end());
  UnsetVector<float> odds(count * count / 2);
  const auto stored = [&](size_t later, size_t earlier) -> float& {
    return odds[later * (later - 1) / 2 + earlier];
  };
  std::vector<Partner> partners(count);
  const auto find_partner = [&](size_t b) {
    partners[b] = {0, -std::numeric_limits<float>::infinity()};
    for (auto a = left.begin(); *a < b; ++a) {
      if (stored(b, *a) > partners[b].odds) partners[b] = {*a, stored(b, *a)};
    }
  };
  for (size_t b = 0; b < count; ++b) {
    for (size_t a = 0; a < b; ++a) stored(b, a) = odds_of(a, b);
    find_partner(b);
  }

  while (left.size() > std::max<size_t>(rule.fewest, 1)) {
    const auto best = std::max_element(left.begin() + 1, left.end(), [&](size_t a, size_t b) {
      return partners[a].odds < partners[b].odds;
    });
    const size_t gone = *best, kept = partners[gone].number;
    if (partners[gone].odds < rule.least_odds(left.size(), weight / left.size())) break;
    left.erase(best);
    numbers[gone] = static_cast<int>(kept);
    clusters[kept].merge(clusters[gone]);
    seen[kept] = observe(clusters[kept], between, rule);
    for (const size_t other : left) {
      if (other != kept)
        stored(std::max(other, kept), std::min(other, kept)) = odds_of(kept, other);
    }
    for (const size_t b : left) {
      if (b == kept || partners[b].number == kept || partners[b].number == gone ||
          (b > kept && stored(b, kept) > partners[b].odds)) {
        find_partner(b);
      }
    }
  }

  int next = 0;
  for (size_t i = 0; i < count; ++i) {
    const bool stays = numbers[i] == static_cast<int>(i);
    if (stays) clusters[next] = clusters[i];
    numbers[i] = stays ? next++ : numbers[numbers[i]];
  }
  clusters.resize(next);
  return numbers;
}

}  // namespace femcore::voices
