#include "svr/continuation.hpp"

#include <algorithm>
#include <cmath>

namespace femcore::svr {

using std::size_t;

namespace {

constexpr double kGrowth = 5;
constexpr double kWidestSpan = 1e9;  // Of C, from the first stage to the last.

double largest_magnitude(const std::vector<double>& beta) {
  double largest = 0;
  for (const double value : beta) largest = std::max(largest, std::abs(value));
  return largest;
}

// Whether beta looks like a solution that was held back by C = bound.
bool is_bounded_by(const std::vector<double>& beta, double bound) {
  return std::count_if(beta.begin(), beta.end(), [&](double b) { return std::abs(b) == bound; }) >
         2;
}

void rescale(Solution& solution, const double* y, double from, double to) {
  if (from == to) return;
  for (size_t i = 0; i < solution.beta.size(); ++i) {
    solution.beta[i] = solution.beta[i] / from * to;
    solution.residual[i] = y[i] - (y[i] - solution.residual[i]) / from * to;
  }
}

// The mean squared distance from the first row, in the kernel's feature space.
template <class T>
double typical_curvature(KernelRows<T>& kernel) {
  const T* row = kernel.row(0);
  double total = 0;
  for (size_t i = 0; i < kernel.size(); ++i) total += kernel.diagonal()[i] - 2.0 * row[i];
  return kernel.diagonal()[0] + total / static_cast<double>(kernel.size());
}

}  // namespace

template <class T>
void solve_in_stages(KernelRows<T>& kernel, const double* y, const Options& options,
                     Solution& solution, const Poll& poll) {
  const auto [lowest, highest] = std::minmax_element(y, y + kernel.size());
  const double range = *highest - *lowest;
  Options stage = options;
  stage.tol = std::max(options.tol, range / 200);
  stage.c = largest_magnitude(solution.beta);
  if (stage.c == 0) {
    // Up to about this C, a step tends to go straight to a stop.
    const double easy = range / typical_curvature(kernel);
    if (easy > 0 && kGrowth * easy < options.c) {
      stage.c = std::max(easy, options.c / kWidestSpan);
      solve(kernel, stage, {}, solution, poll);
    }
  } else if (stage.c > options.c) {
    rescale(solution, y, stage.c, options.c);
  }
  while (stage.c > 0 && stage.c < options.c && is_bounded_by(solution.beta, stage.c)) {
    const double next = std::min(kGrowth * stage.c, options.c);
    rescale(solution, y, stage.c, next);
    stage.c = next;
    if (next < options.c) solve(kernel, stage, {}, solution, poll);
  }
  solve(kernel, options, {}, solution, poll);
}

template void solve_in_stages(KernelRows<float>&, const double*, const Options&, Solution&,
                              const Poll&);
template void solve_in_stages(KernelRows<double>&, const double*, const Options&, Solution&,
                              const Poll&);

}  // namespace femcore::svr
