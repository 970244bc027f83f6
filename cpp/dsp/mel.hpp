// Mel-band levels of a stream of samples. Python supplies the window and the filterbank.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "dsp/mel_kernels.hpp"
#include "dsp/sample_queue.hpp"

namespace femcore {

class MelBank {
 public:
  // window[kWindow] and filterbank[bands][kBins].
  MelBank(const float* window, const float* filterbank, int bands);
  MelTables tables() const;

 private:
  std::vector<float> window_, weights_;
  std::vector<int> first_bin_, bin_count_;
};

struct MelFrames {
  std::vector<float> levels;  // [frame][band], dB
  std::vector<float> powers;  // [frame], dB
};

class MelAnalyser {
 public:
  explicit MelAnalyser(std::shared_ptr<const MelBank> bank) : bank_(std::move(bank)) {}
  int bands() const { return bank_->tables().bands; }

  // Returns the frames that these samples complete, or with `last` all that remain.
  MelFrames push(const float* samples, std::size_t count, bool last);

 private:
  std::shared_ptr<const MelBank> bank_;
  SampleQueue queue_{kWindow / 2};
};

}  // namespace femcore
