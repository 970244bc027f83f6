// The distribution of F0, in tenths of a semitone from 50 Hz up. It adds across passages and takes.
#pragma once

#include <array>
#include <cstddef>

#include "runtime/aligned.hpp"

namespace femcore {

// Natural logarithms. Anything under 1 Hz counts as that, and so does NaN.
UnsetVector<float> log_pitch(const float* f0, std::size_t frames);

class PitchHistogram {
 public:
  // The first and last bins also take what lies beyond them.
  void add(const float* log_f0, const float* weights, std::size_t frames);
  void merge(const PitchHistogram& other);

  // In Hz, for rising shares between 0 and 1, with each bin's count spread evenly over it.
  template <std::size_t kCount>
  std::array<double, kCount> quantiles(std::array<double, kCount> shares) const {
    to_quantiles(shares.data(), kCount);
    return shares;
  }

  double sd_semitones() const;

 private:
  static constexpr int kBinsPerOctave = 120, kPitchBins = 4 * kBinsPerOctave;

  void to_quantiles(double* shares, std::size_t count) const;
  double total() const;

  std::array<double, kPitchBins> counts_{};
};

}  // namespace femcore
