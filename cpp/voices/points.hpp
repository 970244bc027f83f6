// The voice of a passage in steps of 40 ms, which is what the voice network reads.
#pragma once

#include <cstddef>
#include <vector>

#include "dsp/speech.hpp"

namespace femcore::voices {

// A point has the means of its frames' levels, log F0 and periodicity. Then follows how far it lies
// from its neighbours, which no microphone changes: in each pair of bands up to 4 kHz, and in log
// F0.
inline constexpr int kBandPairs = 16, kPointSize = kBands + 2 + kBandPairs + 1;

// A few rows of a passage.
struct Point {
  std::size_t first, count;
};

// Cuts each run of voiced frames into fours. A last frame on its own is dropped.
std::vector<Point> cut_points(const Speech& speech);

// [point][kPointSize]
UnsetVector<float> describe_points(const Frames& frames, const std::vector<Point>& points);

// What the network reads. The levels are taken against those of the middle bands, so that gain
// plays no part, and have a floor, so that an empty band is not far from a faint one.
void level_point(const float* point, float* input);

}  // namespace femcore::voices
