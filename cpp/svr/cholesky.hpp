// A Cholesky factor that follows its matrix as rows come and go.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <vector>

#include "svr/buffer.hpp"

namespace femcore::svr {

// H = R' R, with R upper triangular.
class Cholesky {
 public:
  explicit Cholesky(std::size_t capacity);

  bool full() const { return size_ == capacity_; }

  // Adds a last row and column to H, unless its squared pivot would be under `least`. `column`
  // holds the entries above the diagonal, and is overwritten.
  bool append(double* column, double diagonal, double least);
  // Removes a row and column of H. Each of `solved`, the result of solve_lower for some vector,
  // becomes the result for that vector without the entry.
  void remove(std::size_t index, std::initializer_list<std::vector<double>*> solved);

  void solve_lower(double* x) const;  // x = inverse(R') x
  void solve_upper(double* x) const;  // x = inverse(R) x

 private:
  std::size_t capacity_, size_ = 0;
  Buffer<double> values_;
  std::vector<double*> rows_;  // Each starts at its diagonal entry.
};

}  // namespace femcore::svr
