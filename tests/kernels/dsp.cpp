#include <algorithm>
#include <cmath>
#include <complex>
#include <numeric>

#include "check.hpp"
#include "dsp/analyser.hpp"

using namespace femcore;

namespace {

// Against a direct Fourier transform of each frame.
void check_mel_levels() {
  constexpr int kSamples = 3333;
  const std::vector<float> samples = as<float>(random_values(kSamples, -0.3, 0.5));
  const std::vector<float> window = as<float>(random_values(kWindow, 0, 1));
  std::vector<float> filterbank = as<float>(random_values(kBands * kBins, 0.1, 1));
  for (int band = 0; band < kBands; ++band) {
    for (int bin = 0; bin < kBins; ++bin) {
      if (std::abs(bin - 6 * band) > 7) filterbank[band * kBins + bin] = 0;
    }
  }
  std::vector<std::complex<double>> turns;
  for (int n = 0; n < kFftSize; ++n) turns.push_back(std::polar(1.0, -2 * kPi * n / kFftSize));

  std::vector<double> levels, powers;
  for (int centre = 0; centre <= kSamples; centre += kHop) {
    std::vector<double> frame;
    for (int n = 0; n < kWindow; ++n) {
      frame.push_back(samples[std::clamp(centre - kWindow / 2 + n, 0, kSamples - 1)]);
    }
    const double mean = std::accumulate(frame.begin(), frame.end(), 0.0) / kWindow;
    for (int n = 0; n < kWindow; ++n) frame[n] = (frame[n] - mean) * window[n];
    powers.push_back(
        10 * std::log10(std::inner_product(frame.begin(), frame.end(), frame.begin(), 0.0)));
    std::vector<double> spectrum;
    for (int bin = 0; bin < kBins; ++bin) {
      std::complex<double> sum;
      for (int n = 0; n < kWindow; ++n) sum += frame[n] * turns[bin * n % kFftSize];
      spectrum.push_back(std::norm(sum));
    }
    for (int band = 0; band < kBands; ++band) {
      const float* weights = &filterbank[band * kBins];
      levels.push_back(
          10 * std::log10(std::inner_product(spectrum.begin(), spectrum.end(), weights, 0.0)));
    }
  }

  FrameAnalyser analyser(std::make_shared<MelBank>(window.data(), filterbank.data(), kBands));
  const Frames found = analyser.push({samples.data(), nullptr, samples.size()}, true);
  expect_near("mel levels, dB", as<double>(found.levels), levels, 1e-3);
  expect_near("frame powers, dB", as<double>(found.power), powers, 1e-3);
}

// Against the known pitch of a buzz that glides for a second between two pauses.
void check_pitch(double start_hz) {
  constexpr int kQuiet = 30 * kHop, kEdge = 5 * kHop;
  const auto hz = [&](int n) { return start_hz * std::exp2(0.5 * (n - kQuiet) / kSampleRate); };
  std::vector<float> samples = as<float>(random_values(kSampleRate + 2 * kQuiet, -1e-3, 1e-3));
  double phase = 0;
  for (int n = kQuiet; n < kQuiet + kSampleRate; ++n) {
    phase += 2 * kPi * hz(n) / kSampleRate;
    for (int harmonic = 1; harmonic <= 12; ++harmonic) {
      samples[n] += static_cast<float>(0.2 * std::sin(harmonic * phase) / harmonic);
    }
  }

  const PitchFrames track = PitchTracker().push({samples.data(), nullptr, samples.size()}, true);
  std::vector<double> found, expected;
  const auto octaves = [](double f0) { return std::isnan(f0) ? 0 : std::log2(f0); };
  for (int frame = 0; frame < static_cast<int>(track.f0.size()); ++frame) {
    const int inside = std::min(frame * kHop - kQuiet, kQuiet + kSampleRate - frame * kHop);
    if (std::abs(inside) < kEdge) continue;
    found.push_back(octaves(track.f0[frame]));
    expected.push_back(octaves(inside > 0 ? hz(frame * kHop) : NAN));
  }
  expect_near("pitch of a glide, octaves", found, expected, 0.02);
}

}  // namespace

void check_dsp() {
  check_mel_levels();
  check_pitch(90);
  check_pitch(240);
}
