#include "gmm/kmeans.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

namespace femcore {
namespace {

// Seeds are drawn from a sample: more frames than this would cost more than several EM steps.
constexpr std::size_t kLeastSample = 8192, kSamplePerComponent = 128;

// The standard's distributions differ between libraries; its engines do not.
double uniform(std::mt19937_64& engine) { return (engine() >> 11) * 0x1p-53; }

// Frames drawn evenly from the whole set, stored [dimension][frame] so that distances vectorise.
class Sample {
 public:
  Sample(FrameView frames, std::size_t count, std::mt19937_64& engine)
      : count_(count), dimensions_(frames.dimensions), values_(count * frames.dimensions) {
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t first = i * frames.count / count, last = (i + 1) * frames.count / count;
      const float* frame = frames.row(first + engine() % (last - first));
      for (std::size_t d = 0; d < dimensions_; ++d) values_[d * count + i] = frame[d];
    }
  }

  float at(std::size_t i, std::size_t d) const { return values_[d * count_ + i]; }

  std::vector<float> squared_distances(std::size_t from) const {
    std::vector<float> distances(count_);
    for (std::size_t d = 0; d < dimensions_; ++d) {
      const float* column = &values_[d * count_];
      const float origin = column[from];
      for (std::size_t i = 0; i < count_; ++i) {
        distances[i] += (column[i] - origin) * (column[i] - origin);
      }
    }
    return distances;
  }

 private:
  std::size_t count_, dimensions_;
  std::vector<float> values_;
};

}  // namespace

MixtureParameters kmeans_start(FrameView frames, std::size_t components, std::uint64_t seed,
                               const Poll& poll) {
  std::mt19937_64 engine(seed);
  const std::size_t dimensions = frames.dimensions;
  const std::size_t count =
      std::min(frames.count, std::max(kLeastSample, kSamplePerComponent * components));
  const Sample sample(frames, count, engine);

  std::vector<std::size_t> seeds{engine() % count}, owner(count, 0);
  std::vector<float> nearest = sample.squared_distances(seeds[0]);
  std::vector<double> cumulative(count);
  const int trials = 2 + static_cast<int>(std::log(components));
  while (seeds.size() < components) {
    poll();
    double total = 0;
    for (std::size_t i = 0; i < count; ++i) cumulative[i] = total += nearest[i];
    double best_cost = std::numeric_limits<double>::infinity();
    std::size_t best = 0;
    std::vector<float> best_distances;
    for (int trial = 0; trial < trials; ++trial) {
      const std::size_t candidate =
          std::upper_bound(cumulative.begin(), cumulative.end() - 1, uniform(engine) * total) -
          cumulative.begin();
      std::vector<float> distances = sample.squared_distances(candidate);
      double cost = 0;
      for (std::size_t i = 0; i < count; ++i) cost += std::min(nearest[i], distances[i]);
      if (trial == 0 || cost < best_cost) {
        best_cost = cost;
        best = candidate;
        best_distances = std::move(distances);
      }
    }
    for (std::size_t i = 0; i < count; ++i) {
      if (best_distances[i] < nearest[i]) {
        nearest[i] = best_distances[i];
        owner[i] = seeds.size();
      }
    }
    seeds.push_back(best);
  }

  std::vector<double> members(components), sums(components * dimensions), squares(sums);
  for (std::size_t i = 0; i < count; ++i) {
    members[owner[i]] += 1;
    for (std::size_t d = 0; d < dimensions; ++d) {
      const double offset = static_cast<double>(sample.at(i, d)) - sample.at(seeds[owner[i]], d);
      sums[owner[i] * dimensions + d] += offset;
      squares[owner[i] * dimensions + d] += offset * offset;
    }
  }
  MixtureParameters start;
  for (std::size_t k = 0; k < components; ++k) {
    // A seed that repeats another owns nothing, and EM revives it.
    const double size = std::max(members[k], 1.0);
    start.weights.push_back(members[k] / count);
    for (std::size_t d = 0; d < dimensions; ++d) {
      const double offset = sums[k * dimensions + d] / size;
      start.means.push_back(sample.at(seeds[k], d) + offset);
      start.variances.push_back(
          std::max(0.0, squares[k * dimensions + d] / size - offset * offset));
    }
  }
  return start;
}

}  // namespace femcore
