// Weighted means of frames' values, with what their standard errors need.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace femcore {

// Neighbouring frames are much alike. Runs of this many voiced ones, about a syllable, are not.
inline constexpr std::size_t kSyllableFrames = 25;

// A frame's terms are its weight, and its weight times each of its values. Returns the terms' sums,
// followed by the matrix of products of their sums within a syllable, added over the syllables.
std::vector<double> syllable_sums(const float* weights, const std::vector<const float*>& values,
                                  std::size_t count);

// From those sums: the effective number of syllables, and the variance among them of the values'
// sum, where each value has its slope.
std::pair<double, double> syllable_unevenness(const double* sums,
                                              const std::vector<double>& slopes);

}  // namespace femcore
