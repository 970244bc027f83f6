// A few seconds of samples, with the sums over each hop that hum.hpp and ceiling.hpp start from.
#pragma once

#include <vector>

#include "dsp/waveform_kernels.hpp"

namespace femcore {

struct Waveform {
  explicit Waveform(Samples all)
      : samples(all),
        hops(static_cast<int>(all.count / kHop)),
        sums(hops),
        squares(hops),
        products(hops) {
    waveform_kernels().sum_hops(samples, hops, sums.data(), squares.data(), products.data());
  }

  float operator[](int n) const { return samples[n]; }

  Samples samples;
  int hops;
  std::vector<float> sums, squares, products;
};

}  // namespace femcore
