// Linear and RBF kernel values of feature vectors.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "runtime/parallel.hpp"
#include "svr/buffer.hpp"

namespace femcore::svr {

// A row-major matrix that someone else owns.
template <class T>
struct View {
  const T* values;
  std::size_t rows, columns;
  const T* row(std::size_t index) const { return values + index * columns; }
};

template <class In>
std::vector<double> column_means(View<In> x);

// Whether the rows' inner products keep their digits in single precision: they are well inside its
// range, and an offset common to all rows does not dwarf the differences between them.
bool floats_hold_products(View<float> x);

// The rows of x, less `centre`, rounded to T and packed for multiplication. With `gamma`, which
// needs T = double, the kernel is exp(-gamma |a - b|^2); without, it is a . b. Every method rounds
// alike, so a kernel value does not depend on which of them computed it.
template <class T>
class Features {
 public:
  template <class In>
  Features(View<In> x, const std::vector<double>& centre, std::optional<double> gamma);

  std::size_t size() const { return size_; }
  // size(), rounded up to whole panels.
  std::size_t padded_size() const { return squares_.size(); }
  double diagonal(std::size_t i) const { return gamma_ ? 1 : squares_[i]; }

  // Writes padded_size() values: the kernel of row i of `other` with each row here.
  void kernel_row(const Features& other, std::size_t i, T* out) const;
  // Writes the whole size() x size() matrix.
  void kernel_matrix(T* out, const Poll& poll) const;

 private:
  const T* at(std::size_t row, std::size_t column) const;
  void finish(T* products, double square, std::size_t first, std::size_t count) const;
  void kernel_block(std::size_t first_row, std::size_t first_column, T* out) const;

  std::size_t size_, depth_;
  std::optional<double> gamma_;
  Buffer<T> panels_;
  std::vector<T> squares_;
};

}  // namespace femcore::svr
