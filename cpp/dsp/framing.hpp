// The one framing that the core supports: 25 ms every 10 ms, at 16 kHz.
#pragma once

#include <vector>

namespace femcore {

inline constexpr int kSampleRate = 16000;
inline constexpr int kHop = 160;
inline constexpr int kWindow = 400;
inline constexpr int kFftSize = 512;
inline constexpr int kBins = kFftSize / 2 + 1;

// Powers are raised to this before their logarithm is taken.
inline constexpr float kLeastPower = 1e-20f;
inline constexpr double kPi = 3.141592653589793;

// Cosine and sine of -2 pi n / size in turn, for n < size.
std::vector<float> make_twiddles(int size);

// Those of kFftSize.
const float* fft_twiddles();

}  // namespace femcore
