#include "voices/repeats.hpp"

#include <algorithm>

namespace femcore::voices {
namespace {

using std::size_t;

constexpr size_t kSyllable = 6, kSyllables = 3, kPhrase = kSyllables * kSyllable;
constexpr size_t kBlock = 24;  // Each block's first three syllables are matched.
// About a minute of speech. With more than that of new speech, chance plays little part anyway.
constexpr size_t kMostHeard = 1000;
constexpr float kTolerance = 0.2f;  // of the directions' scatter

}  // namespace

bool Repeats::heard_before(const Vector* phrase, const float* own_squares, float tolerance) const {
  if (heard_.size() < kPhrase) return false;
  const UnsetVector<float> openings = dots(heard_.data(), heard_.size() - kPhrase + 1, phrase, 0);
  for (size_t start = 0; start < openings.size(); ++start) {
    float left = kSyllables * tolerance - (own_squares[0] + squares_[start] - 2 * openings[start]);
    for (size_t at = kSyllable; left > 0 && at < kPhrase; at += kSyllable) {
      left -= own_squares[at] + squares_[start + at] - 2 * dot(phrase[at], heard_[start + at]);
    }
    if (left > 0) return true;
  }
  return false;
}

void Repeats::mark(Points& points) {
  const Vectors syllables = means_ahead(points.directions, kSyllable);
  const UnsetVector<float> own = squares(syllables);
  heard_.reserve(std::min(heard_.size() + points.size(), kMostHeard + kBlock));
  bool repeated = false;
  for (size_t first = 0; first < points.size(); first += kBlock) {
    const size_t end = std::min(first + kBlock, points.size());
    // A short last block goes with the one before.
    if (end - first >= kPhrase) {
      repeated = heard_before(&syllables[first], &own[first], kTolerance * points.scatter);
    }
    std::fill(points.repeated.begin() + first, points.repeated.begin() + end, repeated);
    if (repeated || heard_.size() >= kMostHeard) continue;
    heard_.insert(heard_.end(), syllables.begin() + first, syllables.begin() + end);
    squares_.insert(squares_.end(), own.begin() + first, own.begin() + end);
  }
}

}  // namespace femcore::voices
