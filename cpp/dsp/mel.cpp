#include "dsp/mel.hpp"

#include <utility>

namespace femcore {

MelBank::MelBank(const float* window, const float* filterbank, int bands)
    : window_(window, window + kWindow), bands_(bands) {
  // The weights that no run holds yet, with an empty band after the last.
  std::vector<float> left(filterbank, filterbank + bands * kBins);
  left.resize((bands + 1) * kBins);
  for (int band = 0; band < bands; ++band) {
    float *own = &left[band * kBins], *next = own + kBins;
    int first = 0, end = kBins;
    while (end > 0 && own[end - 1] == 0) --end;
    while (first < end && own[first] == 0) ++first;
    const int spare = (end - first) % 2;
    runs_.push_back({first, end + spare});
    for (int bin = first; bin < end; ++bin) {
      weights_.push_back({own[bin], std::exchange(next[bin], 0.0f)});
    }
    if (spare) weights_.push_back({0, 0});
  }
}

void MelBank::analyse(const float* centre, std::size_t frames, MelFrames& out) const {
  const MelTables tables{window_.data(), bands(), runs_.data(), weights_.data()};
  const std::size_t done = out.powers.size();
  out.powers.resize(done + round_up(frames, kMaxLanes));
  out.levels.resize(out.powers.size() * bands() + kMaxLanes);
  mel_kernels().analyse(tables, centre, static_cast<int>(frames), &out.levels[done * bands()],
                        &out.powers[done]);
  out.powers.resize(done + frames);
  out.levels.resize((done + frames) * bands());
}

}  // namespace femcore
