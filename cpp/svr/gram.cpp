#include "svr/gram.hpp"

#include <algorithm>
#include <type_traits>

#include "svr/svr_kernels.hpp"

namespace femcore::svr {

using std::size_t;

namespace {

// Rows that are multiplied with one panel after another, and so stay in the second-level cache.
template <class T>
constexpr size_t kBlockRows = 2 * kPanel<T>;

}  // namespace

template <class In>
std::vector<double> column_means(View<In> x) {
  std::vector<double> means(x.columns);
  for (size_t i = 0; i < x.rows; ++i) {
    svr_loops<In>().add_scaled(means.data(), x.row(i), 1, x.columns);
  }
  for (double& mean : means) mean /= static_cast<double>(std::max<size_t>(x.rows, 1));
  return means;
}

bool floats_hold_products(View<float> x) {
  const std::vector<double> means = column_means(x);
  const double offset = svr_loops<double>().dot(means.data(), means.data(), x.columns);
  std::vector<double> row(x.columns);
  double total = 0;
  for (size_t i = 0; i < x.rows; ++i) {
    std::copy_n(x.row(i), x.columns, row.begin());
    total += svr_loops<float>().dot(row.data(), x.row(i), x.columns);
  }
  const double spread = total / static_cast<double>(x.rows) - offset;
  return total < 1e30 && spread > 1e-20 && offset < 10 * spread;
}

template <class T>
template <class In>
Features<T>::Features(View<In> x, const std::vector<double>& centre, std::optional<double> gamma)
    : size_(x.rows),
      depth_(x.columns),
      gamma_(gamma),
      panels_(round_up(size_, kPanel<T>) * depth_),
      squares_(round_up(size_, kPanel<T>)) {
  parallel_for(padded_size() / kPanel<T>, [&](size_t index) {
    const size_t first = index * kPanel<T>, rows = std::min(kPanel<T>, size_ - first);
    T* panel = panels_.data() + first * depth_;
    if (rows < kPanel<T>) std::fill_n(panel, kPanel<T> * depth_, T{0});
    alignas(64) T products[kPanel<T> * kPanel<T>] = {};
    for (size_t start = 0; start < depth_; start += kRun) {
      const size_t end = std::min(start + kRun, depth_);
      for (size_t r = 0; r < rows; ++r) {
        const In* row = x.row(first + r);
        for (size_t k = start; k < end; ++k) {
          panel[k * kPanel<T> + r] = static_cast<T>(row[k] - centre[k]);
        }
      }
      for (size_t r = 0; r < rows; r += kTileRows) {
        svr_loops<T>().tile(at(first + r, start), at(first, start), end - start,
                            products + r * kPanel<T>);
      }
    }
    for (size_t r = 0; r < rows; ++r) squares_[first + r] = products[r * kPanel<T> + r];
  });
}

template <class T>
const T* Features<T>::at(size_t row, size_t column) const {
  return panels_.data() + (row / kPanel<T> * depth_ + column) * kPanel<T> + row % kPanel<T>;
}

template <class T>
void Features<T>::finish([[maybe_unused]] T* products, [[maybe_unused]] double square,
                         [[maybe_unused]] size_t first, [[maybe_unused]] size_t count) const {
  if constexpr (std::is_same_v<T, double>) {
    if (gamma_) svr_kernels().to_rbf(products, square, squares_.data() + first, *gamma_, count);
  }
}

template <class T>
void Features<T>::kernel_row(const Features& other, size_t i, T* out) const {
  const auto tile_row = svr_loops<T>().tile_row;
  std::fill_n(out, padded_size(), T{0});
  for (size_t first = 0; first < size_; first += kPanel<T>) {
    for (size_t k = 0; k < depth_; k += kRun) {
      tile_row(other.at(i, k), at(first, k), std::min(kRun, depth_ - k), out + first);
    }
  }
  finish(out, other.squares_[i], 0, padded_size());
}

// One block of rows against one panel, written to both sides of the diagonal.
template <class T>
void Features<T>::kernel_block(size_t first_row, size_t first_column, T* out) const {
  const auto tile = svr_loops<T>().tile;
  const size_t rows =
      std::min({kBlockRows<T>, size_ - first_row, first_column + kPanel<T> - first_row});
  const size_t columns = std::min(kPanel<T>, size_ - first_column);
  alignas(64) T block[kBlockRows<T>][kPanel<T>] = {};
  for (size_t k = 0; k < depth_; k += kRun) {
    for (size_t r = 0; r < rows; r += kTileRows) {
      tile(at(first_row + r, k), at(first_column, k), std::min(kRun, depth_ - k), block[r]);
    }
  }
  for (size_t r = 0; r < rows; ++r) {
    finish(block[r], squares_[first_row + r], first_column, kPanel<T>);
    std::copy_n(block[r], columns, out + (first_row + r) * size_ + first_column);
  }
  for (size_t c = 0; c < columns; ++c) {
    T* mirror = out + (first_column + c) * size_ + first_row;
    for (size_t r = 0; r < rows; ++r) mirror[r] = block[r][c];
  }
}

template <class T>
void Features<T>::kernel_matrix(T* out, const Poll& poll) const {
  for (size_t first_row = 0; first_row < size_; first_row += kBlockRows<T>) {
    poll();
    parallel_for((padded_size() - first_row) / kPanel<T>, [&](size_t panel) {
      kernel_block(first_row, first_row + panel * kPanel<T>, out);
    });
  }
}

template std::vector<double> column_means(View<float>);
template std::vector<double> column_means(View<double>);
template class Features<float>;
template class Features<double>;
template Features<float>::Features(View<float>, const std::vector<double>&, std::optional<double>);
template Features<float>::Features(View<double>, const std::vector<double>&, std::optional<double>);
template Features<double>::Features(View<float>, const std::vector<double>&, std::optional<double>);
template Features<double>::Features(View<double>, const std::vector<double>&,
                                    std::optional<double>);

}  // namespace femcore::svr
