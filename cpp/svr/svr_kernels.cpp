#include "svr/svr_kernels.hpp"

#include "simd/vec.hpp"

namespace femcore::FEMCORE_LEVEL {
namespace {

using std::size_t;

constexpr size_t kWideLanes = kLanes / 2;
using Wide = double __attribute__((vector_size(8 * kWideLanes)));
using WideBits = std::uint64_t __attribute__((vector_size(8 * kWideLanes)));
constexpr double kInfinity = __builtin_inf();

template <class V, class T>
V read(const T* from) {
  V value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}

template <class V, class T>
void write(T* to, V value) {
  __builtin_memcpy(to, &value, sizeof value);
}

Wide wide(const double* from) { return read<Wide>(from); }

// Lane by lane, because GCC 12 splits __builtin_convertvector into halves.
Wide wide(const float* from) {
  Wide value;
  for (size_t lane = 0; lane < kWideLanes; ++lane) value[lane] = from[lane];
  return value;
}

Wide all(double value) { return value - Wide{}; }

// Row numbers are kept as doubles: SSE2 cannot select among 64-bit integers.
Wide lane_numbers() {
  Wide numbers;
  for (size_t lane = 0; lane < kWideLanes; ++lane) numbers[lane] = static_cast<double>(lane);
  return numbers;
}

// The highest value seen in each lane, and its row.
struct Leader {
  Wide value = all(-kInfinity);
  Wide row = {};

  void offer(Wide values, Wide rows) {
    const auto higher = values > value;
    row = higher ? rows : row;
    value = higher ? values : value;
  }

  // Of equal values the first row wins, so that the width of a vector does not matter.
  void reduce(double& best, size_t& best_row) const {
    best = value[0];
    for (size_t lane = 1; lane < kWideLanes; ++lane) best = value[lane] > best ? value[lane] : best;
    const Wide rows = value == best ? row : all(kInfinity);
    double first = rows[0];
    for (size_t lane = 1; lane < kWideLanes; ++lane)
      first = rows[lane] < first ? rows[lane] : first;
    best_row = static_cast<size_t>(first);
  }
};

template <class T>
Extremes move(const Slopes& slopes, const T* row_i, const T* row_j, double step) {
  const auto [residual, up_offset, down_offset, diagonal, size] = slopes;
  Leader up;
  Wide lowest = all(kInfinity), rows = lane_numbers();
  size_t k = 0;
  for (; k + kWideLanes <= size; k += kWideLanes, rows += double{kWideLanes}) {
    const Wide moved = wide(residual + k) - step * (wide(row_i + k) - wide(row_j + k));
    write(residual + k, moved);
    up.offer(moved + wide(up_offset + k), rows);
    const Wide down = moved + wide(down_offset + k);
    lowest = down < lowest ? down : lowest;
  }
  Extremes found{0, kInfinity, 0};
  up.reduce(found.highest_up, found.highest);
  for (size_t lane = 0; lane < kWideLanes; ++lane) {
    if (lowest[lane] < found.lowest_down) found.lowest_down = lowest[lane];
  }
  for (; k < size; ++k) {
    const double moved = residual[k] -= step * (double{row_i[k]} - row_j[k]);
    if (moved + up_offset[k] > found.highest_up) {
      found.highest_up = moved + up_offset[k];
      found.highest = k;
    }
    if (moved + down_offset[k] < found.lowest_down) found.lowest_down = moved + down_offset[k];
  }
  return found;
}

template <class T>
size_t partner(const Slopes& slopes, const T* row_i, double up_i, double diagonal_i,
               double least_curvature) {
  const auto [residual, up_offset, down_offset, diagonal, size] = slopes;
  // Fractions gain^2 / curvature are compared crosswise, since division would set the pace.
  Wide top = {}, bottom = all(1), best_rows = {}, rows = lane_numbers();
  size_t k = 0;
  for (; k + kWideLanes <= size; k += kWideLanes, rows += double{kWideLanes}) {
    Wide gain = up_i - (wide(residual + k) + wide(down_offset + k));
    gain = gain > 0 ? gain * gain : Wide{};
    Wide curvature = diagonal_i + wide(diagonal + k) - 2 * wide(row_i + k);
    curvature = curvature > least_curvature ? curvature : all(least_curvature);
    const auto better = gain * bottom > top * curvature;
    top = better ? gain : top;
    bottom = better ? curvature : bottom;
    best_rows = better ? rows : best_rows;
  }
  double best;
  size_t best_row;
  Leader{top / bottom, best_rows}.reduce(best, best_row);
  for (; k < size; ++k) {
    const double gain = up_i - (residual[k] + down_offset[k]);
    const double curvature = diagonal_i + diagonal[k] - 2.0 * row_i[k];
    const double decrease =
        gain * gain / (curvature > least_curvature ? curvature : least_curvature);
    if (gain > 0 && decrease > best) {
      best = decrease;
      best_row = k;
    }
  }
  return best_row;
}

template <class T>
void add_scaled(double* out, const T* row, double scale, size_t size) {
  size_t k = 0;
  for (; k + kWideLanes <= size; k += kWideLanes) {
    write(out + k, wide(out + k) + scale * wide(row + k));
  }
  for (; k < size; ++k) out[k] += scale * row[k];
}

template <class T>
double dot(const double* a, const T* b, size_t size) {
  constexpr size_t kChains = 4;
  Wide sums[kChains] = {};
  size_t k = 0;
  while (k + kChains * kWideLanes <= size) {
    for (Wide& sum : sums) {
      sum += wide(a + k) * wide(b + k);
      k += kWideLanes;
    }
  }
  for (; k + kWideLanes <= size; k += kWideLanes) sums[0] += wide(a + k) * wide(b + k);
  const Wide lanes = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  double total = 0;
  for (size_t lane = 0; lane < kWideLanes; ++lane) total += lanes[lane];
  for (; k < size; ++k) total += a[k] * b[k];
  return total;
}

template <class T>
bool within(const T* values, size_t size, T limit) {
  size_t inside = 0;  // No early exit, so that the loop vectorises.
  for (size_t k = 0; k < size; ++k) inside += (values[k] >= -limit) & (values[k] <= limit);
  return inside == size;
}

// A block of kRows x 3 vectors of sums stays in registers.
template <class T, class V, size_t kRows>
void multiply_block(const T* a, const T* panel, size_t depth, T* out) {
  constexpr size_t kStep = sizeof(V) / sizeof(T);
  V sums[kRows][3] = {};
  for (size_t k = 0; k < depth; ++k, a += kPanel<T>, panel += kPanel<T>) {
    const V b0 = read<V>(panel), b1 = read<V>(panel + kStep), b2 = read<V>(panel + 2 * kStep);
#pragma GCC unroll 8
    for (size_t r = 0; r < kRows; ++r) {
      sums[r][0] += a[r] * b0;
      sums[r][1] += a[r] * b1;
      sums[r][2] += a[r] * b2;
    }
  }
#pragma GCC unroll 8
  for (size_t r = 0; r < kRows; ++r) {
#pragma GCC unroll 3
    for (size_t v = 0; v < 3; ++v) {
      T* to = out + r * kPanel<T> + v * kStep;
      write(to, read<V>(to) + sums[r][v]);
    }
  }
}

template <class T, class V, size_t kRows>
void tile(const T* a, const T* panel, size_t depth, T* out) {
  constexpr size_t kFit = kLanes == 16 ? 8 : 4;  // AVX-512 has twice the registers.
  constexpr size_t kBlockRows = kRows < kFit ? kRows : kFit;
  for (size_t r = 0; r < kRows; r += kBlockRows) {
    for (size_t c = 0; c < kPanel<T>; c += 3 * sizeof(V) / sizeof(T)) {
      multiply_block<T, V, kBlockRows>(a + r, panel + c, depth, out + r * kPanel<T> + c);
    }
  }
}

// e^x for x <= 0, to about 1e-14 relative. Results below e^-200 are 0, so that no product with one
// is subnormal.
Wide exp_negative(Wide x) {
  const auto vanishes = x < -200;
  x = vanishes ? Wide{} : x;
  constexpr double kRounder = 6755399441055744.0;  // 1.5 * 2^52: see exp in simd/vec.hpp.
  const Wide shifted = x * 1.4426950408889634 + kRounder;
  const Wide n = shifted - kRounder;
  const Wide r = x - n * 0.6931471803691238 - n * 1.9082149292705877e-10;  // ln 2 in two parts
  Wide series = all(1);
#pragma GCC unroll 11
  for (int power = 11; power > 0; --power) series = series * (r * (1.0 / power)) + 1;
  return vanishes ? Wide{} : (Wide)((WideBits)series + ((WideBits)shifted << 52));
}

void to_rbf(double* products, double square, const double* squares, double gamma, size_t size) {
  for (size_t k = 0; k < size; k += kWideLanes) {
    const Wide distance = (square + wide(squares + k)) - 2 * wide(products + k);
    write(products + k, exp_negative(distance > 0 ? -gamma * distance : Wide{}));
  }
}

void rotate(double* __restrict a, double* __restrict b, double cosine, double sine, size_t size) {
  for (size_t k = 0; k < size; ++k) {
    const double first = a[k], second = b[k];
    a[k] = cosine * first + sine * second;
    b[k] = cosine * second - sine * first;
  }
}

template <class T, class V>
constexpr SvrLoops<T> kLoops = {
    move<T>, partner<T>, add_scaled<T>, dot<T>, within<T>, tile<T, V, kTileRows>, tile<T, V, 1>};

}  // namespace

const SvrKernels svr_kernels_table = {kLoops<float, Vec>, kLoops<double, Wide>, to_rbf, rotate};

}  // namespace femcore::FEMCORE_LEVEL
