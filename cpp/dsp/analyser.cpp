#include "dsp/analyser.hpp"

#include <numeric>
#include <type_traits>

namespace femcore {

Frames FrameAnalyser::push(Samples samples, bool last) {
  const std::size_t most = waiting_.powers.size() + samples.count / kHop + 2 * SampleQueue::kBatch;
  waiting_.powers.reserve(most);
  waiting_.levels.reserve(most * kBands);
  PitchFrames pitch = pitch_.push(samples, last, [this](const float* centre, std::size_t frames) {
    bank_->analyse(centre, frames, waiting_);
  });
  MelFrames mel = std::move(waiting_);
  const auto hold_back = [](auto& values, std::size_t kept) {
    std::decay_t<decltype(values)> rest(values.begin() + kept, values.end());
    values.resize(kept);
    return rest;
  };
  waiting_ = {hold_back(mel.levels, pitch.f0.size() * kBands),
              hold_back(mel.powers, pitch.f0.size())};
  UnsetVector<std::int64_t> index(pitch.f0.size());
  std::iota(index.begin(), index.end(), given_);
  given_ = last ? 0 : given_ + index.size();
  UnsetVector<float> clipped(index.size(), 0.0f);
  return {std::move(index),    std::move(mel.levels),        std::move(mel.powers),
          std::move(pitch.f0), std::move(pitch.periodicity), std::move(clipped)};
}

}  // namespace femcore
