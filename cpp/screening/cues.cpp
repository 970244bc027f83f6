#include "screening/cues.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "runtime/aligned.hpp"
#include "screening/cue_kernels.hpp"
#include "simd/range_kernels.hpp"

namespace femcore {
namespace {

using Index = std::ptrdiff_t;

// In dB, relative to the passage's loud frames.
constexpr float kPowerFloor = -40, kFullWeight = -6;
// Unvoiced frames count a little: they are all that tells a whisper from rain.
constexpr float kUnvoicedWeight = 0.12f, kUnvoicedDiscount = 10;
constexpr int kLongestRun = 80;  // frames

float limited(float x, float low, float high) {
  const float lowered = x < high ? x : high;
  return lowered > low ? lowered : low;
}

// The voice's level, unless something unvoiced is far louder in a tenth of the frames.
float reference_level(const PassageView& passage, float level) {
  const Index tenth = passage.frames / 10;
  int louder = 0;
  for (Index t = 0; t < passage.frames; ++t)
    louder += !(passage.power[t] <= level + kUnvoicedDiscount);
  if (louder <= tenth) return level;
  return range_kernels().ranked(passage.power, passage.frames, passage.frames - 1 - tenth) -
         (std::isnan(level) ? 0 : kUnvoicedDiscount);
}

// Evenly by weight. The last repeats up to a whole vector.
std::vector<SampledStep> sample_steps(const SampledPassage& of, int count) {
  const Index steps = of.steps;
  std::vector<float> weights(steps);
  for (Index step = 0; step < steps; ++step) {
    // Falls about as the power does, and to almost nothing 25 dB down.
    weights[step] = limited(1 + (of.loudness[step] - kFullWeight) / 24, 0.01f, 1);
  }
  const bool* voiced = of.passage.voiced;
  std::vector<double> reached(steps);
  std::vector<int> before(steps), after(steps);  // the steps of each one's run, on either side
  double total = 0;
  int run = 0, rest = 0;
  for (Index step = 0, back = steps - 1; step < steps; ++step, --back) {
    constexpr float kWeights[] = {kUnvoicedWeight, 1};
    const float fade = weights[step];
    reached[step] = total += fade * fade * fade * kWeights[voiced[step * kCueStep]];
    before[step] = run = (run + 1) & -static_cast<int>(voiced[step * kCueStep]);
    after[back] = rest = (rest + 1) & -static_cast<int>(voiced[back * kCueStep]);
  }
  // Sample i falls on the first step that reaches its share, which is found by counting.
  std::vector<Index> passed(count + 1);
  const double per_weight = count / total;
  for (Index step = 0; step + 1 < steps; ++step) {
    passed[static_cast<int>(reached[step] * per_weight + 0.5)] = step + 1;
  }
  std::vector<SampledStep> sampled(round_up(count, kMaxLanes));
  const auto frames = [](int run) {
    return static_cast<float>(std::min(kCueStep * run, kLongestRun));
  };
  Index step = 0;
  for (int i = 0; i < static_cast<int>(sampled.size()); ++i) {
    step = std::max(step, passed[std::min(i, count - 1)]);
    sampled[i] = {step, frames(before[step]), frames(after[step])};
  }
  return sampled;
}

// The geometric mean of those that are voiced.
float usual_f0(const float* pitch, const std::vector<SampledStep>& sampled, int count) {
  constexpr int kAtOnce = 32;  // Their product cannot overflow.
  double logs = 0;
  int voiced = 0;
  for (int first = 0; first < count; first += kAtOnce) {
    double product = 1;
    for (int i = first; i < std::min(first + kAtOnce, count); ++i) {
      const float f0 = pitch[kCueStep * sampled[i].step];
      product *= f0 > 1 ? f0 : 1;
      voiced += f0 > 0;
    }
    logs += std::log(product);
  }
  return static_cast<float>(std::exp(logs / std::max(voiced, 1)));
}

}  // namespace

void describe_frames(const PassageView& passage, float level, int count, float* cues) {
  const Index frames = passage.frames, steps = (frames + kCueStep - 1) / kCueStep;
  const float reference = reference_level(passage, level);
  std::vector<float> padded_loudness(steps + 2 * kCueReach);
  std::vector<float> padded_pitch(frames + 2 * kCueStep * kCueReach);
  float *loudness = &padded_loudness[kCueReach], *pitch = &padded_pitch[kCueStep * kCueReach];
  for (Index step = 0; step < steps; ++step) {
    loudness[step] = limited(passage.power[step * kCueStep] - reference, kPowerFloor, 20);
  }
  std::fill_n(loudness - kCueReach, kCueReach, loudness[0]);
  std::fill_n(loudness + steps, kCueReach, loudness[steps - 1]);
  const auto* voiced = reinterpret_cast<const unsigned char*>(passage.voiced);  // so it vectorises
  for (Index t = 0; t < frames; ++t) {
    const float f0 = passage.f0[t];
    pitch[t] = voiced[t] ? f0 : 0;
  }
  SampledPassage whole{passage, steps, reference, 1, loudness, pitch};
  const std::vector<SampledStep> sampled = sample_steps(whole, count);
  whole.usual_f0 = usual_f0(pitch, sampled, count);
  cue_kernels().describe(whole, sampled.data(), count, cues);
}

}  // namespace femcore
