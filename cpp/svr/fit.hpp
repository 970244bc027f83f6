// Fitting and predicting with each kernel. `start` is a first guess at beta, all 0 for none.
#pragma once

#include <vector>

#include "svr/gram.hpp"
#include "svr/solver.hpp"

namespace femcore::svr {

template <class T>
Solution fit_precomputed(View<T> gram, const double* y, const double* start, const Options& options,
                         const Poll& poll);

// Also gives the weights w of f(x) = w . x + b.
template <class In>
Solution fit_linear(View<In> x, const double* y, const double* start, const Options& options,
                    std::vector<double>& weights, const Poll& poll);

template <class In>
Solution fit_rbf(View<In> x, const double* y, const double* start, double gamma,
                 const Options& options, const Poll& poll);

// sum_i beta_i k(support_i, x) for each row of x.
std::vector<double> predict_rbf(View<double> support, const double* beta, double gamma,
                                View<double> x, const Poll& poll);

}  // namespace femcore::svr
