// The rows of a symmetric kernel matrix, wherever they come from.
#pragma once

#include <cstddef>
#include <vector>

#include "svr/gram.hpp"
#include "svr/row_cache.hpp"

namespace femcore::svr {

template <class T>
class KernelRows {
 public:
  // Reads a finished matrix in place. Threads may share this kind.
  explicit KernelRows(View<T> gram) : matrix_(gram.values), diagonal_(gram.rows) {
    for (std::size_t i = 0; i < size(); ++i) diagonal_[i] = gram.row(i)[i];
  }

  // Computes the whole matrix if it fits in `bytes`, and otherwise each row when it is asked for.
  KernelRows(const Features<T>& features, std::size_t bytes, const Poll& poll)
      : features_(&features), diagonal_(features.size()) {
    for (std::size_t i = 0; i < size(); ++i) diagonal_[i] = features.diagonal(i);
    if (size() <= bytes / sizeof(T) / size()) {
      whole_ = Buffer<T>(size() * size());
      features.kernel_matrix(whole_.data(), poll);
      matrix_ = whole_.data();
    } else {
      cache_.reset(size(), features.padded_size(), bytes);
      poll_ = &poll;
    }
  }

  std::size_t size() const { return diagonal_.size(); }
  const std::vector<double>& diagonal() const { return diagonal_; }

  // The last two rows returned are valid.
  const T* row(std::size_t i) {
    if (matrix_ != nullptr) return matrix_ + i * size();
    (*poll_)();
    return cache_.get(i, [&](T* out) { features_->kernel_row(*features_, i, out); });
  }

 private:
  const T* matrix_ = nullptr;
  const Features<T>* features_ = nullptr;
  const Poll* poll_ = nullptr;
  std::vector<double> diagonal_;
  Buffer<T> whole_;
  RowCache<T> cache_;
};

}  // namespace femcore::svr
