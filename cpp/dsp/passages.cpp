#include "dsp/passages.hpp"

#include <algorithm>
#include <utility>

#include "dsp/speech.hpp"

namespace femcore {
namespace {

using std::size_t;

// A passage holds this many frames with a pitch. The last holds half to one and a half times that.
constexpr size_t kPassagePitched = 36 * kFrameRate, kMostPitched = kPassagePitched * 3 / 2;

// Frames further than this from any pitch are dropped, so that hours of silence need no memory.
constexpr size_t kPauseKept = kFrameRate;
// The opening stays whole: it shows why a take without a voice has none.
constexpr std::int64_t kOpeningKept = 30 * kFrameRate;
constexpr size_t kMostUnpruned = 120 * kFrameRate;

}  // namespace

std::vector<Frames> PassageCutter::push(Frames frames, bool last) {
  pitched_ += count_marked(frames.pitched());
  unpruned_ += frames.size();
  held_.append(std::move(frames));
  if (!last && pitched_ < kMostPitched && unpruned_ < kMostUnpruned) return {};
  drop_long_pauses(!last);
  unpruned_ = 0;

  std::vector<Frames> passages;
  size_t first = 0;
  for (; pitched_ >= kMostPitched; pitched_ -= kPassagePitched) {
    size_t end = first;
    for (size_t seen = 0; (seen += held_.f0[end] > 0) <= kPassagePitched;) ++end;
    passages.push_back(held_.part(std::exchange(first, end), end));
  }
  held_.drop_first(first);
  if (last) {
    passages.push_back(std::exchange(held_, {}));
    pitched_ = 0;
  }
  return passages;
}

void PassageCutter::drop_long_pauses(bool open_ended) {
  const size_t count = held_.size();
  if (count == 0 || held_.index.back() < kOpeningKept) return;
  Mask kept = near_marks(held_, held_.pitched(), kPauseKept);
  for (size_t t = 0; held_.index[t] < kOpeningKept; ++t) kept[t] = true;
  if (open_ended) std::fill(std::end(kept) - std::min(count, kPauseKept), std::end(kept), true);
  if (count_marked(kept) < count) held_ = held_.select(kept);
}

}  // namespace femcore
