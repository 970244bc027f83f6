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

// Each frame's share of a linear function of the statistics, whose coefficients are
// map[component][0] for the counts and map[component][1 + dimension] for the sums.
void project_frames(const Mixture& mixture, FrameView frames, const float* map, float* out);

}  // namespace femcore
