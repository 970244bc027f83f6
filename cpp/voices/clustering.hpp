// Finds the voices among all the pieces of a take at once.
//
// The model is that of VBx (Landini, Profant, Diez and Burget 2022). Voice s has a centre y_s, and
// piece t has a place x_t, a weight w_t and a voice z_t:
//
//   y_s ~ N(0, diag(between))
//   x_t ~ N(y_{z_t}, I / w_t)
//   z_t = z_{t-1}, or with the chance r_t is drawn anew, with the voices' shares pi
//
// The chance r_t grows with the pause before the piece. Variational Bayes alternates between the
// posterior of the centres, which is Gaussian, and that of z, from the forward-backward algorithm.
// Neighbouring pieces are not independent, so each one's log-likelihood is scaled down.
//
// Under that model, any small but lasting difference would make two voices of a long take. So
// clusters are also merged, by the odds that they have one centre when each one's mean may lie off
// it for good: mean ~ N(y, (lasting + 1 / weight) I). Speech that only repeats adds no weight
// here. The two steps take turns until none merges.
//
// tests/core/test_voices.py has the same steps in plain NumPy.
#pragma once

#include <cstddef>
#include <vector>

#include "voices/merging.hpp"

namespace femcore::voices {

struct Clustering {
  std::vector<Cluster> voices;
  std::vector<int> labels;  // each piece's voice
};

// `expected` is the number of voices, or 0 if that is not known. There are fewer only if no more
// can be told apart.
Clustering find_voices(const Pieces& pieces, const Vector& between, std::size_t expected);

// Merges the clusters that are one voice, and returns their new numbers. They may be of several
// sections of a take.
std::vector<int> link_voices(std::vector<Cluster>& clusters, const Vector& between,
                             std::size_t expected);

}  // namespace femcore::voices
