#include "scorer/scorer.hpp"

#include <algorithm>
#include <iterator>
#include <limits>
#include <stdexcept>
#include <utility>

#include "voices/clustering.hpp"

namespace femcore {
namespace {

using std::size_t;
using voices::Side;

constexpr std::int64_t kNever = std::numeric_limits<std::int64_t>::max();

}  // namespace

Scorer::Scorer(Model model, ScorerOptions options)
    : model_(std::move(model)), options_(std::move(options)) {
  int count = options_.turns.empty();
  for (const GivenTurn& turn : options_.turns) count = std::max(count, turn.voice + 1);
  cutters_.resize(count);
  if (!finds_voices()) voices_.resize(count);
}

void Scorer::push(std::vector<Samples> channels, bool last) {
  begin_block(channels.size(), channels[0].count);
  channels.resize(sides_ ? 3 : 1);
  while (streams_.size() < channels.size()) {
    streams_.push_back(std::make_unique<FrameStream>(model_.bank));
  }
  std::array<Frames, 3> frames;
  for (size_t i = 0; i < channels.size(); ++i) frames[i] = streams_[i]->push(channels[i], last);
  add_mix(std::move(frames[0]), last);
  if (sides_) add_sides(std::move(frames[1]), std::move(frames[2]), last);
  end_block(last);
}

void Scorer::push_frames(std::vector<Frames> channels, size_t samples, bool last) {
  begin_block(channels.size(), samples);
  channels.resize(3);
  add_mix(std::move(channels[0]), last);
  if (sides_) add_sides(std::move(channels[1]), std::move(channels[2]), last);
  end_block(last);
}

void Scorer::begin_block(size_t channels, size_t samples) {
  if (ended_) throw std::invalid_argument("the take has ended");
  if (channels == 3 && !sides_ && finds_voices()) sides_.emplace(samples_ / kHop);
  samples_ += samples;
}

void Scorer::add_mix(Frames frames, bool last) {
  if (!options_.turns.empty()) return add_given(frames, last);
  for (Frames& passage : cutters_[0].push(std::move(frames), last)) {
    if (finds_voices()) {
      section_.add(model_, std::move(passage), Side::kMix, sides_ ? sides_->first_frame() : kNever);
      if (!last && section_.frames() >= options_.section_frames) divide_section(false);
    } else {
      voices_[0].add(model_, screen(model_, std::move(passage)), options_.keep_passages);
    }
  }
}

void Scorer::add_sides(Frames left, Frames right, bool last) {
  auto passages = sides_->push(std::move(left), std::move(right), last);
  for (const Side side : {Side::kLeft, Side::kRight}) {
    for (Frames& passage : passages[side == Side::kRight]) {
      section_.add(model_, std::move(passage), side, kNever);
    }
  }
}

void Scorer::add_given(const Frames& frames, bool last) {
  const auto give = [&](size_t voice, Frames own, bool ends) {
    for (Frames& passage : cutters_[voice].push(std::move(own), ends)) {
      voices_[voice].add(model_, screen(model_, std::move(passage)), options_.keep_passages);
    }
  };
  const std::vector<GivenTurn>& turns = options_.turns;
  for (size_t first = 0, end = 0; first < frames.size(); first = end) {
    const auto next = std::partition_point(turns.begin(), turns.end(), [&](const GivenTurn& turn) {
      return turn.first_frame <= frames.index[first];
    });
    const std::int64_t stop = next == turns.end() ? kNever : next->first_frame;
    while (end < frames.size() && frames.index[end] < stop) ++end;
    if (next != turns.begin() && next[-1].voice >= 0)
      give(next[-1].voice, frames.part(first, end), false);
  }
  for (size_t voice = 0; last && voice < voices_.size(); ++voice) give(voice, {}, true);
}

void Scorer::end_block(bool last) {
  if (!last) return;
  ended_ = true;
  if (finds_voices()) {
    divide_section(true);
    rank_voices();
  }
  for (Voice& voice : voices_) {
    voice.evidence.samples = samples_;
    voice.join_turns();
  }
}

void Scorer::divide_section(bool last) {
  // The passages of the mix and of the sides end at different times, so a later section that drew
  // on the other kind would hear some speech twice, and some never.
  const bool mix_covers_all = !sides_ || (last && sections_ == 0);
  Section::Found found =
      section_.divide(model_, options_.voices, mix_covers_all, options_.keep_passages);
  rest_.merge(std::move(found.rest));
  if (sections_++ == 0) {
    voices_ = std::move(found.voices);
    return;
  }
  std::move(found.voices.begin(), found.voices.end(), std::back_inserter(voices_));
  std::vector<voices::Cluster> clusters;
  for (const Voice& voice : voices_) clusters.push_back(voice.cluster);
  const std::vector<int> numbers =
      voices::link_voices(clusters, model_.voices->between, options_.voices);
  std::vector<Voice> linked(clusters.size());
  for (size_t i = 0; i < voices_.size(); ++i) linked[numbers[i]].merge(std::move(voices_[i]));
  voices_ = std::move(linked);
}

void Scorer::rank_voices() {
  if (voices_.size() < 2) {
    voices_.resize(1);
    return voices_[0].merge(std::move(rest_));
  }
  std::stable_sort(voices_.begin(), voices_.end(), [](const Voice& a, const Voice& b) {
    return a.evidence.speech_frames > b.evidence.speech_frames;
  });
  // Each voice is warned as the whole take would be, if much of that was left out.
  double voiced = 0;
  for (const Voice& voice : voices_) voiced += voice.evidence.voiced_frames;
  for (Voice& voice : voices_) {
    Evidence& own = voice.evidence;
    own.screening.merge_left_out(rest_.evidence.screening, own.voiced_frames / voiced);
  }
}

std::vector<std::shared_ptr<Passage>> Scorer::take_passages() {
  std::vector<std::shared_ptr<Passage>> taken;
  const auto take = [&](Voice& voice) {
    for (std::shared_ptr<Passage>& passage : std::exchange(voice.passages, {})) {
      voice.passage_numbers.push_back(passages_taken_++);
      taken.push_back(std::move(passage));
    }
  };
  std::for_each(voices_.begin(), voices_.end(), take);
  if (!ended_) take(rest_);
  return taken;
}

}  // namespace femcore
