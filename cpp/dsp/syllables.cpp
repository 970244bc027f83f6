#include "dsp/syllables.hpp"

#include <algorithm>
#include <numeric>

namespace femcore {

std::vector<double> syllable_sums(const float* weights, const std::vector<const float*>& values,
                                  std::size_t count) {
  const std::size_t size = values.size() + 1;
  std::vector<double> totals(size + size * size), terms(size);
  for (std::size_t first = 0; first < count; first += kSyllableFrames) {
    const float *begin = weights + first, *end = weights + std::min(first + kSyllableFrames, count);
    terms[0] = std::accumulate(begin, end, 0.0);
    for (std::size_t i = 1; i < size; ++i) {
      terms[i] = std::inner_product(begin, end, values[i - 1] + first, 0.0);
    }
    for (std::size_t i = 0; i < size; ++i) {
      totals[i] += terms[i];
      for (std::size_t j = 0; j < size; ++j) totals[size * (i + 1) + j] += terms[i] * terms[j];
    }
  }
  return totals;
}

std::pair<double, double> syllable_unevenness(const double* sums,
                                              const std::vector<double>& slopes) {
  const std::size_t size = slopes.size() + 1;
  const double weight = sums[0], *products = sums + size;
  const double mean = std::inner_product(slopes.begin(), slopes.end(), sums + 1, 0.0) / weight;
  const auto factor = [&](std::size_t term) { return term == 0 ? -mean : slopes[term - 1]; };
  double squares = 0;
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j)
      squares += products[i * size + j] * factor(i) * factor(j);
  }
  return {weight * weight / products[0], std::max(squares, 0.0) / products[0]};
}

}  // namespace femcore
