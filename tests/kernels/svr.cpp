#include <algorithm>
#include <cmath>
#include <numeric>

#include "check.hpp"
#include "svr/fit.hpp"

using namespace femcore::svr;
using std::size_t;

namespace {

std::vector<double> kernel_matrix(View<double> x, std::optional<double> gamma) {
  std::vector<double> kernel;
  for (size_t i = 0; i < x.rows; ++i) {
    for (size_t j = 0; j < x.rows; ++j) {
      double sum = 0;
      for (size_t k = 0; k < x.columns; ++k) {
        const double a = x.row(i)[k], b = x.row(j)[k];
        sum += gamma ? (a - b) * (a - b) : a * b;
      }
      kernel.push_back(gamma ? std::exp(-*gamma * sum) : sum);
    }
  }
  return kernel;
}

template <class T>
void check_kernel(const char* what, View<double> x, std::optional<double> gamma, double tolerance) {
  std::vector<T> found(x.rows * x.rows);
  Features<T>(x, std::vector<double>(x.columns), gamma).kernel_matrix(found.data(), no_poll);
  expect_near(what, as<double>(found), kernel_matrix(x, gamma), tolerance);
}

// The optimality conditions of svr/solver.hpp.
void check_optimal(const char* what, const Solution& solution, const std::vector<double>& kernel,
                   const std::vector<double>& y, const Options& options) {
  const std::vector<double>& beta = solution.beta;
  std::vector<double> violations{std::accumulate(beta.begin(), beta.end(), 0.0)};
  for (size_t i = 0; i < y.size(); ++i) {
    const double error = y[i] - std::inner_product(beta.begin(), beta.end(), &kernel[i * y.size()],
                                                   solution.intercept);
    const double up = error + (beta[i] >= 0 ? -options.epsilon : options.epsilon);
    const double down = error + (beta[i] <= 0 ? options.epsilon : -options.epsilon);
    violations.push_back(std::max(std::abs(beta[i]) - options.c, 0.0));
    if (beta[i] < options.c) violations.push_back(std::max(up, 0.0));
    if (beta[i] > -options.c) violations.push_back(std::min(down, 0.0));
  }
  expect_near(what, violations, std::vector<double>(violations.size()), options.tol);
}

}  // namespace

void check_svr() {
  // No size is a multiple of a vector, and there are more rows than columns: Newton steps get a
  // turn.
  constexpr size_t kRows = 163, kColumns = 131;
  const std::vector<double> values = random_values(kRows * kColumns, -1, 1);
  const std::vector<double> y = random_values(kRows, -3, 3), start(kRows);
  const View<double> x{values.data(), kRows, kColumns};
  constexpr double kGamma = 0.02;
  check_kernel<float>("Gram matrix, float", x, std::nullopt, 5e-5);
  check_kernel<double>("Gram matrix, double", x, std::nullopt, 1e-12);
  check_kernel<double>("RBF kernel", x, kGamma, 1e-12);

  Options options;
  options.tol = 1e-6;
  std::vector<double> weights;
  check_optimal("linear SVR", fit_linear(x, y.data(), start.data(), options, weights, no_poll),
                kernel_matrix(x, std::nullopt), y, options);
  options.cache_bytes = 0;
  check_optimal("RBF SVR, no cache", fit_rbf(x, y.data(), start.data(), kGamma, options, no_poll),
                kernel_matrix(x, kGamma), y, options);
}
