#include "dsp/mel.hpp"

#include <algorithm>

namespace femcore {

MelBank::MelBank(const float* window, const float* filterbank, int bands)
    : window_(window, window + kWindow), bands_(bands) {
  for (int band = 0; band < bands; ++band) {
    const float* row = filterbank + band * kBins;
    int first = 0, end = kBins;
    while (end > 0 && row[end - 1] == 0) --end;
    while (first < end && row[first] == 0) ++first;
    for (int start = first; start == first || start < end; start += kBinsAtOnce) {
      BandPiece piece{band, start > first ? 1.0f : 0.0f, {}, {}};
      for (int bin = start; bin < std::min(start + kBinsAtOnce, end); ++bin) {
        piece.places[bin - start] = mel_kernels().place_of(bin);
        piece.weights[bin - start] = row[bin];
      }
      pieces_.push_back(piece);
    }
  }
}

void MelBank::analyse(const float* centre, std::size_t frames, MelFrames& out) const {
  const MelTables tables{window_.data(), bands(), pieces_.data(), pieces_.data() + pieces_.size()};
  const std::size_t done = out.powers.size();
  out.powers.resize(done + round_up(frames, kMaxLanes));
  out.levels.resize(out.powers.size() * bands() + kMaxLanes);
  mel_kernels().analyse(tables, centre, static_cast<int>(frames), &out.levels[done * bands()],
                        &out.powers[done]);
  out.powers.resize(done + frames);
  out.levels.resize((done + frames) * bands());
}

}  // namespace femcore
