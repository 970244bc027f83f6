#include "voices/points.hpp"

#include <algorithm>
#include <cmath>

namespace femcore::voices {
namespace {

void average_point(const Frames& frames, Point point, float* values) {
  float sums[kBands] = {}, hz = 0, periodic = 0;
  for (std::size_t t = point.first; t < point.first + point.count; ++t) {
    const float* levels = &frames.levels[t * kBands];
    for (int band = 0; band < kBands; ++band) sums[band] += levels[band];
    hz += frames.f0[t];
    periodic += frames.periodicity[t];
  }
  const float share = 1.0f / point.count;
  for (int band = 0; band < kBands; ++band) values[band] = sums[band] * share;
  values[kBands] = std::log(hz * share);
  values[kBands + 1] = periodic * share;
}

}  // namespace

std::vector<Point> cut_points(const Speech& speech) {
  constexpr std::size_t kMostFrames = 4;
  std::vector<Point> points;
  points.reserve(speech.frames.size() / kMostFrames);
  for_each_run(speech.voiced, [&](std::size_t first, std::size_t end) {
    for (; first + 1 < end; first += kMostFrames) {
      points.push_back({first, std::min(kMostFrames, end - first)});
    }
  });
  return points;
}

UnsetVector<float> describe_points(const Frames& frames, const std::vector<Point>& points) {
  // Neighbours are at most this many points, and this many frames, away.
  constexpr std::size_t kMostPoints = 5;
  constexpr std::int64_t kMostFrames = 50;
  constexpr int kCompared = kBandPairs + 1;
  const std::size_t count = points.size();
  UnsetVector<float> values(count * kPointSize), compared(count * kCompared);
  for (std::size_t i = 0; i < count; ++i) {
    float *point = &values[i * kPointSize], *own = &compared[i * kCompared];
    average_point(frames, points[i], point);
    for (int pair = 0; pair < kBandPairs; ++pair)
      own[pair] = (point[2 * pair] + point[2 * pair + 1]) / 2;
    own[kBandPairs] = point[kBands];
  }
  const auto near = [&](std::size_t a, std::size_t b) {
    return b - a <= kMostPoints &&
           frames.index[points[b].first] - frames.index[points[a].first] <= kMostFrames;
  };
  for (std::size_t i = 0, first = 0, end = 0; i < count; ++i) {
    while (!near(first, i)) ++first;
    while (end < count && near(i, end)) ++end;
    float sums[kCompared] = {};
    for (std::size_t other = first; other < end; ++other) {
      for (int k = 0; k < kCompared; ++k) sums[k] += compared[other * kCompared + k];
    }
    const float share = 1.0f / (end - first);
    float* gaps = &values[(i + 1) * kPointSize - kCompared];
    for (int k = 0; k < kCompared; ++k) gaps[k] = compared[i * kCompared + k] - sums[k] * share;
  }
  return values;
}

void level_point(const float* point, float* input) {
  constexpr int kFirst = 4, kCount = 24;  // about 0.35 to 3 kHz
  constexpr float kFloorDb = -35;
  float values[kPointSize], sums[4] = {};  // Four chains, which vectorise.
  std::copy_n(point, kPointSize, values);
  for (int band = 0; band < kCount; band += 4) {
    for (int chain = 0; chain < 4; ++chain) sums[chain] += values[kFirst + band + chain];
  }
  const float middle = (sums[0] + sums[1] + sums[2] + sums[3]) / kCount;
#pragma GCC unroll 1
  for (int band = 0; band < kBands; ++band)
    values[band] = std::max(values[band] - middle, kFloorDb);
  std::copy_n(values, kPointSize, input);
}

}  // namespace femcore::voices
