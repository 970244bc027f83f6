// Maximum-likelihood fitting of a diagonal mixture by expectation-maximisation.
#pragma once

#include <vector>

#include "gmm/mixture.hpp"

namespace femcore {

struct EmOptions {
  int max_iterations;
  double tolerance;       // on the change in mean log-likelihood per frame
  double variance_floor;  // as a share of each dimension's variance over all frames
};

struct EmResult {
  MixtureParameters parameters;
  std::vector<double> log_likelihoods;  // mean per frame, before each update
  std::vector<int> revivals;            // components revived in each update
  bool converged = false;
};

// The frames should be centred: second moments cancel in single precision otherwise.
EmResult fit_em(FrameView frames, MixtureParameters start, const EmOptions& options,
                const Poll& poll);

}  // namespace femcore
