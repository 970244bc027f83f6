#include "scorer/sides.hpp"

#include <cmath>
#include <stdexcept>
#include <utility>

namespace femcore {
namespace {

// The frames in which `own` only hears what is louder in `other`. It is given `advantage_db`.
Mask bleed(const Frames& own, const Frames& other, float advantage_db) {
  constexpr float kSamePitchOctaves = 0.07f, kDrownedDb = 10;
  Mask marked(own.size());
  for (std::size_t t = 0; t < own.size(); ++t) {
    if (!(own.f0[t] > 0)) continue;
    const float lead = own.power[t] - other.power[t];
    // The faint copy of a voice may be tracked an octave off.
    const float octaves = std::log2(own.f0[t] / other.f0[t]);
    const bool same_pitch = std::abs(octaves - std::round(octaves)) < kSamePitchOctaves;
    marked[t] = other.f0[t] > 0 ? same_pitch && lead + advantage_db < 0 : lead < -kDrownedDb;
  }
  return marked;
}

}  // namespace

std::array<std::vector<Frames>, 2> SidePassages::push(Frames left, Frames right, bool last) {
  if (left.size() != right.size()) throw std::invalid_argument("the sides must be equally long");
  // A voice in the middle goes to the left, where chance would share its frames between the two.
  constexpr float kLeftAdvantageDb = 2;
  const Mask in_left = bleed(left, right, kLeftAdvantageDb);
  right.remove_pitch(bleed(right, left, -kLeftAdvantageDb));
  left.remove_pitch(in_left);
  for (Frames* side : {&left, &right}) {
    for (std::int64_t& index : side->index) index += first_frame_;
  }
  return {cutters_[0].push(std::move(left), last), cutters_[1].push(std::move(right), last)};
}

}  // namespace femcore
