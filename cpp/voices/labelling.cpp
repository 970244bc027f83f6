#include "voices/labelling.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <type_traits>

#include "simd/range_kernels.hpp"
#include "voices/points.hpp"

namespace femcore::voices {
namespace {

using std::size_t;

constexpr size_t kLag = 4;  // points: about a syllable

float limited(float weight, float least) {
  const float raised = weight > least ? weight : least;
  return raised < 1 ? raised : 1;
}

// A held vowel or a hum repeats one sound, which says no more of the speaker than a syllable does.
// So a point's weight is how much the spectrum changes on both sides of it.
void weigh_by_change(const float* points, std::vector<float>& weights) {
  constexpr int kZones = 8, kFirstBand = 2, kZoneBands = 4;
  constexpr float kStillDb = 1, kLivelyDb = 2.5f, kLeast = 0.05f;
  std::vector<std::array<float, kZones>> zones(weights.size());
  for (size_t t = 0; t < weights.size(); ++t) {
    const float* level = points + t * kPointSize + kFirstBand;
    for (int zone = 0; zone < kZones; ++zone, level += kZoneBands) {
      zones[t][zone] = (level[0] + level[1] + level[2] + level[3]) / kZoneBands;
    }
  }
  for (size_t t = kLag; t < weights.size(); ++t) {
    float sum = 0, squares = 0;
    for (int zone = 0; zone < kZones; ++zone) {
      const float change = zones[t][zone] - zones[t - kLag][zone];
      sum += change;
      squares += change * change;
    }
    weights[t] = squares / kZones - sum * sum / (kZones * kZones);
  }
  for (size_t t = kLag; t < weights.size(); ++t) {
    const float change = std::sqrt(std::abs(weights[t]));
    weights[t] = limited((change - kStillDb) / (kLivelyDb - kStillDb), kLeast);
    weights[t - kLag] = weights[t] < weights[t - kLag] ? weights[t] : weights[t - kLag];
  }
}

// What is faint may be an echo, a hum or a radio in the pauses.
void weigh_by_level(const float* points, std::vector<float>& weights) {
  constexpr int kPeakBands = 16;  // up to 1.2 kHz
  constexpr float kFullDb = 16, kNoneDb = 26, kLeast = 0.05f;
  if (weights.empty()) return;
  std::vector<float> peaks(weights.size());
  for (size_t t = 0; t < peaks.size(); ++t) {
    float peak = points[t * kPointSize];
    for (int band = 1; band < kPeakBands; ++band)
      peak = std::max(peak, points[t * kPointSize + band]);
    peaks[t] = peak;
  }
  const float loud = range_kernels().ranked(peaks.data(), peaks.size(), peaks.size() * 9 / 10);
  for (size_t t = 0; t < peaks.size(); ++t) {
    weights[t] *= limited((peaks[t] - loud + kNoneDb) / (kNoneDb - kFullDb), kLeast);
  }
}

float scatter(const Vectors& directions) {
  if (directions.size() <= kLag) return 0;
  const auto alike = dots(directions.data(), directions.size() - kLag, &directions[kLag], 1);
  return 1 - std::reduce(alike.begin(), alike.end()) / alike.size();
}

// Viterbi's algorithm, on squared distances from the means. Two voices are by far the commonest
// case, and with a constant `voices` their totals stay in registers.
template <class Count>
std::vector<std::uint8_t> best_path(const Points& points, const std::vector<Vector>& means,
                                    Count voices) {
  const size_t count = points.size();
  std::vector<float> fits(count * voices);
  for (size_t k = 0; k < voices; ++k) {
    const UnsetVector<float> along = dots(points.directions, means[k]);
    const float offset = dot(means[k], means[k]) / 2;
    for (size_t t = 0; t < count; ++t)
      fits[k * count + t] = points.weights[t] * (along[t] - offset);
  }
  std::vector<std::uint8_t> leaders(count);
  std::vector<std::uint32_t> changes(
      count);  // a bit for each voice that takes over from the leader
  float totals[kMostVoices] = {}, top = 0;
  size_t leader = 0;
  for (size_t t = 0; t < count; ++t) {
    const float changed = top - points.change_costs[t];
    std::uint32_t changing = 0;
    for (size_t k = 0; k < voices; ++k) {
      changing |= static_cast<std::uint32_t>(totals[k] < changed) << k;
      totals[k] = (totals[k] > changed ? totals[k] : changed) + fits[k * count + t];
    }
    changes[t] = changing;
    leaders[t] = static_cast<std::uint8_t>(leader);
    top = totals[leader = 0];
    for (size_t k = 1; k < voices; ++k) {
      leader += (k - leader) * (totals[k] > top);
      top = totals[k] > top ? totals[k] : top;
    }
  }
  std::vector<std::uint8_t> path(count);
  for (size_t t = count, k = leader; t-- > 0; k = changes[t] >> k & 1 ? leaders[t] : k) {
    path[t] = static_cast<std::uint8_t>(k);
  }
  return path;
}

std::vector<std::uint8_t> best_path(const Points& points, const std::vector<Vector>& means) {
  if (means.size() == 1) return std::vector<std::uint8_t>(points.size());
  if (means.size() == 2) return best_path(points, means, std::integral_constant<size_t, 2>());
  return best_path(points, means, means.size());
}

// Of the points from `first` to `end`.
Profile profile_of(const Points& points, size_t first, size_t end) {
  Profile run;
  add_rows(run.directions, &points.directions[first], &points.weights[first], end - first);
  float weight = 0, fresh_weight = 0, log_f0 = 0;
  for (size_t t = first; t < end; ++t) {
    weight += points.weights[t];
    fresh_weight += points.repeated[t] ? 0 : points.weights[t];
    log_f0 += points.weights[t] * points.log_f0[t];
  }
  run.weight = weight, run.fresh_weight = fresh_weight, run.log_f0 = log_f0;
  run.turns = first > 0 && !points.repeated[first];
  return run;
}

// The mean of each run of `length` neighbouring pieces.
Vectors windows(const Vectors& pieces, size_t length) {
  Vectors means = means_ahead(pieces, length);
  means.resize(pieces.size() < length ? 0 : pieces.size() - length + 1);
  return means;
}

Vector longest(const Vectors& vectors) {
  const UnsetVector<float> sizes = squares(vectors);
  return vectors[std::max_element(sizes.begin(), sizes.end()) - sizes.begin()];
}

// By power iteration.
Vector principal_axis(const Vectors& vectors) {
  Vector axis = longest(vectors);
  for (int step = 0; step < 6; ++step) {
    direction_kernels().normalise(axis.data(), 1);
    const UnsetVector<float> along = dots(vectors, axis);
    axis = {};
    add_rows(axis, vectors.data(), along.data(), vectors.size());
  }
  return axis;
}

}  // namespace

Points describe(const Network& network, const float* points, const std::ptrdiff_t* frames,
                size_t count) {
  Points described{network.directions(points, count), std::vector<float>(count),
                   std::vector<float>(count, 1),      std::vector<float>(count),
                   std::vector<std::uint8_t>(count),  0};
  described.scatter = scatter(described.directions);
  for (size_t t = 0; t < count; ++t) described.log_f0[t] = points[t * kPointSize + kBands];
  for (size_t t = 1; t < count; ++t) {
    // People take over in pauses, and hardly ever within a voiced sound.
    constexpr float kCosts[] = {1.9f, 1.3f, 0.8f};
    const std::ptrdiff_t step = frames[t] - frames[t - 1];
    described.change_costs[t] = described.scatter * kCosts[(step > 4) + (step > 20)];
  }
  weigh_by_change(points, described.weights);
  weigh_by_level(points, described.weights);
  return described;
}

Labelling fit_labels(const Points& points, const std::vector<Profile>& earlier,
                     std::vector<Vector> means) {
  Labelling fitted;
  for (int round = 0; round < 5; ++round) {
    std::vector<std::uint8_t> labels = best_path(points, means);
    if (labels == fitted.labels) break;
    fitted = {std::move(labels), std::vector<Profile>(means.size())};
    for (size_t first = 0, end = 0; first < points.size(); first = end) {
      while (end < points.size() && fitted.labels[end] == fitted.labels[first]) ++end;
      fitted.voices[fitted.labels[first]].merge(profile_of(points, first, end));
    }
    // A voice that was heard before is taken to go on with its turn.
    const size_t opener = fitted.labels[0];
    fitted.voices[opener].turns += opener >= earlier.size() || earlier[opener].turns == 0;
    for (size_t k = 0; k < means.size(); ++k) {
      if (k < earlier.size()) fitted.voices[k].merge(earlier[k]);
      if (fitted.voices[k].weight > 0) means[k] = fitted.voices[k].mean();
    }
  }
  return fitted;
}

std::vector<Vector> seeds(const Points& points, const Labelling& labelling, size_t voice) {
  constexpr size_t kPiece = 6, kPhrase = 4, kTurn = 8;  // in points, and then in pieces
  const Vector centre = labelling.voices[voice].mean();
  Vectors pieces;  // their mean offsets from the centre
  pieces.reserve(points.size() / kPiece + 1);
  for (size_t t = 0, own = 0; t < points.size(); ++t) {
    if (labelling.labels[t] != voice) continue;
    if (own++ % kPiece == 0) pieces.emplace_back();
    const float share = points.weights[t] * (1.0f / kPiece);
    Vector piece = pieces.back();
    for (int d = 0; d < kDimensions; ++d) piece[d] += share * (points.directions[t][d] - centre[d]);
    pieces.back() = piece;
  }
  const Vectors phrases = windows(pieces, kPhrase);
  if (phrases.empty()) return {};

  // Someone who says much shows as the main axis of the phrases: start on its further side.
  const UnsetVector<float> along = dots(phrases, principal_axis(phrases));
  Profile sides[2];
  for (size_t i = 0; i < phrases.size(); ++i) sides[along[i] > 0].merge({phrases[i], 1});
  std::vector<Vector> found{longest({sides[0].mean(), sides[1].mean()})};
  // Someone who says little shows as the strangest turn.
  if (pieces.size() > 4 * kTurn) found.push_back(longest(windows(pieces, kTurn)));
  for (Vector& seed : found) add_scaled(seed, centre, 1);
  return found;
}

}  // namespace femcore::voices
