// Chosen bins of a discrete Fourier transform of any length, for several signals at once.
#pragma once

#include "simd/dispatch.hpp"

namespace femcore {

inline constexpr int kDftSignals = 16;

// The signals' values at one time, or in one bin.
struct DftRow {
  float real[kDftSignals], imaginary[kDftSignals];
};

struct DftPlan {
  int size, factor;       // `factor` divides `size`, and is quickest near its root
  const float* twiddles;  // the cosine and sine of -2 pi n / size in turn
  bool real;              // whether the signals have no imaginary part, which halves the first pass
};

struct DftKernels {
  // Overwrites signals[size] with a first pass, of which `scratch[factor]` holds a part at a time.
  void (*transform)(const DftPlan& plan, DftRow* signals, DftRow* scratch, const int* bins,
                    int count, DftRow* out);
};

FEMCORE_DECLARE_KERNELS(DftKernels, dft_kernels)

}  // namespace femcore
