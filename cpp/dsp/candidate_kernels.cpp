#include "dsp/candidate_kernels.hpp"

#include "dsp/fft.hpp"
#include "dsp/frame_lanes.hpp"

namespace femcore::FEMCORE_LEVEL {
namespace {

constexpr int kBandHop = kHop / kDecimation;
constexpr int kColumns = 8;
using Spectra = PowerSpectra<kColumns>;

// A symmetric low-pass at 1.6 kHz (Kaiser window, beta 4), from its centre outward.
constexpr int kTapReach = 16;
constexpr float kTaps[kTapReach + 1] = {0.199158f, 0.185057f,  0.146702f,  0.094524f,  0.041752f,
                                        0,         -0.024175f, -0.030508f, -0.023869f, -0.011503f,
                                        0,         0.006774f,  0.008184f,  0.005945f,  0.002569f,
                                        0,         -0.001030f};

// The taps in order, in fours. Each four repeats across its vector.
constexpr int kFours = 2 * kTapReach / kDecimation + 1;
static_assert(kDecimation == 4);

FEMCORE_INLINE Vec four_taps(int four) {
  Vec taps{};
#pragma GCC unroll 16
  for (int lane = 0; lane < kLanes; ++lane) {
    const int tap = 4 * four + lane % 4 - kTapReach;
    taps[lane] = tap > kTapReach ? 0 : kTaps[tap < 0 ? -tap : tap];
  }
  return taps;
}

// Each output gathers its products in four neighbouring lanes, so the samples need no sorting.
// The lanes are summed in a second pass, because the processor overlaps short steps better.
template <int kCount>
FEMCORE_APART void decimate(const float* from, float* to) {
  Vec products[kCount / kLanes][4];
  from -= kTapReach;
  for (int n = 0; n < kCount / kLanes; ++n, from += kDecimation * kLanes) {
    Vec sums[4] = {};
#pragma GCC unroll 9
    for (int four = 0; four < kFours; ++four) {
#pragma GCC unroll 4
      for (int v = 0; v < 4; ++v) {
        sums[v] = settled(sums[v] + four_taps(four) * load(from + 4 * four + v * kLanes));
      }
    }
    for (int v = 0; v < 4; ++v) products[n][v] = sums[v];
  }
  for (int n = 0; n < kCount / kLanes; ++n) store(to + n * kLanes, sum_fours(products[n]));
}

using Frames = FrameLanes<kBandWindow, kBandHop>;

// The powers are found up to this bin.
constexpr int kLastBin = 112;

// Writes powers[kLastBin + 1]. Returns the energy of each frame's middle.
FEMCORE_APART Vec find_powers(const Frames& frames, const float* window, Spectra& spectra,
                              Vec* powers) {
  constexpr int kMiddle = 60;
  const Vec mean = frames.means();
  Vec middles[4] = {};  // in fours, so that no addition waits
#pragma GCC unroll 60
  for (int n = (kBandWindow - kMiddle) / 2; n < (kBandWindow + kMiddle) / 2; ++n) {
    middles[n % 4] += (mean - frames.at(n)) * (mean - frames.at(n));
  }
  const Vec middle = settled(middles[0] + middles[1] + middles[2] + middles[3]);
#pragma GCC unroll 1
  for (int column = 0; column < kColumns; ++column) {
    const auto windowed = [&](int row) {
      const int n = row * kColumns;
      return n < kBandWindow ? (mean - frames.at(n, column)) * window[n + column] : Vec{};
    };
    spectra.transform_column(windowed, column);
  }
  spectra.transform_rows<kLastBin>(powers);
  return middle;
}

// x^(3/8) to within a few percent: a float's bits are nearly linear in its logarithm.
inline Vec compress(Vec x) {
  constexpr std::int32_t kOne = 0x3f800000;
  return (Vec)(((IntVec)x >> 3) * 3 + kOne / 8 * 5);
}

struct BandLevels {
  Vec total, low_share, compressed;
};

// Compresses and weights the powers of the band's bins, in place.
FEMCORE_APART BandLevels compress_spectrum(const float* weights, Vec* spectrum) {
  constexpr int kLowBins = 20;
  Vec totals[4] = {}, lows[4] = {}, sums[4] = {};
  const auto all = [](const Vec* parts) { return parts[0] + parts[1] + parts[2] + parts[3]; };
  for (int bin = 0; bin < kBandBins; bin += 4) {
    for (int i = 0; i < 4; ++i) totals[i] += weights[bin + i] * (spectrum[bin + i] + kLeastPower);
  }
  for (int bin = 0; bin < kLowBins; ++bin) lows[bin % 4] += spectrum[bin] + kLeastPower;
  // Scaled first, so that the approximate power's ripple does not depend on the recording's level.
  const Vec total = all(totals), inverse = 1.0f / total, least = kLeastPower * inverse + 1e-10f;
  for (int bin = 0; bin < kBandBins; bin += 4) {
    for (int i = 0; i < 4; ++i) {
      spectrum[bin + i] = weights[bin + i] * compress(spectrum[bin + i] * inverse + least);
      sums[i] += spectrum[bin + i];
    }
  }
  return {total, all(lows) * inverse, all(sums)};
}

// The cosine transform of the spectrum is a transform of size 32 * 12 of both its sides. That
// signal is real and even, so seven of the twelve columns say all.
constexpr int kLagColumns = 12, kCountedRows = 8;
constexpr int kPaddedBins = kLagColumns * kCountedRows + kLagColumns / 2 + 1, kAllLags = 113;
static_assert(kFirstBandBin + kBandBins <= kPaddedBins && kFirstLag + kLags <= kAllLags);

// The second pass: a row gives the lags that lie that far on either side of a multiple of 32.
FEMCORE_INLINE void correlate_row(Complex* z, int row, const float* twiddles, Vec* correlation) {
  constexpr float kCos30 = 0.8660254f;
#pragma GCC unroll 6
  for (int n = 1; n <= 6; ++n) z[n] = rotate(z[n], twiddles, n * row);
  const Vec even = 0.5f * (z[0].re + z[6].re), odd = 0.5f * (z[0].re - z[6].re);
  const Complex sum1{z[1].re + z[5].re, z[1].im + z[5].im};
  const Complex sum2{z[2].re + z[4].re, z[2].im + z[4].im};
  const Complex gap1{z[1].re - z[5].re, z[1].im - z[5].im};
  const Complex gap2{z[2].re - z[4].re, z[2].im - z[4].im};
  const auto put = [&](int middle, Vec cosines, Vec sines) {
    correlation[middle - row] = cosines - sines;
    correlation[middle + row] = cosines + sines;
  };
  correlation[row] = even + z[3].re + (sum1.re + sum2.re);
  put(32, odd + kCos30 * gap1.re + 0.5f * gap2.re, z[3].im + 0.5f * sum1.im + kCos30 * sum2.im);
  put(64, even - z[3].re + 0.5f * (sum1.re - sum2.re), kCos30 * (gap1.im + gap2.im));
  put(96, odd - gap2.re, sum1.im - z[3].im);
}

// From spectrum[kPaddedBins] to correlation[kAllLags], which may be the same memory.
FEMCORE_APART void correlate(const Vec* spectrum, const float* twiddles, Spectra& scratch,
                             Vec* correlation) {
#pragma GCC unroll 1
  for (int column = 0; column <= kLagColumns / 2; ++column) {
    const auto both_sides = [=](int row) {
      return row <= kCountedRows        ? spectrum[kLagColumns * row + column]
             : row >= 32 - kCountedRows ? spectrum[kLagColumns * (32 - row) - column]
                                        : Vec{};
    };
    scratch.transform_column(both_sides, column);
  }
  Complex z[7];
#pragma GCC unroll 1
  for (int row = 0; row <= 16; row += 16) {
    for (int n = 0; n < 7; ++n) z[n] = {row ? scratch.rows[0][n].im : scratch.rows[0][n].re, Vec{}};
    correlate_row(z, row, twiddles, correlation);
  }
#pragma GCC unroll 1
  for (int row = 1; row < 16; ++row) {
    for (int n = 0; n < 7; ++n) z[n] = {scratch.rows[row][n].re, scratch.rows[row][n].im};
    correlate_row(z, row, twiddles, correlation);
  }
}

// Into the group's frames from `first` on.
FEMCORE_APART void pick_peaks(const Vec* correlation, CandidateGroup& group, int first) {
  // A peak's lag rides in the low bits of its height, so that a chain of min and max ranks both.
  constexpr int kLagBits = 127;
  // Among nearly equal peaks the shorter lag wins, or a high voice's multiples would crowd it out.
  constexpr float kLagHandicap = 0.001f;
  IntVec ranked[kCandidates] = {}, place{}, rose = correlation[1] > correlation[0];
  Vec lift = splat(4);
  const auto tagged_peak = [&](int i) {
    const IntVec rises = correlation[i + 1] > correlation[i], peak = rose & ~rises;
    rose = rises, place += 1, lift -= kLagHandicap;
    return peak & (((IntVec)(correlation[i] + lift) & ~kLagBits) | place);
  };
  for (int i = 1; i + 2 < kLags; i += 2) {
    IntVec entry = tagged_peak(i);
    entry |= tagged_peak(i + 1);  // Neighbours are never both peaks.
#pragma GCC unroll 8
    for (IntVec& held : ranked) {
      // Positive floats rank as their bits do, so the work can be shared among more of the units.
      const IntVec higher =
          kLanes > 4 ? (held > entry ? held : entry) : (IntVec)max((Vec)held, (Vec)entry);
      entry = (IntVec)min((Vec)held, (Vec)entry);
      held = higher;
    }
  }
  Vec near[kCandidates][3];
  for (int rank = 0; rank < kCandidates; ++rank) {
    const IntVec index = ranked[rank] & kLagBits;
    gather_rows<3>(correlation, index > 0 ? index - 1 : index, near[rank]);
  }
  for (int rank = 0; rank < kCandidates; ++rank) {
    const IntVec index = ranked[rank] & kLagBits;
    const auto [before, at, after] = near[rank];
    const Vec bend = max(2.0f * at - before - after, splat(1e-6f));
    const Vec offset = min(max(0.5f * (after - before) / bend, splat(-0.5f)), splat(0.5f));
    const Vec lag = __builtin_convertvector(index + kFirstLag, Vec) + offset;
    store(group.octave[rank] + first, 1.44269504f * log(static_cast<float>(kLagRate) / lag));
    store(group.strength[rank] + first,
          index > 0 ? at + 0.25f * (after - before) * offset : splat(-1));
  }
}

void find(const CandidateTables& tables, const float* centre, int count, CandidateGroup* groups) {
  // The first frame's earlier hops come first, with a little more to fill whole vectors.
  constexpr int kFresh = kLanes * kBandHop, kLead = 128;
  static_assert(Frames::kEarlier <= kLead && kLead % kLanes == 0);
  alignas(Vec) float band[kFresh + kLanes] = {};
  const float* from = centre + kDecimation * (Frames::kEarlier - kBandWindow / 2);
  decimate<kLead>(from - kDecimation * kLead, band);
  Frames frames(band + kLead - Frames::kEarlier);
  for (int t = 0; t < count * kGroupFrames; t += kLanes) {
    decimate<kFresh>(from + t * kHop, band);
    frames.advance(band);
    Spectra spectra;
    Vec values[kAllLags];  // the spectrum, and then the correlation
    static_assert(kFirstBandBin + kBandBins <= kLastBin && kLastBin < kAllLags);
    const Vec middle = find_powers(frames, tables.window, spectra, values);
    for (int bin = 0; bin < kFirstBandBin; ++bin) values[bin] = Vec{};
    for (int bin = kFirstBandBin + kBandBins; bin < kPaddedBins; ++bin) values[bin] = Vec{};
    const BandLevels levels = compress_spectrum(tables.bin_weights, values + kFirstBandBin);
    correlate(values, tables.lag_twiddles, spectra, values);
    const Vec scale = 1.0f / levels.compressed;
#pragma GCC unroll 4
    for (int i = 0; i < kLags; ++i) values[kFirstLag + i] *= tables.lag_gains[i] * scale;

    CandidateGroup& group = groups[t / kGroupFrames];
    const int first = t % kGroupFrames;
    pick_peaks(values + kFirstLag, group, first);
    const Vec level = decibels(levels.total);
    store(group.level + first, level);
    store(group.centre_level + first, decibels(middle) - level);
    store(group.low_level + first, decibels(levels.low_share));
    store(group.spread + first, decibels(levels.compressed));
  }
}

}  // namespace

const CandidateKernels candidate_kernels_table{find};

}  // namespace femcore::FEMCORE_LEVEL
