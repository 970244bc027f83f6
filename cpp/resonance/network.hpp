// Reads the shift of the resonances from each frame: see python/femcore/features/resonance.py.
#pragma once

#include <cstddef>
#include <utility>

#include "network/dense.hpp"

namespace femcore {

// The network reads every kResonanceStep-th voiced frame, with its neighbours at that distance.
inline constexpr int kResonanceStep = 3;

class ResonanceNetwork {
 public:
  // The inputs are three frames' features and log F0. The outputs are the shift, and its precision
  // before a softplus.
  explicit ResonanceNetwork(DenseNetwork network) : network_(std::move(network)) {}

  int dimensions() const { return network_.inputs() / 3; }

  // Of features[count][dimensions()], writes each frame's shift, and its weight times its
  // precision.
  void read(const float* features, const float* f0, const float* weights, std::size_t count,
            float* shifts, float* precisions) const;

 private:
  DenseNetwork network_;
};

}  // namespace femcore
