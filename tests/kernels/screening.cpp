#include <algorithm>
#include <cmath>

#include "check.hpp"
#include "screening/channel.hpp"
#include "screening/cues.hpp"
#include "screening/network.hpp"

using namespace femcore;

namespace {

constexpr std::size_t kFrames = 600;

Frames random_frames() {
  Frames frames;
  const auto fill = [](auto& column, std::size_t count, double low, double high) {
    const std::vector<double> values = random_values(count, low, high);
    column.assign(values.begin(), values.end());
  };
  frames.index.resize(kFrames);
  fill(frames.levels, kFrames * kBands, -80, 0), fill(frames.power, kFrames, -60, 0);
  fill(frames.f0, kFrames, 60, 600), fill(frames.periodicity, kFrames, 0, 1);
  return frames;
}

// Against a plain sum over phrases of 25 blocks, of which every other frame of eight is read.
void check_channel(const PassageView& passage) {
  constexpr int kPhrases = kFrames / 200;
  double voice[kBands] = {}, loudest[kBands] = {}, floor[kBands] = {};
  for (int band = 0; band < kBands; ++band) {
    for (int phrase = 0; phrase < kPhrases; ++phrase) {
      std::vector<double> blocks(25);
      for (int t = 0; t < 200; t += 2)
        blocks[t / 8] += passage.levels[(200 * phrase + t) * kBands + band] / 4;
      for (const double block : blocks) voice[band] += block / 25 / kPhrases;
      loudest[band] += *std::max_element(blocks.begin(), blocks.end()) / kPhrases;
      floor[band] += *std::min_element(blocks.begin(), blocks.end()) / kPhrases;
    }
  }
  const auto total = [](const double* levels, int first, int end) {
    double power = 0;
    for (int band = first; band < end; ++band) power += std::pow(10, levels[band] / 10);
    return 10 * std::log10(power);
  };
  const Channel found = measure_channel(passage);
  expect_near("noise and treble, dB", {found.voice_over_floor_db, found.middle_over_treble_db},
              {total(voice, 1, 30) - total(floor, 1, 30),
               total(loudest, 20, 28) - *std::max_element(loudest + 35, loudest + 39)},
              0.01);
}

// layer[inputs + 1][units], with the biases last.
std::vector<double> through(const std::vector<float>& layer, const std::vector<double>& inputs,
                            double floor) {
  const std::size_t units = layer.size() / (inputs.size() + 1);
  std::vector<double> outputs(layer.end() - units, layer.end());
  for (std::size_t i = 0; i < inputs.size() * units; ++i)
    outputs[i % units] += inputs[i / units] * layer[i];
  for (double& output : outputs) output = std::max(output, floor);
  return outputs;
}

// Each window must be judged as if it were alone, by the network's plain definition.
void check_log_odds(const PassageView& passage) {
  constexpr int kSampled = 24, kUnits = 64;
  const auto layer = [](int inputs, int units) {
    return as<float>(random_values((inputs + 1) * units, -0.1, 0.1));
  };
  const std::vector<float> first = layer(kFrameCues, kUnits), second = layer(kUnits, 32),
                           last = layer(32, 4);
  SoundNetwork network;
  network.of_frame.add_layer(first.data(), kFrameCues, kUnits);
  network.of_mean.add_layer(second.data(), kUnits, 32);
  network.of_mean.add_layer(last.data(), 32, 4);

  const std::vector<std::size_t> edges{3, 4, 250, kFrames};
  std::vector<double> found, expected;
  for (const SoundOdds odds : network.log_odds(passage, -3, kSampled, edges)) {
    found.insert(found.end(), {odds.speech, odds.vowel, odds.whisper, odds.other});
  }
  for (std::size_t w = 0; w + 1 < edges.size(); ++w) {
    std::vector<float> cues(kSampled * kFrameCues);
    describe_frames(passage.part(edges[w], edges[w + 1]), -3, kSampled, cues.data());
    std::vector<double> mean(kUnits);
    for (auto row = cues.begin(); row < cues.end(); row += kFrameCues) {
      const std::vector<double> units = through(first, {row, row + kFrameCues}, 0);
      for (int unit = 0; unit < kUnits; ++unit) mean[unit] += units[unit] / kSampled;
    }
    for (const double odds : through(last, through(second, mean, 0), -HUGE_VAL))
      expected.push_back(odds);
  }
  expect_near("log odds of the sounds", found, expected, 3e-3);
}

}  // namespace

void check_screening() {
  const Frames frames = random_frames();
  const Mask voiced(true, kFrames);
  check_channel(view_of(frames, voiced));
  check_log_odds(view_of(frames, voiced));
}
