#include <cmath>

#include "check.hpp"
#include "dsp/framing.hpp"
#include "gmm/statistics.hpp"

using namespace femcore;
using std::size_t;

void check_gmm() {
  // No size is a multiple of a vector or a tile.
  constexpr size_t kFrames = 211, kComponents = 37, kDimensions = 25;
  MixtureParameters parameters{std::vector<double>(kComponents),
                               random_values(kComponents * kDimensions, -1, 1),
                               random_values(kComponents * kDimensions, 0.5, 2)};
  for (size_t k = 0; k < kComponents; ++k) {
    parameters.weights[k] = 2.0 * (k + 1) / (kComponents * (kComponents + 1));
  }
  const std::vector<float> values = as<float>(random_values(kFrames * kDimensions, -2, 2));
  const FrameView frames{values.data(), kFrames, kDimensions};

  std::vector<double> posteriors(kFrames * kComponents), log_likelihoods, counts(kComponents);
  std::vector<double> sums(kComponents * kDimensions), squares(sums.size());
  for (size_t t = 0; t < kFrames; ++t) {
    double* posterior = &posteriors[t * kComponents];
    double total = 0;
    for (size_t k = 0; k < kComponents; ++k) {
      posterior[k] = parameters.weights[k];
      for (size_t d = 0; d < kDimensions; ++d) {
        const double distance = frames.row(t)[d] - parameters.means[k * kDimensions + d];
        const double variance = parameters.variances[k * kDimensions + d];
        posterior[k] *=
            std::exp(-distance * distance / (2 * variance)) / std::sqrt(2 * kPi * variance);
      }
      total += posterior[k];
    }
    log_likelihoods.push_back(std::log(total));
    for (size_t k = 0; k < kComponents; ++k) {
      counts[k] += posterior[k] /= total;
      for (size_t d = 0; d < kDimensions; ++d) {
        sums[k * kDimensions + d] += posterior[k] * frames.row(t)[d];
        squares[k * kDimensions + d] += posterior[k] * frames.row(t)[d] * frames.row(t)[d];
      }
    }
  }

  const Mixture mixture(parameters);
  std::vector<float> found_posteriors(posteriors.size()), found_log_likelihoods(kFrames);
  mixture.evaluate(frames, found_posteriors.data(), found_log_likelihoods.data(), no_poll);
  expect_near("posteriors", as<double>(found_posteriors), posteriors, 5e-5);
  expect_near("log-likelihoods", as<double>(found_log_likelihoods), log_likelihoods, 1e-4);
  const Statistics statistics = collect_statistics(mixture, frames, Moments::kSecond, no_poll);
  expect_near("counts", statistics.counts, counts, 2e-4);
  expect_near("first moments", statistics.sums, sums, 2e-4);
  expect_near("second moments", statistics.squares, squares, 5e-4);
}
