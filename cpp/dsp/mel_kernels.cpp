#include "dsp/mel_kernels.hpp"

#include "dsp/fft.hpp"
#include "simd/shuffle.hpp"

namespace femcore::FEMCORE_LEVEL {
namespace {

constexpr int kColumns = kFftSize / 32;
using Spectra = PowerSpectra<kColumns>;
static_assert(kWindow % kColumns == 0);

// Of kLanes frames. They share the sums of their blocks.
Vec frame_means(const float* start) {
  constexpr int kBlock = 80, kBlocks = ((kLanes - 1) * kHop + kWindow) / kBlock;
  static_assert(kHop % kBlock == 0 && kWindow % kBlock == 0 && kBlock % kLanes == 0);
  Vec blocks[kBlocks], sums[kLanes];
  for (int block = 0; block < kBlocks; ++block) {
    Vec sum{};
    for (int n = 0; n < kBlock; n += kLanes) sum += load(start + block * kBlock + n);
    blocks[block] = sum;
  }
  for (int frame = 0; frame < kLanes; ++frame) {
    Vec sum{};
    for (int block = 0; block < kWindow / kBlock; ++block) {
      sum += blocks[frame * kHop / kBlock + block];
    }
    sums[frame] = sum;
  }
  return sum_each(sums) * (1.0f / kWindow);
}

// The first pass reads the samples where they lie, with a column in each lane and a frame in each
// of the spectra's columns. Returns each windowed frame's sum of squares.
FEMCORE_APART Vec transform_columns(const float* start, const float* window, Spectra& spectra) {
  float means[kLanes];
  store(means, frame_means(start));
  Vec squares[kLanes] = {};
  for (int first = 0; first < kColumns; first += kLanes) {
#pragma GCC unroll 1
    for (int frame = 0; frame < kLanes; ++frame) {
      const float *samples = start + frame * kHop + first, *taper = window + first;
      asm("" : "+r"(taper));  // or the compiler keeps a copy of the window on the stack
      const Vec mean = splat(means[frame]);
      Vec sums[2] = {squares[frame], Vec{}};
      const auto windowed = [&](int row) {
        const int n = row * kColumns;
        if (n >= kWindow) return Vec{};
        const Vec value = (load(samples + n) - mean) * load(taper + n);
        sums[row % 2] += value * value;
        return value;
      };
      spectra.transform_column(windowed, first + frame);
      squares[frame] = sums[0] + sums[1];
    }
  }
  return sum_each(squares);
}

// The second pass has a frame in each lane.
FEMCORE_APART void transform_rows(Spectra& spectra) {
  const float* twiddles = fft_twiddles();
#pragma GCC unroll 1
  for (int row = 0; row < 16; ++row) {
#pragma GCC unroll 1
    for (int first = 0; first < kColumns; first += kLanes) {
      float* values = reinterpret_cast<float*>(spectra.rows[row] + first);
      transpose(values, 2 * kLanes, values, 2 * kLanes);
      transpose(values + kLanes, 2 * kLanes, values + kLanes, 2 * kLanes);
    }
    spectra.transform_row(row, twiddles);
  }
}

FEMCORE_APART void to_bands(const MelTables& tables, const Spectra& spectra, Vec* bands) {
  Vec total{};
  for (const BandPiece *piece = tables.pieces, *end = tables.end; piece < end; ++piece) {
    Vec sum = piece->weights[0] * spectra.at(piece->places[0]);
    for (int i = 1; i < kBinsAtOnce; ++i) sum += piece->weights[i] * spectra.at(piece->places[i]);
    bands[piece->band] = total = piece->carried * total + sum;
  }
  for (int band = 0; band < tables.bands; ++band) bands[band] = decibels(bands[band]);
}

void analyse(const MelTables& tables, const float* centre, int count, float* levels,
             float* powers) {
  Spectra spectra;
  Vec bands[kMaxBands];
  for (int band = tables.bands; band < kLanes; ++band) bands[band] = Vec{};
  for (int first = 0; first < count; first += kLanes) {
    const float* start = centre + first * kHop - kWindow / 2;
    store(powers + first, decibels(transform_columns(start, tables.window, spectra)));
    transform_rows(spectra);
    to_bands(tables, spectra, bands);
    for (int next = 0; next < tables.bands; next += kLanes) {
      // The last block overlaps the one before, and with few bands each frame overlaps the next.
      const int band = next == 0 || next + kLanes <= tables.bands ? next : tables.bands - kLanes;
      transpose(reinterpret_cast<float*>(bands + band), kLanes,
                levels + first * tables.bands + band, tables.bands);
    }
  }
}

}  // namespace

const MelKernels mel_kernels_table{Spectra::place_of, analyse};

}  // namespace femcore::FEMCORE_LEVEL
