#include "svr/solver.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "svr/newton.hpp"
#include "svr/variables.hpp"

namespace femcore::svr {

using std::size_t;

namespace {

// What a step costs per row, in the multiply-adds that Newton's method counts.
constexpr double kStepCost = 3;
constexpr double kRounding = std::numeric_limits<double>::epsilon();

template <class T>
class Solver {
 public:
  Solver(KernelRows<T>& kernel, const Options& options, const std::vector<size_t>& left_out,
         Solution& solution, const Poll& poll)
      : kernel_(kernel), options_(options), solution_(solution), poll_(poll) {
    all_.resize(kernel.size());
    all_.beta = solution.beta;
    all_.residual.assign(solution.residual.begin(), solution.residual.end());
    all_.diagonal.assign(kernel.diagonal().begin(), kernel.diagonal().end());
    for (size_t i = 0; i < all_.size(); ++i) {
      largest_beta_ = std::max(largest_beta_, std::min(std::abs(all_.beta[i]), options.c));
      assign(i, std::clamp(all_.beta[i], -options.c, options.c));
    }
    for (const size_t i : left_out) {
      assign(i, 0);
      all_.up_offset[i] = -kInfinity;
      all_.down_offset[i] = kInfinity;
    }
    restore_balance();
  }

  void run() {
    solution_.converged = false;
    for (bool moving = true;;) {
      const Extremes extremes = all_.extremes();
      const double tol = std::max(options_.tol, resolution(extremes));
      if (gap(extremes) < tol) solution_.converged = true;
      if (solution_.converged || !moving || solution_.steps >= options_.max_steps) break;
      moving = try_newton(tol) || round(extremes, tol);
    }
    solution_.intercept = intercept();
    solution_.beta = all_.beta;
    solution_.residual.assign(all_.residual.begin(), all_.residual.end());
  }

 private:
  bool takes_part(size_t i) const {
    return all_.up_offset[i] != -kInfinity || all_.down_offset[i] != kInfinity;
  }

  // Polls once per million or so values touched.
  void spend(size_t work) {
    if ((work_ += work + 64) < next_poll_) return;
    next_poll_ = work_ + (1 << 20);
    poll_();
  }

  // Sets beta_i, and every residual to match.
  void assign(size_t i, double value) {
    if (value != all_.beta[i]) {
      loops_.add_scaled(all_.residual.data(), kernel_.row(i), all_.beta[i] - value, all_.size());
      spend(all_.size());
    }
    all_.set(i, value, options_);
  }

  // Makes beta sum to 0, by moving the rows where that costs least to their next stop. One pass is
  // enough, since taking every beta of the surplus's sign to 0 would be.
  void restore_balance() {
    double surplus = std::accumulate(all_.beta.begin(), all_.beta.end(), 0.0);
    const double dust = 4 * kRounding * largest_beta_;
    if (std::abs(surplus) <= dust) return;
    const bool lower = surplus > 0;
    std::vector<std::pair<double, size_t>> by_cost;
    for (size_t i = 0; i < all_.size(); ++i) {
      const double cost = lower ? all_.down(i) : -all_.up(i);
      if (cost != kInfinity) by_cost.emplace_back(cost, i);
    }
    std::sort(by_cost.begin(), by_cost.end());
    for (const auto& [cost, i] : by_cost) {
      const double beta = all_.beta[i];
      assign(i, lower ? std::max(beta - surplus, stop_below(beta, options_.c))
                      : std::min(beta - surplus, stop_above(beta, options_.c)));
      surplus += all_.beta[i] - beta;
      if ((lower ? surplus : -surplus) <= dust) break;
    }
  }

  // The smallest gap that double precision can tell from 0.
  double resolution(const Extremes& extremes) {
    double term = 0;
    for (size_t i = 0; i < all_.size(); ++i) {
      largest_beta_ = std::max(largest_beta_, std::abs(all_.beta[i]));
      term = std::max(term, std::abs(all_.beta[i] * all_.diagonal[i]));
    }
    const double slope = std::max(std::abs(extremes.highest_up), std::abs(extremes.lowest_down));
    return 8 * kRounding * (term + slope + options_.epsilon) + 1e-60;
  }

  // Newton's method gets a turn once the steps have cost as much as it is likely to, and again each
  // time their cost has doubled. So neither method wastes much on a problem that suits the other.
  bool try_newton(double tol) {
    if (step_work_ <= 2 * step_work_at_newton_ || step_work_ < newton_cost(all_)) return false;
    step_work_at_newton_ = step_work_;
    const NewtonAccess access{[&](size_t i, const std::vector<size_t>& columns, double* out) {
                                const T* row = kernel_.row(i);
                                for (const size_t column : columns) *out++ = row[column];
                              },
                              [&](size_t i, double value) { assign(i, value); },
                              [&](size_t work) { spend(work); }, std::numeric_limits<T>::epsilon()};
    solution_.steps +=
        newton(all_, options_, tol, 8 * step_work_, options_.max_steps - solution_.steps, access);
    return true;
  }

  // Shrinking: a round works on the rows that could be part of a step when it starts, and then
  // brings the residual of the others up to date. Returns whether anything moved.
  bool round(const Extremes& extremes, double tol) {
    std::vector<size_t> rows;
    for (size_t i = 0; i < all_.size(); ++i) {
      if (all_.up(i) >= extremes.lowest_down || all_.down(i) <= extremes.highest_up) {
        rows.push_back(i);
      }
    }
    if (2 * rows.size() > all_.size()) {
      return descend(all_, tol, std::min<size_t>(1000, 100 + all_.size()),
                     [&](size_t i) { return kernel_.row(i); });
    }

    // The cached rows stay valid as long as the same rows are active.
    if (8 * rows.size() < 7 * active_rows_.size() ||
        !std::includes(active_rows_.begin(), active_rows_.end(), rows.begin(), rows.end())) {
      active_rows_ = std::move(rows);
      cache_.reset(active_rows_.size(), active_rows_.size(), options_.cache_bytes);
    }
    const size_t size = active_rows_.size();
    active_.resize(size);
    for (size_t a = 0; a < size; ++a) {
      active_.set(a, all_.beta[active_rows_[a]], options_);
      active_.residual[a] = all_.residual[active_rows_[a]];
      active_.diagonal[a] = all_.diagonal[active_rows_[a]];
    }
    const auto active_row = [&](size_t a) {
      return cache_.get(a, [&](T* out) {
        const T* whole = kernel_.row(active_rows_[a]);
        for (size_t b = 0; b < size; ++b) out[b] = whole[active_rows_[b]];
      });
    };
    const bool moved =
        descend(active_, std::max(tol, gap(extremes) / 10), 4 * all_.size() + 1000, active_row);
    for (size_t a = 0; a < size; ++a) assign(active_rows_[a], active_.beta[a]);
    return moved;
  }

  // Steps until the gap is under `goal`, at most `count` times. Returns whether anything moved.
  template <class Row>
  bool descend(Variables& v, double goal, size_t count, const Row& row) {
    const Slopes slopes = v.slopes();
    const std::int64_t first = solution_.steps;
    const std::int64_t last = std::min<std::int64_t>(first + count, options_.max_steps);
    for (Extremes now = v.extremes(); gap(now) >= goal && solution_.steps < last;) {
      const size_t i = now.highest;
      const T* row_i = row(i);
      // Equal rows have no curvature, and rounding can make it negative.
      const double least = kRounding * std::abs(v.diagonal[i]) + 1e-100;
      const size_t j = loops_.partner(slopes, row_i, now.highest_up, v.diagonal[i], least);
      const double curvature = std::max(v.diagonal[i] + v.diagonal[j] - 2.0 * row_i[j], least);
      const double top = stop_above(v.beta[i], options_.c),
                   bottom = stop_below(v.beta[j], options_.c);
      const double room_i = top - v.beta[i], room_j = v.beta[j] - bottom;
      const double step = std::min({(now.highest_up - v.down(j)) / curvature, room_i, room_j});
      const double beta_i = step == room_i ? top : std::min(v.beta[i] + step, top);
      const double beta_j = step == room_j ? bottom : std::max(v.beta[j] - step, bottom);
      if (!(step > 0) || (beta_i == v.beta[i] && beta_j == v.beta[j])) break;
      v.set(i, beta_i, options_);
      v.set(j, beta_j, options_);
      now = loops_.move(slopes, row_i, row(j), step);
      ++solution_.steps;
      spend(v.size());
      // A step that reaches a stop is no zigzag.
      if (step < std::min(room_i, room_j))
        step_work_ += kStepCost * static_cast<double>(v.size() + 100);
    }
    return solution_.steps > first;
  }

  double nearest_stop(double beta) const {
    return 2 * std::abs(beta) < options_.c ? 0 : std::copysign(options_.c, beta);
  }

  // The mean slope of the free rows or, with none, the middle of the interval that is optimal. A
  // row that only rounding keeps off its stop is not free: it would pin b to one end.
  double intercept() {
    double total = 0;
    size_t free = 0;
    for (size_t i = 0; i < all_.size(); ++i) {
      if (std::abs(all_.beta[i] - nearest_stop(all_.beta[i])) > 1e-11 * largest_beta_) {
        total += all_.up(i);
        ++free;
      }
    }
    if (free > 0) return total / static_cast<double>(free);
    for (size_t i = 0; i < all_.size(); ++i) {
      if (takes_part(i)) assign(i, nearest_stop(all_.beta[i]));
    }
    const Extremes extremes = all_.extremes();
    return (extremes.highest_up + extremes.lowest_down) / 2;
  }

  KernelRows<T>& kernel_;
  const Options& options_;
  Solution& solution_;
  const Poll& poll_;
  const SvrLoops<T>& loops_ = svr_loops<T>();
  Variables all_, active_;
  std::vector<size_t> active_rows_;
  RowCache<T> cache_;  // Of the active rows, and their active columns only.
  double largest_beta_ = 0;
  std::uint64_t work_ = 0, next_poll_ = 0;
  double step_work_ = 0, step_work_at_newton_ = 0;
};

}  // namespace

Solution cold_start(const double* y, size_t size) {
  return {std::vector<double>(size), std::vector<double>(y, y + size)};
}

template <class T>
void solve(KernelRows<T>& kernel, const Options& options, const std::vector<size_t>& left_out,
           Solution& solution, const Poll& poll) {
  Solver<T>(kernel, options, left_out, solution, poll).run();
}

template void solve(KernelRows<float>&, const Options&, const std::vector<size_t>&, Solution&,
                    const Poll&);
template void solve(KernelRows<double>&, const Options&, const std::vector<size_t>&, Solution&,
                    const Poll&);

}  // namespace femcore::svr
