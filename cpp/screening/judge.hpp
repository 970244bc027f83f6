// Names the sound of a whole passage, and the faults of its recording.
#pragma once

#include "dsp/speech.hpp"
#include "screening/network.hpp"
#include "screening/verdict.hpp"

namespace femcore {

// In log odds of speech. Ordinary speech is above the first, and speech in heavy noise above the
// second.
inline constexpr float kPlainSpeech = 8, kSureSpeech = 5;

struct Judgement {
  Screening screening;
  float speech_lead = 0;  // the log odds of speech against the likeliest other sound
};

Judgement judge(const SoundNetwork& network, const Speech& speech);

}  // namespace femcore
