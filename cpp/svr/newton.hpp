// An active-set Newton method for the problem in svr/solver.hpp.
//
// While each row of a set F stays between two stops, the objective is quadratic, with slope g = up.
// Its minimum is at beta_F + p, where
//
//   H p = g - b,  sum p = 0,  H = K_FF + rho 1 1' + delta I.
//
// rho changes nothing where sum p = 0, and delta is just above the rounding error of K. They make H
// positive definite and at least K_FF, so moving along p never raises the objective. A row that
// reaches a stop on the way leaves F. At the minimum, the rows that most violate optimality join
// it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "svr/variables.hpp"

namespace femcore::svr {

struct NewtonAccess {
  // Writes K[i][column] for each of the columns.
  std::function<void(std::size_t i, const std::vector<std::size_t>& columns, double* out)> gather;
  // Sets beta_i in the variables, and every residual to match.
  std::function<void(std::size_t i, double value)> assign;
  // Is told of work done, and may throw to stop it.
  std::function<void(std::size_t work)> spend;
  // The relative precision of K.
  double rounding;
};

// Roughly the multiply-adds that `newton` needs from here. Infinite if F is too large to factor.
double newton_cost(const Variables& variables);

// Lowers the objective until the gap is under tol, progress ends, or it has used `max_work`
// multiply-adds or `max_steps` steps. Returns the steps taken.
std::int64_t newton(const Variables& variables, const Options& options, double tol, double max_work,
                    std::int64_t max_steps, const NewtonAccess& access);

}  // namespace femcore::svr
