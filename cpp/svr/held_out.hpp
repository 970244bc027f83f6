// Leave-one-group-out cross-validation on one Gram matrix.
#pragma once

#include <cstddef>
#include <vector>

#include "svr/gram.hpp"
#include "svr/solver.hpp"

namespace femcore::svr {

struct HeldOut {
  std::vector<double> predictions;  // NaN for rows in no fold.
  bool converged;
};

// Predicts the rows of each fold from a fit to all other rows, which starts from the fit to every
// row. Folds must not overlap, and none may hold every row.
template <class T>
HeldOut predict_held_out(View<T> gram, const double* y,
                         const std::vector<std::vector<std::size_t>>& folds, const Options& options,
                         const Poll& poll);

}  // namespace femcore::svr
