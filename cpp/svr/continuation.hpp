// Reaching a large C by way of smaller ones.
//
// With a large C, steps from a distant start make far more rows free than the solution has, and
// undoing that is slow. Most rows at the bound for one C are still there for a few times that C,
// so each solution, scaled up, is a close start for the next.
#pragma once

#include "svr/solver.hpp"

namespace femcore::svr {

// Like `solve` with no row left out, for a start that is 0 or was fitted with any other C.
template <class T>
void solve_in_stages(KernelRows<T>& kernel, const double* y, const Options& options,
                     Solution& solution, const Poll& poll);

}  // namespace femcore::svr
