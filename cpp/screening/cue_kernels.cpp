#include "screening/cue_kernels.hpp"

#include "simd/shuffle.hpp"

namespace femcore::FEMCORE_LEVEL {
namespace {

using Index = std::ptrdiff_t;

constexpr int kGroups = kBands / 4, kRipples = 20;
constexpr float kSpectrumFloor = -55;  // dB, relative to the passage's loud frames

// Close to x / knee for small x, and never beyond 1 either way.
Vec squashed(Vec x, float knee) { return x / (abs(x) + knee); }

Index within(Index place, Index count) { return place < 0 ? 0 : place < count ? place : count - 1; }

// out[i][lane] = start(lane)[i], for i < kLength.
template <int kLength, class Start>
FEMCORE_INLINE void read_across(Start start, Vec* out) {
  const float* starts[kLanes];
  for (int lane = 0; lane < kLanes; ++lane) starts[lane] = start(lane);
#pragma GCC unroll 1
  for (int next = 0; next < kLength; next += kLanes) {
    const int first = next + kLanes <= kLength ? next : kLength - kLanes;
    transpose([&](int lane) { return load(starts[lane] + first); },
              [&](int i, Vec column) { out[first + i] = column; });
  }
}

// The spectrum's outline, in groups of four bands.
struct Outline {
  Vec groups[kGroups];  // less their mean

  Vec hiss() const { return groups[8] + groups[9] - groups[0] - groups[1]; }
  Vec openness() const { return groups[2] + groups[3] - 2.0f * groups[0]; }
  Vec frontness() const { return groups[5] + groups[6] - groups[3] - groups[2]; }

  Vec distance(const Outline& other) const {
    Vec squares{};
    for (int g = 0; g < kGroups; ++g) {
      squares += (groups[g] - other.groups[g]) * (groups[g] - other.groups[g]);
    }
    return sqrt(squares * (1.0f / kGroups));
  }
};

struct Spectrum : Outline {
  Vec ripples[kRipples];  // each low band against its neighbours: the harmonics
  Vec ripple_size;

  // Of the steps `lag` after the sampled ones.
  FEMCORE_APART Spectrum(const SampledPassage& of, const SampledStep* sampled, int lag) {
    Vec bands[kBands], mean{}, squares = splat(1);
    read_across<kBands>(
        [&](int lane) {
          const Index frame = kCueStep * within(sampled[lane].step + lag, of.steps);
          return of.passage.levels + frame * kBands;
        },
        bands);
    const float reference = of.reference;
#pragma GCC unroll 10
    for (int g = 0; g < kGroups; ++g) {
      Vec* four = bands + 4 * g;
      for (int i = 0; i < 4; ++i) four[i] = max(four[i] - reference, splat(kSpectrumFloor));
      groups[g] = 0.25f * (four[0] + four[1] + four[2] + four[3]);
      mean += groups[g];
    }
    for (Vec& group : groups) group -= mean * (1.0f / kGroups);
#pragma GCC unroll 20
    for (int band = 0; band < kRipples; ++band) {
      ripples[band] = bands[band + 1] - 0.5f * (bands[band] + bands[band + 2]);
      squares += ripples[band] * ripples[band];
    }
    ripple_size = sqrt(squares);
  }

  Vec likeness(const Spectrum& other) const {
    Vec products{};
    for (int band = 0; band < kRipples; ++band) products += ripples[band] * other.ripples[band];
    return products / (ripple_size * other.ripple_size);
  }
};

Outline usual_outline(const SampledPassage& of, const SampledStep* sampled, int count) {
  Outline usual{};
  for (int first = 0; first < count; first += kLanes) {
    const Spectrum now(of, sampled + first, 0);
    Vec share;
    for (int lane = 0; lane < kLanes; ++lane) share[lane] = first + lane < count ? 1.0f / count : 0;
    for (int g = 0; g < kGroups; ++g) usual.groups[g] += share * now.groups[g];
  }
  for (Vec& group : usual.groups) group = across_lanes(group, [](Vec a, Vec b) { return a + b; });
  return usual;
}

// 59 cues.
Vec* describe_spectrum(const SampledPassage& of, const SampledStep* sampled, const Outline& usual,
                       Vec* out) {
  const Spectrum now(of, sampled, 0);
  for (int g = 0; g < kGroups; ++g) {
    *out++ = now.groups[g];
    *out++ = now.groups[g] - usual.groups[g];
  }
  *out++ = squashed(now.distance(usual), 5);
  *out++ = squashed(now.ripple_size, 30);
  *out++ = squashed(now.hiss(), 60);
  // Each kind of cue has its own lags, in rising order.
  constexpr int kLags[] = {-18, -9, -8, -6, -4, -3, -2, -1, 1, 2, 3, 4, 6, 8, 9, 18};
  Vec *likenesses = out, *hisses = likenesses + 20, *vowels = hisses + 4;
  for (const int lag : kLags) {
    const Spectrum then(of, sampled, lag);
    const int apart = lag < 0 ? -lag : lag;
    if (apart <= 2 || apart == 4 || apart >= 9) {
      *likenesses++ = squashed(now.distance(then), 5);
      *likenesses++ = now.likeness(then);
    }
    if (apart == 4 || apart == 8) *hisses++ = squashed(then.hiss() - now.hiss(), 30);
    if (apart == 1 || apart == 3 || apart == 6) {
      *vowels++ = squashed(then.openness() - now.openness(), 15);
      *vowels++ = squashed(then.frontness() - now.frontness(), 15);
    }
  }
  return vowels;
}

// 17 cues.
Vec* describe_loudness(const SampledPassage& of, const SampledStep* sampled, Vec* out) {
  Vec around[2 * kCueReach];
  read_across<2 * kCueReach>([&](int lane) { return of.loudness + sampled[lane].step - kCueReach; },
                             around);
  const Vec* now = around + kCueReach;
  *out++ = now[0];
  constexpr int kLags[] = {-20, -13, -8, -5, -3, -2, -1, 1, 2, 3, 5, 8, 13, 20};
  for (const int lag : kLags) *out++ = squashed(now[lag] - now[0], 10);
  // Syllables make the loudness swing every 100 ms or so.
  Vec swing{};
  for (int lag = -24; lag <= 24; lag += 4) {
    swing += squashed(abs(now[lag] - 0.5f * (now[lag - 4] + now[lag + 4])), 5);
  }
  *out++ = swing;
  for (int lane = 0; lane < kLanes; ++lane) {
    const float* pitch = of.pitch + kCueStep * sampled[lane].step;
    int voiced = 0;
    for (int lag = -24; lag <= 24; lag += 4) voiced += pitch[kCueStep * lag] > 0;
    (*out)[lane] = voiced;
  }
  return out + 1;
}

// 24 cues.
void describe_pitch(const SampledPassage& of, const SampledStep* sampled, Vec* out) {
  constexpr int kReach = 24;
  Vec around[2 * kReach];
  read_across<2 * kReach>(
      [&](int lane) { return of.pitch + kCueStep * sampled[lane].step - kReach; }, around);
  const Vec* now = around + kReach;
  const IntVec pitched = now[0] > 0;
  const Vec f0 = pitched ? now[0] : splat(of.usual_f0);
  const auto interval = [f0](Vec other) { return 2.0f * (other - f0) / (other + f0); };
  *out++ = pitched ? splat(1) : Vec{};
  *out++ = pitched ? interval(splat(180)) : Vec{};
  *out++ = squashed(abs(interval(splat(of.usual_f0))), 0.1f);
  constexpr int kLags[] = {-20, -10, -5, -2, 2, 5, 10, 20};
  for (const int lag : kLags) {
    const IntVec both = min(now[0], now[lag]) > 0;
    const Vec change = squashed(interval(now[lag]), 0.01f + 0.002f * (lag < 0 ? -lag : lag));
    *out++ = both ? change : Vec{};
    *out++ = both ? 1.0f - abs(change) : Vec{};  // near 1 on a held note
  }
  for (int lane = 0; lane < kLanes; ++lane) {
    out[0][lane] = sampled[lane].voiced_before;
    out[1][lane] = sampled[lane].voiced_after;
    for (int k = 0; k < 3; ++k) {
      const Index frame = within(kCueStep * sampled[lane].step + 4 * (k - 1), of.passage.frames);
      out[2 + k][lane] = of.passage.periodicity[frame];
    }
  }
  for (int k = 0; k < 2; ++k) out[k] = squashed(out[k], 20);
}

void describe(const SampledPassage& of, const SampledStep* sampled, int count, float* cues) {
  const Outline usual = usual_outline(of, sampled, count);
  for (int first = 0; first < count; first += kLanes, sampled += kLanes) {
    Vec columns[kFrameCues];
    Vec* next = describe_spectrum(of, sampled, usual, columns);
    describe_pitch(of, sampled, describe_loudness(of, sampled, next));
#pragma GCC unroll 1
    for (int next_cue = 0; next_cue < kFrameCues; next_cue += kLanes) {
      const int cue = next_cue + kLanes <= kFrameCues ? next_cue : kFrameCues - kLanes;
      transpose([&](int i) { return columns[cue + i]; },
                [&](int lane, Vec row) {
                  if (first + lane < count) store(cues + (first + lane) * kFrameCues + cue, row);
                });
    }
  }
}

}  // namespace

const CueKernels cue_kernels_table{describe};

}  // namespace femcore::FEMCORE_LEVEL
