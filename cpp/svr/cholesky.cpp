#include "svr/cholesky.hpp"

#include <algorithm>
#include <cmath>

#include "svr/svr_kernels.hpp"

namespace femcore::svr {

using std::size_t;

Cholesky::Cholesky(size_t capacity) : capacity_(capacity), values_(capacity * (capacity + 8)) {
  // The padding keeps a column from falling on a single cache set.
  for (size_t i = 0; i < capacity; ++i) rows_.push_back(values_.data() + i * (capacity + 8));
}

bool Cholesky::append(double* column, double diagonal, double least) {
  solve_lower(column);
  const double square = diagonal - svr_loops<double>().dot(column, column, size_);
  if (!(square >= least)) return false;
  for (size_t i = 0; i < size_; ++i) rows_[i][size_ - i] = column[i];
  rows_[size_++][0] = std::sqrt(square);
  return true;
}

void Cholesky::remove(size_t index, std::initializer_list<std::vector<double>*> solved) {
  for (size_t i = 0; i < index; ++i) {
    std::copy(rows_[i] + index - i + 1, rows_[i] + size_ - i, rows_[i] + index - i);
  }
  // Givens rotations fold what is left of the row into each row below it.
  const auto rotate = svr_kernels().rotate;
  for (size_t i = index + 1; i < size_; ++i) {
    double* rest = rows_[index] + i - index;
    const double length = std::sqrt(rows_[i][0] * rows_[i][0] + rest[0] * rest[0]);
    const double cosine = rows_[i][0] / length, sine = rest[0] / length;
    rotate(rows_[i], rest, cosine, sine, size_ - i);
    for (auto* x : solved) rotate(&(*x)[i], &(*x)[index], cosine, sine, 1);
  }
  for (auto* x : solved) x->erase(x->begin() + index);
  std::rotate(rows_.begin() + index, rows_.begin() + index + 1, rows_.begin() + size_);
  --size_;
}

void Cholesky::solve_lower(double* x) const {
  const auto add_scaled = svr_loops<double>().add_scaled;
  for (size_t i = 0; i < size_; ++i) {
    x[i] /= rows_[i][0];
    add_scaled(x + i + 1, rows_[i] + 1, -x[i], size_ - i - 1);
  }
}

void Cholesky::solve_upper(double* x) const {
  const auto dot = svr_loops<double>().dot;
  for (size_t i = size_; i-- > 0;) {
    x[i] = (x[i] - dot(x + i + 1, rows_[i] + 1, size_ - i - 1)) / rows_[i][0];
  }
}

}  // namespace femcore::svr
