#include "svr/newton.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "svr/cholesky.hpp"

namespace femcore::svr {

using std::size_t;

namespace {

constexpr size_t kMostFreeRows = 4096;  // Bounds the factor at 128 MiB.

size_t count_free(const Variables& v) {
  size_t free = 0;
  for (size_t i = 0; i < v.size(); ++i) free += v.is_free(i);
  return free;
}

class Newton {
 public:
  Newton(const Variables& v, const Options& options, const NewtonAccess& access, size_t capacity)
      : v_(v), options_(options), access_(access), factor_(capacity), joined_(v.size()) {
    for (size_t i = 0; i < v.size(); ++i) {
      if (v.is_free(i)) rho_ += std::abs(v.diagonal[i]);
    }
    const double free = static_cast<double>(count_free(v));
    rho_ = rho_ / free + 1e-100;
    relative_delta_ = std::max(access.rounding, 1e-14) * std::sqrt(free);
  }

  std::int64_t run(double tol, double max_work, std::int64_t max_steps) {
    for (size_t i = 0; i < v_.size(); ++i) {
      if (v_.is_free(i)) join(i, v_.beta[i] > 0);
    }
    while (!rows_.empty() && work_ < max_work && steps_ < max_steps) {
      const bool moved = descend(max_steps);
      if (gap(v_.extremes()) < tol || rows_.empty()) break;
      if (!join_violators(tol) && !moved) break;
    }
    return steps_;
  }

 private:
  // A row of F, which stays within low..high.
  struct Member {
    double beta, low, high;
  };

  double slope(size_t member) const {
    const double shift = members_[member].high > 0 ? -options_.epsilon : options_.epsilon;
    return v_.residual[rows_[member]] + shift;
  }

  void spend(size_t work) {
    work_ += static_cast<double>(work + 1000);
    access_.spend(work);
  }

  // Fails if H would not be positive definite, as when K is not a true kernel matrix.
  bool join(size_t i, bool positive) {
    if (factor_.full()) return false;
    std::vector<double> column(rows_.size());
    access_.gather(i, rows_, column.data());
    for (double& value : column) value += rho_;
    const double delta = relative_delta_ * (std::abs(v_.diagonal[i]) + rho_);
    spend(rows_.size() * rows_.size() / 2);
    if (!factor_.append(column.data(), v_.diagonal[i] + rho_ + delta, delta / 4)) return false;
    rows_.push_back(i);
    members_.push_back({v_.beta[i], positive ? 0 : -options_.c, positive ? options_.c : 0});
    joined_[i] = true;
    return true;
  }

  bool join_violators(double tol) {
    double b = 0;
    for (size_t m = 0; m < rows_.size(); ++m) b += slope(m);
    b /= static_cast<double>(rows_.size());
    std::vector<std::pair<double, size_t>> worst_first;
    for (size_t i = 0; i < v_.size(); ++i) {
      const double violation = std::max(v_.up(i) - b, b - v_.down(i));
      if (!joined_[i] && violation > tol / 4) worst_first.emplace_back(-violation, i);
    }
    const size_t count = std::min(worst_first.size(), 2 + rows_.size() / 64);
    std::partial_sort(worst_first.begin(), worst_first.begin() + count, worst_first.end());
    spend(8 * v_.size());
    bool any = false;
    for (size_t k = 0; k < count; ++k) {
      const size_t i = worst_first[k].second;
      any |= join(i, v_.beta[i] == 0 ? v_.up(i) > b : v_.beta[i] > 0);
    }
    return any;
  }

  // Goes to the minimum over F, dropping the rows that reach a stop. Returns whether beta changed.
  bool descend(std::int64_t max_steps) {
    const auto& loops = svr_loops<double>();
    // With u = inverse(R') 1 and w = inverse(R') (g - b): sum p = u . w, and p = inverse(R) w.
    std::vector<double> u(rows_.size(), 1), w(rows_.size()), p;
    for (size_t m = 0; m < rows_.size(); ++m) w[m] = slope(m) - slope(0);
    factor_.solve_lower(u.data());
    factor_.solve_lower(w.data());
    spend(rows_.size() * rows_.size());

    bool moved = false;
    const auto commit = [&](size_t m) {
      if (members_[m].beta == v_.beta[rows_[m]]) return;
      access_.assign(rows_[m], members_[m].beta);
      work_ += static_cast<double>(v_.size());
      moved = true;
    };
    while (rows_.size() > 1 && steps_ < max_steps) {
      const size_t size = rows_.size();
      ++steps_;
      spend(size * size);
      const double b = loops.dot(u.data(), w.data(), size) / loops.dot(u.data(), u.data(), size);
      loops.add_scaled(w.data(), u.data(), -b, size);
      p = w;
      factor_.solve_upper(p.data());
      const double drift = std::accumulate(p.begin(), p.end(), 0.0) / static_cast<double>(size);
      if (!std::isfinite(drift)) break;

      double step = 1;
      size_t blocked = size;
      for (size_t m = 0; m < size; ++m) {
        p[m] -= drift;
        const double room = (p[m] > 0 ? members_[m].high : members_[m].low) - members_[m].beta;
        if (std::abs(room) < step * std::abs(p[m])) {
          step = room / p[m];
          blocked = m;
        }
      }
      for (size_t m = 0; m < size; ++m) {
        Member& member = members_[m];
        member.beta = std::clamp(member.beta + step * p[m], member.low, member.high);
        w[m] *= 1 - step;
      }
      if (blocked == size) break;
      members_[blocked].beta = p[blocked] > 0 ? members_[blocked].high : members_[blocked].low;
      commit(blocked);
      factor_.remove(blocked, {&u, &w});
      joined_[rows_[blocked]] = false;
      rows_.erase(rows_.begin() + blocked);
      members_.erase(members_.begin() + blocked);
    }
    for (size_t m = 0; m < rows_.size(); ++m) commit(m);
    return moved;
  }

  const Variables& v_;
  const Options& options_;
  const NewtonAccess& access_;
  Cholesky factor_;
  std::vector<size_t> rows_;  // F
  std::vector<Member> members_;
  std::vector<bool> joined_;
  double rho_ = 0, relative_delta_ = 0, work_ = 0;
  std::int64_t steps_ = 0;
};

}  // namespace

double newton_cost(const Variables& variables) {
  const size_t free = count_free(variables);
  if (free == 0 || free > kMostFreeRows) return kInfinity;
  const double f = static_cast<double>(free);
  return f * f * f / 2 + 10 * (f + 10) * static_cast<double>(variables.size());
}

std::int64_t newton(const Variables& variables, const Options& options, double tol, double max_work,
                    std::int64_t max_steps, const NewtonAccess& access) {
  const size_t capacity =
      std::min({variables.size(), 2 * count_free(variables) + 64, kMostFreeRows});
  return Newton(variables, options, access, capacity).run(tol, max_work, max_steps);
}

}  // namespace femcore::svr
