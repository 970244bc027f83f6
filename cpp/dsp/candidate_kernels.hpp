// Pitch candidates: the highest peaks of a generalised autocorrelation of the band below 1.5 kHz.
// The power spectrum is compressed before it is turned into an autocorrelation, so that no single
// harmonic dominates when a formant lifts it or a microphone drops the ones below it.
#pragma once

#include "dsp/framing.hpp"
#include "simd/dispatch.hpp"

namespace femcore {

inline constexpr int kCandidates = 7;
inline constexpr int kGroupFrames = 16;

// The band is analysed at 4 kHz, in 40 ms windows and 256-point transforms.
inline constexpr int kDecimation = 4;
inline constexpr int kBandWindow = 160;
inline constexpr int kFirstBandBin = 2, kBandBins = 96;

// Lags are sampled at 6 kHz. Peaks may lie from 600 Hz down to 58 Hz.
inline constexpr int kLagRate = 6000, kFirstLag = 9, kLags = 96;

// The lags are those of a transform of this size, which needs this many of its twiddles.
inline constexpr int kLagPeriod = 384, kLagTurns = 97;

// Samples that the kernel reads on each side of a frame's centre.
inline constexpr int kCandidateReach = 3 * kHop;

struct CandidateTables {
  float window[kBandWindow];
  float bin_weights[kBandBins];
  float lag_gains[kLags];
  float lag_twiddles[2 * kLagTurns];  // cosine and sine of -2 pi n / kLagPeriod, in turn
};

using GroupColumn = float[kGroupFrames];

struct alignas(64) CandidateGroup {
  GroupColumn octave[kCandidates];    // log2 of the frequency in Hz
  GroupColumn strength[kCandidates];  // the peak's height, best first; -1 where there is no peak
  GroupColumn level;                  // of the band, in dB; the other three are relative to it
  GroupColumn centre_level;           // of the middle 15 ms
  GroupColumn low_level;              // below 340 Hz
  GroupColumn spread;                 // of the compressed spectrum: high where it is flat
};

struct CandidateKernels {
  // Writes groups[count]. `centre` is the first frame's centre.
  void (*find)(const CandidateTables& tables, const float* centre, int count,
               CandidateGroup* groups);
};

FEMCORE_DECLARE_KERNELS(CandidateKernels, candidate_kernels)

}  // namespace femcore
