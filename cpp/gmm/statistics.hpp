// Sufficient statistics of frames under a mixture, and MAP adaptation from them.
#pragma once

#include <vector>

#include "gmm/mixture.hpp"

namespace femcore {

// Statistics of different frames merge by addition.
struct Statistics {
  double log_likelihood = 0;
  std::vector<double> counts;   // [component]: sum of posteriors
  std::vector<double> sums;     // [component][dimension]: weighted sum of frames
  std::vector<double> squares;  // likewise for squared frames; empty unless asked for

  void merge(const Statistics& other);
};

enum class Moments { kFirst, kSecond };

Statistics collect_statistics(const Mixture& mixture, FrameView frames, Moments moments,
                              const Poll& poll);

// Mean-only MAP: (sum + relevance * prior mean) / (count + relevance), as [component][dimension].
std::vector<double> adapt_means(const MixtureParameters& prior, const double* counts,
                                const double* sums, double relevance);

// A linear function of the statistics, which each frame has a share of.
class FrameMap {
 public:
  // map[component][0] is the coefficient of the counts, and map[component][1 + dimension] of the
  // sums.
  FrameMap(const Mixture& mixture, const float* map);

  // Writes each frame's share. The mixture is the one that the map was made for.
  void project(const Mixture& mixture, FrameView frames, float* out) const;

 private:
  AlignedVector<float> packed_;
};

}  // namespace femcore
