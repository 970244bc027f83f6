// Finds held vowels and glides: sound whose spectrum changes far more slowly than syllables do.
// Pitch plays almost no part, since a hoarse vowel may have none, and a glide leaves the tracker's
// range.
#pragma once

#include "screening/passage.hpp"

namespace femcore {

// In frames. A syllable of speech may last nearly as long as kUsualSustained.
inline constexpr int kLeastSustained = 20, kUsualSustained = 90;

// The frames of held vowels and glides of `shortest` frames or more, which is at least
// kLeastSustained.
Mask sustained_frames(const Frames& frames, int shortest = kUsualSustained);

}  // namespace femcore
