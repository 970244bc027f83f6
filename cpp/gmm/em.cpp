#include "gmm/em.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "gmm/statistics.hpp"

namespace femcore {
namespace {

// A component that explains less of a frame than this is dead.
constexpr double kDeadCount = 0.01;

std::vector<double> overall_variances(FrameView frames) {
  std::vector<double> sums(frames.dimensions), squares(frames.dimensions);
  for (std::size_t t = 0; t < frames.count; ++t) {
    for (std::size_t d = 0; d < frames.dimensions; ++d) {
      const double offset = static_cast<double>(frames.row(t)[d]) - frames.data[d];
      sums[d] += offset;
      squares[d] += offset * offset;
    }
  }
  for (std::size_t d = 0; d < frames.dimensions; ++d) {
    squares[d] = std::max(0.0, (squares[d] - sums[d] * sums[d] / frames.count) / frames.count);
  }
  return squares;
}

std::vector<double> variance_floors(FrameView frames, double share) {
  constexpr double kConstant = 1e-24, kFloorOfConstant = 1e-6;
  std::vector<double> floors = overall_variances(frames);
  for (double& floor : floors) floor = floor > kConstant ? share * floor : kFloorOfConstant;
  return floors;
}

void apply_floors(MixtureParameters& mixture, const std::vector<double>& floors) {
  for (std::size_t i = 0; i < mixture.variances.size(); ++i) {
    mixture.variances[i] = std::max(mixture.variances[i], floors[i % floors.size()]);
  }
}

// Splits the heaviest component along its widest dimension, and gives one half to `dead`.
void revive(MixtureParameters& mixture, std::size_t dead, const std::vector<double>& floors) {
  const std::size_t dimensions = floors.size();
  const std::size_t donor =
      std::max_element(mixture.weights.begin(), mixture.weights.end()) - mixture.weights.begin();
  double* mean = &mixture.means[donor * dimensions];
  const double* variance = &mixture.variances[donor * dimensions];
  std::size_t widest = 0;
  for (std::size_t d = 1; d < dimensions; ++d) {
    if (variance[d] / floors[d] > variance[widest] / floors[widest]) widest = d;
  }
  std::copy_n(mean, dimensions, &mixture.means[dead * dimensions]);
  std::copy_n(variance, dimensions, &mixture.variances[dead * dimensions]);
  const double step = 0.5 * std::sqrt(variance[widest]);
  mean[widest] -= step;
  mixture.means[dead * dimensions + widest] += step;
  mixture.weights[dead] = mixture.weights[donor] =
      (mixture.weights[dead] + mixture.weights[donor]) / 2;
}

// The M step. Returns the number of components revived.
int update(MixtureParameters& mixture, const Statistics& statistics, double frame_count,
           const std::vector<double>& floors) {
  const std::size_t dimensions = floors.size();
  std::vector<std::size_t> dead;
  for (std::size_t k = 0; k < mixture.components(); ++k) {
    const double count = statistics.counts[k];
    mixture.weights[k] = count / frame_count;
    if (count < kDeadCount) {
      dead.push_back(k);
      continue;
    }
    for (std::size_t i = k * dimensions; i < (k + 1) * dimensions; ++i) {
      mixture.means[i] = statistics.sums[i] / count;
      mixture.variances[i] = statistics.squares[i] / count - mixture.means[i] * mixture.means[i];
    }
  }
  apply_floors(mixture, floors);
  for (const std::size_t k : dead) revive(mixture, k, floors);
  return static_cast<int>(dead.size());
}

}  // namespace

EmResult fit_em(FrameView frames, MixtureParameters start, const EmOptions& options,
                const Poll& poll) {
  const std::vector<double> floors = variance_floors(frames, options.variance_floor);
  const double frame_count = static_cast<double>(frames.count);
  EmResult result;
  result.parameters = std::move(start);
  apply_floors(result.parameters, floors);
  for (int iteration = 0; iteration < options.max_iterations && !result.converged; ++iteration) {
    poll();
    const Statistics statistics =
        collect_statistics(Mixture(result.parameters), frames, Moments::kSecond, poll);
    const double log_likelihood = statistics.log_likelihood / frame_count;
    const int revived = update(result.parameters, statistics, frame_count, floors);
    result.converged = iteration > 0 && revived == 0 && result.revivals.back() == 0 &&
                       std::abs(log_likelihood - result.log_likelihoods.back()) < options.tolerance;
    result.log_likelihoods.push_back(log_likelihood);
    result.revivals.push_back(revived);
  }
  return result;
}

}  // namespace femcore
