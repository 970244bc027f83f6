// The SVR's hot loops, for kernel matrices stored as T (float or double).
#pragma once

#include <cstddef>

#include "simd/dispatch.hpp"

namespace femcore {

// The two ends of the optimality gap. The symbols are those of svr/solver.hpp.
struct Extremes {
  double highest_up;
  double lowest_down;
  std::size_t highest;  // The first row that reaches highest_up.
};

// Per-row solver state, `size` values each. up = residual + up_offset, and likewise down.
struct Slopes {
  double* residual;
  const double* up_offset;
  const double* down_offset;
  const double* diagonal;
  std::size_t size;
};

// Feature vectors are packed in panels of kPanel<T> rows, stored column by column.
template <class T>
inline constexpr std::size_t kPanel = 192 / sizeof(T);
// Rows that `tile` multiplies at once. It divides kPanel.
inline constexpr std::size_t kTileRows = 8;
// Products are summed in runs of this many columns: it keeps a run of one panel in the first-level
// cache, and rounding errors small.
inline constexpr std::size_t kRun = 128;

template <class T>
struct SvrLoops {
  // residual -= step * (row_i - row_j); returns the extremes after that.
  Extremes (*move)(const Slopes& slopes, const T* row_i, const T* row_j, double step);
  // The row j with down_j < up_i whose pairing with i promises the largest decrease.
  std::size_t (*partner)(const Slopes& slopes, const T* row_i, double up_i, double diagonal_i,
                         double least_curvature);
  // out += scale * row
  void (*add_scaled)(double* out, const T* row, double scale, std::size_t size);
  double (*dot)(const double* a, const T* b, std::size_t size);
  // Whether every magnitude is at most `limit`. NaN is not.
  bool (*within)(const T* values, std::size_t size, T limit);
  // out[r][c] += sum over k < depth of a[k][r] * panel[k][c], for r < kTileRows and c < kPanel.
  // `a` points into a panel too.
  void (*tile)(const T* a, const T* panel, std::size_t depth, T* out);
  // The same for r = 0 alone, with the same rounding.
  void (*tile_row)(const T* a, const T* panel, std::size_t depth, T* out);
};

struct SvrKernels {
  SvrLoops<float> floats;
  SvrLoops<double> doubles;
  // Turns inner products with one vector into exp(-gamma * squared distance), given the squared
  // lengths of that vector and of the others. `size` is a multiple of kPanel.
  void (*to_rbf)(double* products, double square, const double* squares, double gamma,
                 std::size_t size);
  // (a, b) = (cosine * a + sine * b, cosine * b - sine * a)
  void (*rotate)(double* a, double* b, double cosine, double sine, std::size_t size);
};

FEMCORE_DECLARE_KERNELS(SvrKernels, svr_kernels)

template <class T>
const SvrLoops<T>& svr_loops() {
  if constexpr (sizeof(T) == sizeof(float)) {
    return svr_kernels().floats;
  } else {
    return svr_kernels().doubles;
  }
}

}  // namespace femcore
