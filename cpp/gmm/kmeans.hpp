// A starting point for EM: greedy k-means++ seeds (Arthur and Vassilvitskii 2007), and the
// weights, means and variances of the frames nearest to each.
#pragma once

#include <cstdint>

#include "gmm/mixture.hpp"

namespace femcore {

// Variances may be zero: EM floors them.
MixtureParameters kmeans_start(FrameView frames, std::size_t components, std::uint64_t seed,
                               const Poll& poll);

}  // namespace femcore
