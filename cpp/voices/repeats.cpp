#include "voices/repeats.hpp"

#include <algorithm>

namespace femcore::voices {

Mask repeated_pieces(const Pieces& pieces) {
  using std::size_t;
  // A lighter piece is too vague to match. The squared distance is per dimension and times the
  // weight: other words seldom come within twice this.
  constexpr float kLeastWeight = 0.12f, kMostDistance = 0.15f;
  // About five minutes of phrases. With more new speech than that, chance plays little part.
  constexpr size_t kMostRemembered = 256;

  // Pieces are cut afresh after a pause, so only there are those of a repeat cut alike.
  std::vector<size_t> openings;
  for (size_t t = 0; t < pieces.size(); ++t) {
    if (pieces.pauses[t] >= kPhrasePause && pieces.weights[t] >= kLeastWeight)
      openings.push_back(t);
  }
  std::vector<Vector> heard;
  Mask matched(openings.size() + 2);  // with a spare at each end
  for (size_t i = 0; i < openings.size(); ++i) {
    const Vector& place = pieces.places[openings[i]];
    const float most = kMostDistance * kVoiceDimensions / pieces.weights[openings[i]];
    matched[i + 1] = std::any_of(heard.begin(), heard.end(), [&](const Vector& earlier) {
      return squared_distance(place, earlier) < most;
    });
    if (!matched[i + 1] && heard.size() < kMostRemembered) heard.push_back(place);
  }
  Mask repeated(pieces.size());
  for (size_t i = 0; i < openings.size(); ++i) {
    const size_t end = i + 1 < openings.size() ? openings[i + 1] : pieces.size();
    std::fill_n(&repeated[openings[i]], end - openings[i],
                matched[i + 1] || (matched[i] && matched[i + 2]));
  }
  return repeated;
}

}  // namespace femcore::voices
