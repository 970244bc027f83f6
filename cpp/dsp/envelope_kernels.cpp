#include "dsp/envelope_kernels.hpp"

#include "simd/shuffle.hpp"

namespace femcore::FEMCORE_LEVEL {
namespace {

constexpr int kVectors = kEnvelopeBands / kLanes;

// Adds the taps at these distances from the middle one.
template <int... kDistance>
FEMCORE_INLINE void add_taps(const float* taps, const Vec* plain, Vec& total) {
  ((total += load(taps + (kSmoothingReach + kDistance) * kEnvelopeBands) *
             lanes_from<kSmoothingReach + kDistance>(plain)),
   ...);
}

void smooth(const EnvelopeSource* sources, int count, int first, int end, float origin,
            float* powers) {
  constexpr int kInputs = (kEnvelopeBands + 2 * kSmoothingReach + kLanes - 1) / kLanes;
  constexpr float kRange = 200;  // dB
  Vec ceilings[kInputs];
  for (int place = 0; place < kInputs * kLanes; ++place) {
    ceilings[place / kLanes][place % kLanes] = place >= first && place < end ? kRange : -kRange;
  }
  // In two passes, so that the processor overlaps the exponentials of several frames.
  constexpr int kAtOnce = 16;
  for (const EnvelopeSource* stop = sources + count; sources < stop; sources += kAtOnce) {
    const int size = stop - sources < kAtOnce ? static_cast<int>(stop - sources) : kAtOnce;
    Vec plain[kAtOnce][kInputs];
    int reach = 0;
    for (int t = 0; t < size; ++t) {
      reach = sources[t].reach > reach ? sources[t].reach : reach;
#pragma GCC unroll 10
      for (int v = 0; v < kInputs; ++v) {
        const Vec level = load(sources[t].levels + v * kLanes) - origin;
        plain[t][v] = power_at(max(min(level, ceilings[v]), splat(-kRange)));
      }
    }
    for (int t = 0; t < size; ++t, powers += kEnvelopeBands) {
#pragma GCC unroll 8
      for (int v = 0; v < kVectors; ++v) {
        const float* taps = sources[t].taps + v * kLanes;
        const Vec* near = plain[t] + v;
        Vec total = splat(1e-20f);
        add_taps<-1, 0, 1>(taps, near, total);
        if (reach > 1) add_taps<-2, 2>(taps, near, total);
        if (reach > 2) add_taps<-4, -3, 3, 4>(taps, near, total);
        store(powers + v * kLanes, total);
      }
    }
  }
}

void normalise(float* powers, const float* weights, int count, float floor_db, float* means) {
  const auto row = [powers](int t) {
    return powers + static_cast<std::size_t>(t) * kEnvelopeBands;
  };
  double total_weight = 0;
  Vec gains[kVectors] = {}, sums[kVectors] = {};
  for (int t = 0; t < count; ++t) {
    total_weight += weights[t];
    for (int v = 0; v < kVectors; ++v) gains[v] += weights[t] * sqrt(load(row(t) + v * kLanes));
  }
  const float inverse = static_cast<float>(1 / total_weight);
  for (Vec& gain : gains) gain = 1.0f / (gain * inverse * gain * inverse);
  for (int t = 0; t < count; ++t) {
    for (int v = 0; v < kVectors; ++v) {
      const Vec ratio = max(load(row(t) + v * kLanes) * gains[v], splat(1e-30f));
      const Vec level = max(log(ratio) * (1 / kNepersPerDecibel), splat(-floor_db));
      store(row(t) + v * kLanes, level);
      sums[v] += weights[t] * level;
    }
  }
  for (int v = 0; v < kVectors; ++v) store(means + v * kLanes, sums[v] * inverse);
}

// For kColumns vectors of dimensions, in as many rows at once as the registers hold.
template <int kColumns>
void transform_into(float* values, int count, const float* means, const float* basis,
                    int dimensions) {
  if constexpr (kColumns > 1) {
    if (dimensions <= (kColumns - 1) * kLanes) {
      return transform_into<kColumns - 1>(values, count, means, basis, dimensions);
    }
  }
  constexpr int kRows = kLanes == 16 ? 8 : kColumns <= 3 ? 4 : kColumns <= 6 ? 2 : 1;
  static_assert(kEnvelopeTile % kRows == 0);
  Vec offsets[kColumns] = {};
  for (int band = 0; band < kEnvelopeBands; ++band) {
    for (int v = 0; v < kColumns; ++v) {
      offsets[v] -= means[band] * load(basis + band * kEnvelopeBands + v * kLanes);
    }
  }
  float* out = values;
  for (int t = 0; t < count; t += kRows, values += kRows * kEnvelopeBands) {
    Vec totals[kRows][kColumns] = {};
    for (int band = 0; band < kEnvelopeBands; ++band) {
#pragma GCC unroll 8
      for (int row = 0; row < kRows; ++row) {
        const Vec value = splat(values[row * kEnvelopeBands + band]);
#pragma GCC unroll 8
        for (int v = 0; v < kColumns; ++v)
          totals[row][v] += value * load(basis + band * kEnvelopeBands + v * kLanes);
      }
    }
#pragma GCC unroll 8
    for (int row = 0; row < kRows; ++row, out += dimensions) {
#pragma GCC unroll 8
      for (int v = 0; v < kColumns; ++v) store(out + v * kLanes, totals[row][v] + offsets[v]);
    }
  }
}

}  // namespace

const EnvelopeKernels envelope_kernels_table{smooth, normalise, transform_into<kVectors>};

}  // namespace femcore::FEMCORE_LEVEL
