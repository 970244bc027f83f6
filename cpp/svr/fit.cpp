#include "svr/fit.hpp"

#include <algorithm>
#include <cmath>

#include "svr/continuation.hpp"
#include "svr/svr_kernels.hpp"

namespace femcore::svr {

using std::size_t;

namespace {

template <class T>
Solution solve_from(KernelRows<T>& kernel, const double* y, const double* start,
                    const Options& options, const Poll& poll) {
  Solution solution = cold_start(y, kernel.size());
  for (size_t i = 0; i < kernel.size(); ++i) {
    if (start[i] == 0) continue;
    solution.beta[i] = start[i];
    svr_loops<T>().add_scaled(solution.residual.data(), kernel.row(i), -start[i], kernel.size());
    poll();
  }
  solve_in_stages(kernel, y, options, solution, poll);
  return solution;
}

// Whole rows get three quarters of the cache, and the solver's shrunk rows the rest.
size_t whole_row_bytes(const Options& options) { return options.cache_bytes / 4 * 3; }

Options with_remaining_cache(Options options) {
  options.cache_bytes -= whole_row_bytes(options);
  return options;
}

// The features are centred, which changes only the intercept, since beta sums to 0.
template <class In>
class LinearFit {
 public:
  LinearFit(View<In> x, const double* y, const double* start)
      : x_(x), y_(y), centre_(column_means(x)), solution_(cold_start(y, x.rows)) {
    solution_.beta.assign(start, start + x.rows);
    refresh();
  }

  // Whether single precision has the range for the kernel, and saves time.
  bool suits_floats() const {
    if (x_.columns < 128 || x_.rows < 128) return false;
    double largest = 0;
    for (size_t k = 0; k < x_.columns; ++k) {
      largest = std::max(largest, std::abs(x_.row(0)[k] - centre_[k]));
    }
    return largest > 1e-9 && svr_loops<In>().within(x_.values, x_.rows * x_.columns, In{1e9});
  }

  // Iterative refinement: the kernel, rounded to T, only steers. Returns whether the residual
  // computed from the features themselves met the tolerance.
  template <class T>
  bool refine(const Options& options, const Poll& poll) {
    const Features<T> features(x_, centre_, std::nullopt);
    KernelRows<T> kernel(features, whole_row_bytes(options), poll);
    for (int pass = 0; pass < 5; ++pass) {
      const std::int64_t before = solution_.steps;
      if (pass == 0) {
        solve_in_stages(kernel, y_, with_remaining_cache(options), solution_, poll);
      } else {
        solve(kernel, with_remaining_cache(options), {}, solution_, poll);
      }
      refresh();
      if (pass > 0 && solution_.steps == before) return solution_.converged;
    }
    return false;
  }

  Solution finish(std::vector<double>& weights) {
    weights = weights_;
    solution_.intercept -= svr_loops<double>().dot(weights.data(), centre_.data(), x_.columns);
    return std::move(solution_);
  }

 private:
  // Computes the weights and the residual from beta, in double precision.
  void refresh() {
    const auto& loops = svr_loops<double>();
    std::vector<double> row(x_.columns);
    const auto centred = [&](size_t i) {
      for (size_t k = 0; k < x_.columns; ++k) row[k] = x_.row(i)[k] - centre_[k];
      return row.data();
    };
    weights_.assign(x_.columns, 0);
    solution_.residual.assign(y_, y_ + x_.rows);
    bool any = false;
    for (size_t i = 0; i < x_.rows; ++i) {
      if (solution_.beta[i] == 0) continue;
      loops.add_scaled(weights_.data(), centred(i), solution_.beta[i], x_.columns);
      any = true;
    }
    for (size_t i = 0; any && i < x_.rows; ++i) {
      solution_.residual[i] -= loops.dot(weights_.data(), centred(i), x_.columns);
    }
  }

  View<In> x_;
  const double* y_;
  std::vector<double> centre_, weights_;
  Solution solution_;
};

}  // namespace

template <class T>
Solution fit_precomputed(View<T> gram, const double* y, const double* start, const Options& options,
                         const Poll& poll) {
  KernelRows<T> kernel(gram);
  return solve_from(kernel, y, start, options, poll);
}

template <class In>
Solution fit_linear(View<In> x, const double* y, const double* start, const Options& options,
                    std::vector<double>& weights, const Poll& poll) {
  LinearFit<In> fit(x, y, start);
  if (!fit.suits_floats() || !fit.template refine<float>(options, poll)) {
    fit.template refine<double>(options, poll);
  }
  return fit.finish(weights);
}

template <class In>
Solution fit_rbf(View<In> x, const double* y, const double* start, double gamma,
                 const Options& options, const Poll& poll) {
  const Features<double> features(x, column_means(x), gamma);
  KernelRows<double> kernel(features, whole_row_bytes(options), poll);
  return solve_from(kernel, y, start, with_remaining_cache(options), poll);
}

std::vector<double> predict_rbf(View<double> support, const double* beta, double gamma,
                                View<double> x, const Poll& poll) {
  const std::vector<double> centre = column_means(support);
  const Features<double> known(support, centre, gamma);
  std::vector<double> sums(x.rows);
  constexpr size_t kBatch = 4 * kPanel<double>;
  for (size_t first = 0; first < x.rows; first += kBatch) {
    poll();
    const View<double> rows{x.row(first), std::min(kBatch, x.rows - first), x.columns};
    const Features<double> batch(rows, centre, gamma);
    parallel_for(rows.rows, [&](size_t i) {
      const Buffer<double> kernel(known.padded_size());
      known.kernel_row(batch, i, kernel.data());
      sums[first + i] = svr_loops<double>().dot(beta, kernel.data(), support.rows);
    });
  }
  return sums;
}

#define FEMCORE_INSTANTIATE(T)                                                             \
  template Solution fit_precomputed(View<T>, const double*, const double*, const Options&, \
                                    const Poll&);                                          \
  template Solution fit_linear(View<T>, const double*, const double*, const Options&,      \
                               std::vector<double>&, const Poll&);                         \
  template Solution fit_rbf(View<T>, const double*, const double*, double, const Options&, \
                            const Poll&);
FEMCORE_INSTANTIATE(float)
FEMCORE_INSTANTIATE(double)

}  // namespace femcore::svr
