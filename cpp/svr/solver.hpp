// Epsilon-support vector regression by sequential minimal optimisation.
//
// With kernel matrix K and targets y, the model is f(x) = sum_i beta_i k(x_i, x) + b, where beta
//
//   minimises   1/2 beta' K beta - y' beta + epsilon sum_i |beta_i|
//   subject to  sum_i beta_i = 0  and  -C <= beta_i <= C.
//
// Let r = y - K beta be the residual. Raising beta_i lowers the objective at the rate up_i, and
// lowering it raises the objective at the rate -down_i:
//
//   up_i   = r_i - epsilon if beta_i >= 0, else r_i + epsilon;  -infinity at beta_i = C
//   down_i = r_i + epsilon if beta_i <= 0, else r_i - epsilon;  +infinity at beta_i = -C
//
// beta is optimal when max up <= b <= min down for some b, and the solver stops once the gap
// max up - min down is under tol. A row is free when 0 < |beta_i| < C, and then up_i = down_i.
//
// A step raises beta_i and lowers beta_j by the same amount, as far as the minimum along that line
// or until one of them reaches -C, 0 or C. i has the highest up. j maximises the decrease
// (up_i - down_j)^2 / (K_ii + K_jj - 2 K_ij): the second-order selection of Fan, Chen and Lin
// (2005).
//
// Such steps zigzag for millions of turns when K is ill-conditioned or C is large. When they are
// slow to finish, svr/newton.hpp moves all free rows at once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/parallel.hpp"
#include "svr/kernel_rows.hpp"

namespace femcore::svr {

struct Options {
  double c = 1;
  double epsilon = 0.1;
  double tol = 1e-3;
  std::int64_t max_steps = 100'000'000;
  std::size_t cache_bytes = 200 << 20;
};

struct Solution {
  std::vector<double> beta;
  std::vector<double> residual;  // y - K beta
  double intercept = 0;
  std::int64_t steps = 0;
  bool converged = false;
};

// beta = 0.
Solution cold_start(const double* y, std::size_t size);

// Improves `solution`, whose residual must match its beta, until it is optimal. It need not be
// feasible. The rows in `left_out` take no part: their beta ends as 0, and their residual is kept
// up to date.
template <class T>
void solve(KernelRows<T>& kernel, const Options& options, const std::vector<std::size_t>& left_out,
           Solution& solution, const Poll& poll);

}  // namespace femcore::svr
