// Weighted means of frames' values, and how far such a mean varies from take to take.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numeric>

namespace femcore {

// Neighbouring frames are much alike. Runs of this many voiced ones, about a syllable, are not.
inline constexpr std::size_t kSyllableFrames = 25;

struct Unevenness {
  double syllables;  // their effective number
  double variance;   // among them
};

// A frame's terms are its weight, and its weight times each of its kValues values.
template <std::size_t kValues>
class SyllableSums {
 public:
  void add(const float* weights, std::array<const float*, kValues> values, std::size_t count) {
    for (std::size_t first = 0; first < count; first += kSyllableFrames) {
      Terms terms{};
      for (std::size_t t = first; t < std::min(first + kSyllableFrames, count); ++t) {
        terms[0] += weights[t];
        for (std::size_t i = 0; i < kValues; ++i) terms[i + 1] += weights[t] * values[i][t];
      }
      for (std::size_t i = 0; i <= kValues; ++i) {
        totals_[i] += terms[i];
        for (std::size_t j = 0; j <= kValues; ++j) products_[i][j] += terms[i] * terms[j];
      }
    }
  }

  void merge(const SyllableSums& other) {
    for (std::size_t i = 0; i <= kValues; ++i) {
      totals_[i] += other.totals_[i];
      for (std::size_t j = 0; j <= kValues; ++j) products_[i][j] += other.products_[i][j];
    }
  }

  double weight() const { return totals_[0]; }
  double mean(std::size_t value) const { return totals_[value + 1] / weight(); }

  // Of the values' sum, where each value has its slope.
  Unevenness unevenness(std::array<double, kValues> slopes) const {
    Terms factors{-std::inner_product(slopes.begin(), slopes.end(), &totals_[1], 0.0) / weight()};
    std::copy(slopes.begin(), slopes.end(), &factors[1]);
    double squares = 0;
    for (std::size_t i = 0; i <= kValues; ++i) {
      for (std::size_t j = 0; j <= kValues; ++j)
        squares += products_[i][j] * factors[i] * factors[j];
    }
    return {weight() * weight() / products_[0][0], std::max(squares, 0.0) / products_[0][0]};
  }

 private:
  using Terms = std::array<double, kValues + 1>;

  Terms totals_{};
  std::array<Terms, kValues + 1> products_{};  // of the sums within each syllable
};

// How far one voice's measure varies between takes, given how uneven one take is.
struct Variation {
  double floor;             // the half-width that no length of take removes
  double sampling;          // half-widths per standard error of the mean over a take's syllables
  double typical_variance;  // of the syllables within a take, to steady a short take's estimate
  double lasting;           // the share of that variance which no length removes

  // Nine in ten pairs of takes differ by less than the hypotenuse of their half-widths.
  double half_width(Unevenness take) const {
    constexpr double kPriorSyllables = 6;
    const double pooled = (take.syllables * take.variance + kPriorSyllables * typical_variance) /
                          (take.syllables - 1 + kPriorSyllables);
    return std::sqrt(floor * floor + sampling * sampling * pooled * (1 / take.syllables + lasting));
  }
};

}  // namespace femcore
