#include <algorithm>
#include <cmath>
#include <memory>

#include "audio/downmix.hpp"
#include "audio/resampler.hpp"
#include "check.hpp"

using namespace femcore;

namespace {

// Of packed 24-bit stereo whose right channel is the left one, later and turned over.
void check_downmix() {
  constexpr std::size_t kFrames = 20011, kLag = 8;
  std::vector<double> left = random_values(kFrames, -0x1p22, 0x1p22);
  std::vector<char> bytes;
  for (std::size_t i = 0; i < kFrames; ++i) {
    for (const double value : {left[i], -left[(i + kFrames - kLag) % kFrames]}) {
      for (const int shift : {0, 8, 16}) bytes.push_back(static_cast<char>(int(value) >> shift));
    }
  }
  for (double& value : left) value *= 0x1p-23;
  const Survey survey(
      {{&bytes[0], 6, kFrames, Encoding::kInt24}, {&bytes[3], 6, kFrames, Encoding::kInt24}},
      kFrames, 16000);
  Resampler out({});
  Downmix().mix(survey, {0, 0}, out);
  expect_near("mix of spaced microphones", as<double>(out.take(true)), left, 5e-3);
}

// Against the sum that defines a polyphase filter.
void check_filter(const char* what, std::shared_ptr<ResamplingFilter> filter,
                  const std::vector<float>& phases, long up, long down) {
  const std::vector<float> samples = as<float>(random_values(5000, -1, 1));
  Resampler resampler({filter});
  std::copy(samples.begin(), samples.end(), resampler.extend(samples.size()));
  const Resampler::Buffer found = resampler.take(true);
  std::vector<double> expected(samples.size() * up / down);
  const long length = phases.size() / up, count = samples.size();
  for (std::size_t j = 0; j < expected.size(); ++j) {
    for (long i = 0; i < length; ++i) {
      const long at = j * down / up + 1 - length / 2 + i;
      if (at >= 0 && at < count) expected[j] += phases[j % up * length + i] * samples[at];
    }
  }
  expect_near(what, as<double>(found), expected, 1e-5);
}

}  // namespace

void check_audio() {
  check_downmix();
  const std::vector<float> phases = as<float>(random_values(3 * 20, -1, 1));
  check_filter("polyphase filter", std::make_shared<PolyphaseFilter>(phases.data(), 3, 5, 20),
               phases, 3, 5);
  const float taps[] = {0.3f, -0.05f};
  check_filter("half-band filter", std::make_shared<HalvingFilter>(taps, 2),
               {-0.05f, 0, 0.3f, 0.5f, 0.3f, 0, -0.05f, 0}, 1, 2);
}
