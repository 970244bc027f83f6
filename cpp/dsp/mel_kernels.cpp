#include "dsp/mel_kernels.hpp"

#include "dsp/fft.hpp"
#include "dsp/frame_lanes.hpp"

namespace femcore::FEMCORE_LEVEL {
namespace {

constexpr int kColumns = kFftSize / 32;
using Spectra = PowerSpectra<kColumns>;
using Frames = FrameLanes<kWindow, kHop>;
static_assert(kWindow % kColumns == 0 && kHop % kColumns == 0);

FEMCORE_APART void transform_columns(const Frames& frames, const float* window, Spectra& spectra) {
  const Vec mean = frames.means();
#pragma GCC unroll 1
  for (int column = 0; column < kColumns; ++column) {
    const auto windowed = [&](int row) {
      const int n = row * kColumns;
      return n < kWindow ? (mean - frames.at(n, column)) * window[n + column] : Vec{};
    };
    spectra.transform_column(windowed, column);
  }
}

// Returns each windowed frame's sum of squares, by Parseval's theorem.
FEMCORE_APART Vec transform_rows(const Spectra& spectra, Vec* spectrum) {
  const Vec one_side = spectra.transform_rows<kBins - 1>(spectrum);
  return (2.0f * one_side - spectrum[0] - spectrum[kBins - 1]) * (1.0f / kFftSize);
}

FEMCORE_APART void to_bands(const MelTables& tables, const Vec* spectrum, Vec* bands) {
  const SharedWeights* weights = tables.weights;
  Vec begun{};
  for (int band = 0; band < tables.bands; ++band) {
    Vec own[2] = {}, next[2] = {};  // for the two bins of a pair, so that neither waits
    const Vec* power = spectrum + tables.runs[band].first;
    for (const Vec* end = spectrum + tables.runs[band].end; power < end;) {
      for (int i = 0; i < 2; ++i, ++power, ++weights) {
        const Vec value = settled(*power);
        own[i] += weights->own * value;
        next[i] += weights->next * value;
      }
    }
    bands[band] = begun + own[0] + own[1];
    begun = next[0] + next[1];
  }
  for (int band = 0; band < tables.bands; ++band) bands[band] = decibels(bands[band]);
}

void analyse(const MelTables& tables, const float* centre, int count, float* levels,
             float* powers) {
  const float* start = centre - kWindow / 2;
  Frames frames(start);
  Spectra spectra;
  Vec spectrum[kBins + 1], bands[kMaxBands];
  spectrum[kBins] = Vec{};
  for (int band = tables.bands; band < kLanes; ++band) bands[band] = Vec{};
  for (int first = 0; first < count; first += kLanes) {
    frames.advance(start + Frames::kEarlier + first * kHop);
    transform_columns(frames, tables.window, spectra);
    store(powers + first, decibels(transform_rows(spectra, spectrum)));
    to_bands(tables, spectrum, bands);
    for (int next = 0; next < tables.bands; next += kLanes) {
      // The last block overlaps the one before, and with few bands each frame overlaps the next.
      const int band = next == 0 || next + kLanes <= tables.bands ? next : tables.bands - kLanes;
      transpose(reinterpret_cast<float*>(bands + band), kLanes,
                levels + first * tables.bands + band, tables.bands);
    }
  }
}

}  // namespace

const MelKernels mel_kernels_table{analyse};

}  // namespace femcore::FEMCORE_LEVEL
