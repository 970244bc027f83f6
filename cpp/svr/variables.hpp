// The solver's state. The symbols are those of svr/solver.hpp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <vector>

#include "runtime/aligned.hpp"
#include "svr/solver.hpp"
#include "svr/svr_kernels.hpp"

namespace femcore::svr {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

// The variables of some of the rows, side by side for the hot loops.
struct Variables {
  std::vector<double> beta;
  AlignedVector<double> residual, up_offset, down_offset, diagonal;

  std::size_t size() const { return beta.size(); }
  double up(std::size_t i) const { return residual[i] + up_offset[i]; }
  double down(std::size_t i) const { return residual[i] + down_offset[i]; }
  bool is_free(std::size_t i) const { return beta[i] != 0 && up_offset[i] == down_offset[i]; }
  Slopes slopes() {
    return {residual.data(), up_offset.data(), down_offset.data(), diagonal.data(), size()};
  }

  void resize(std::size_t size) {
    beta.resize(size);
    for (auto* values : {&residual, &up_offset, &down_offset, &diagonal}) values->resize(size);
  }

  void set(std::size_t i, double value, const Options& options) {
    beta[i] = value;
    up_offset[i] = value >= options.c ? -kInfinity
                   : value >= 0       ? -options.epsilon
                                      : options.epsilon;
    down_offset[i] = value <= -options.c ? kInfinity
                     : value <= 0        ? options.epsilon
                                         : -options.epsilon;
  }

  Extremes extremes() const {
    Extremes found{-kInfinity, kInfinity, 0};
    for (std::size_t i = 0; i < size(); ++i) {
      if (up(i) > found.highest_up) found = {up(i), found.lowest_down, i};
      found.lowest_down = std::min(found.lowest_down, down(i));
    }
    return found;
  }
};

inline double gap(const Extremes& extremes) { return extremes.highest_up - extremes.lowest_down; }

// The next of -C, 0 and C above or below beta.
inline double stop_above(double beta, double c) { return beta < 0 ? 0 : c; }
inline double stop_below(double beta, double c) { return beta > 0 ? 0 : -c; }

}  // namespace femcore::svr
