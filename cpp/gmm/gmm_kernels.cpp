#include "gmm/gmm_kernels.hpp"

#include "simd/shuffle.hpp"

namespace femcore::FEMCORE_LEVEL {
namespace {

// Register blocks, in vectors of components by rows. AVX-512 has twice the registers.
constexpr int kVectors = kLanes == 16 ? 4 : 2;
constexpr int kFrameRows = 4;
constexpr int kMomentRows = 5;

// Posteriors this far below the best are set to zero, before their products turn subnormal.
constexpr float kNegligible = -36.0f;

template <int kRows, int kColumns>
void log_joint_block(const PackedMixture& mixture, const float* frames, int k, float* out) {
  Vec total[kRows][kColumns];
  for (int row = 0; row < kRows; ++row) {
    for (int v = 0; v < kColumns; ++v) total[row][v] = load(mixture.constant + k + v * kLanes);
  }
  const int dimensions = mixture.dimensions;
  const std::size_t width = mixture.width;
  const float* scales = mixture.scale + k;
  const float* shifts = mixture.shift + k;
  for (int d = 0; d < dimensions; ++d, scales += width, shifts += width) {
#pragma GCC unroll 4
    for (int v = 0; v < kColumns; ++v) {
      const Vec scale = load(scales + v * kLanes), shift = load(shifts + v * kLanes);
#pragma GCC unroll 4
      for (int row = 0; row < kRows; ++row) {
        const Vec distance = frames[row * dimensions + d] * scale - shift;
        total[row][v] -= distance * distance;
      }
    }
  }
#pragma GCC unroll 4
  for (int row = 0; row < kRows; ++row) {
#pragma GCC unroll 4
    for (int v = 0; v < kColumns; ++v) store(out + row * width + k + v * kLanes, total[row][v]);
  }
}

template <int kRows>
void log_joint(const PackedMixture& mixture, const float* frames, float* out) {
  int k = 0;
  for (; k + kVectors * kLanes <= mixture.width; k += kVectors * kLanes) {
    log_joint_block<kRows, kVectors>(mixture, frames, k, out);
  }
  for (; k < mixture.width; k += kLanes) log_joint_block<kRows, 1>(mixture, frames, k, out);
}

void posteriors(const PackedMixture& mixture, const float* frames, int count, float* out,
                float* log_likelihoods) {
  const std::size_t width = mixture.width, dimensions = mixture.dimensions;
  int t = 0;
  for (; t + kFrameRows <= count; t += kFrameRows) {
    log_joint<kFrameRows>(mixture, frames + t * dimensions, out + t * width);
  }
  for (; t < count; ++t) log_joint<1>(mixture, frames + t * dimensions, out + t * width);

  // Separate short passes let the processor overlap the long dependency chains of many frames.
  float best[kTileFrames] = {}, totals[kTileFrames];
  for (t = 0; t < count; ++t) {
    Vec largest = load(out + t * width);
    for (std::size_t k = kLanes; k < width; k += kLanes) {
      largest = max(largest, load(out + t * width + k));
    }
    best[t] = across_lanes(largest, [](Vec a, Vec b) { return max(a, b); })[0];
  }
  for (t = 0; t < count; ++t) {
    Vec total{};
    for (std::size_t k = 0; k < width; k += kLanes) {
      const Vec below = load(out + t * width + k) - best[t];
      const Vec share = below > kNegligible ? exp(below) : Vec{};
      store(out + t * width + k, share);
      total += share;
    }
    totals[t] = across_lanes(total, [](Vec a, Vec b) { return a + b; })[0];
  }
  for (t = 0; t < count; ++t) {
    const float inverse = 1.0f / totals[t];
    for (std::size_t k = 0; k < width; k += kLanes) {
      store(out + t * width + k, load(out + t * width + k) * inverse);
    }
  }
  for (t = count; t < kTileFrames; ++t) totals[t] = 1;
  for (t = 0; t < count; t += kLanes) {
    store(log_likelihoods + t, load(best + t) + log(load(totals + t)));
  }
}

template <int kRows, int kColumns>
void accumulate_block(const float* values, int count, int dimensions, const float* posteriors,
                      std::size_t width, double* moments) {
  Vec total[kRows][kColumns] = {};
  for (int t = 0; t < count; ++t, values += dimensions, posteriors += width) {
#pragma GCC unroll 4
    for (int v = 0; v < kColumns; ++v) {
      const Vec posterior = load(posteriors + v * kLanes);
#pragma GCC unroll 5
      for (int row = 0; row < kRows; ++row) total[row][v] += values[row] * posterior;
    }
  }
  float flat[kRows][kColumns * kLanes];
#pragma GCC unroll 5
  for (int row = 0; row < kRows; ++row) {
#pragma GCC unroll 4
    for (int v = 0; v < kColumns; ++v) store(flat[row] + v * kLanes, total[row][v]);
  }
  for (int row = 0; row < kRows; ++row) {
    for (int k = 0; k < kColumns * kLanes; ++k) moments[row * width + k] += flat[row][k];
  }
}

template <int kRows>
void accumulate_rows(const float* values, int count, int dimensions, const float* posteriors,
                     int width, double* moments) {
  int k = 0;
  for (; k + kVectors * kLanes <= width; k += kVectors * kLanes) {
    accumulate_block<kRows, kVectors>(values, count, dimensions, posteriors + k, width,
                                      moments + k);
  }
  for (; k < width; k += kLanes) {
    accumulate_block<kRows, 1>(values, count, dimensions, posteriors + k, width, moments + k);
  }
}

void accumulate(const float* values, int count, int dimensions, const float* posteriors, int width,
                double* moments) {
  const std::size_t stride = width;
  int d = 0;
  for (; d + kMomentRows <= dimensions; d += kMomentRows) {
    accumulate_rows<kMomentRows>(values + d, count, dimensions, posteriors, width,
                                 moments + d * stride);
  }
  for (; d < dimensions; ++d) {
    accumulate_rows<1>(values + d, count, dimensions, posteriors, width, moments + d * stride);
  }
}

template <int kRows>
void project_rows(const float* frames, int dimensions, const float* posteriors, std::size_t width,
                  const float* map, float* out) {
  Vec result[kRows] = {};
  for (std::size_t k = 0; k < width; k += kLanes) {
    Vec total[kRows];
#pragma GCC unroll 8
    for (int row = 0; row < kRows; ++row) total[row] = load(map + k);
    for (int d = 0; d < dimensions; ++d) {
      const Vec slope = load(map + (d + 1) * width + k);
#pragma GCC unroll 8
      for (int row = 0; row < kRows; ++row) total[row] += frames[row * dimensions + d] * slope;
    }
#pragma GCC unroll 8
    for (int row = 0; row < kRows; ++row) {
      result[row] += total[row] * load(posteriors + row * width + k);
    }
  }
  for (int row = 0; row < kRows; ++row) {
    out[row] = across_lanes(result[row], [](Vec a, Vec b) { return a + b; })[0];
  }
}

void project(const float* frames, int count, int dimensions, const float* posteriors, int width,
             const float* map, float* out) {
  constexpr int kRows = kLanes == 16 ? 8 : 6;
  const std::size_t stride = width, length = dimensions;
  int t = 0;
  for (; t + kRows <= count; t += kRows) {
    project_rows<kRows>(frames + t * length, dimensions, posteriors + t * stride, stride, map,
                        out + t);
  }
  for (; t < count; ++t) {
    project_rows<1>(frames + t * length, dimensions, posteriors + t * stride, stride, map, out + t);
  }
}

}  // namespace

const GmmKernels gmm_kernels_table{posteriors, accumulate, project};

}  // namespace femcore::FEMCORE_LEVEL
