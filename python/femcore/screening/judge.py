"""Names the sound of a whole passage, and the faults of its recording."""

import numpy as np

from femcore._core import count_marked, measure_channel
from femcore.features import FRAME_RATE, Speech
from femcore.screening.network import describe, log_odds
from femcore.screening.sustained import runs
from femcore.screening.verdict import LEAST_VOICED_SECONDS, Screening

# In log odds of speech. Ordinary speech is above PLAIN, and speech in heavy noise above SURE.
PLAIN, SURE = 8, 5

_SAMPLED_FRAMES = 96
# Little speech lies at a baby's pitch, so there it needs these log odds.
_CRY_HZ, _CRY_ODDS = (330, 410), (0, 4)
# The stray pitch in a whisper comes in shorter runs.
_SYLLABLE_FRAMES = 12
# Pulses that are further apart than a frame is long make the power jump by this many dB from frame
# to frame. A rattle does too, but less, and is not shaped like speech.
_CREAK_DB, _SPOKEN_CREAK_DB, _LOUD_RANGE_DB = 3.8, 2.2, 12

_LEAST_DB_OVER_NOISE = 16
_MOST_DB_OVER_TREBLE = 37


def judge(speech: Speech) -> tuple[Screening, float]:
    """What a passage is and how well it was recorded, and the log odds that it is speech."""
    frames = len(speech.frames)
    if frames == 0:
        return Screening(), 0.0
    voiced = count_marked(speech.voiced)
    ((spoken, vowel, whisper, other),) = log_odds(describe(speech, _SAMPLED_FRAMES))
    lead = spoken - max(vowel, whisper, other)

    if lead < SURE:
        whispered = whisper > max(spoken, vowel, other)
        if whispered and _has_voiced_syllables(speech):  # a hoarse voice that comes and goes
            whispered, lead = False, spoken - max(vowel, other)
        if frames >= FRAME_RATE:
            creaky = _roughness(speech) > (_SPOKEN_CREAK_DB if whispered else _CREAK_DB)
            if creaky or whispered:
                # About half of ordinary speech is voiced.
                return _refused("creak" if creaky else "no_pitch", frames // 2), lead
        # With less voice there is too little to judge, and pooled takes may add up to enough.
        if voiced >= LEAST_VOICED_SECONDS * FRAME_RATE and lead < _least_odds(speech):
            return _refused(
                "sustained" if vowel > max(spoken, other) else "not_speech", voiced
            ), lead
    over_noise, over_treble = measure_channel(speech.frames.levels, speech.voiced)
    noisy, narrow = over_noise < _LEAST_DB_OVER_NOISE, over_treble > _MOST_DB_OVER_TREBLE
    return Screening(noisy=voiced * noisy, narrow=voiced * narrow), lead


def _refused(reason: str, frames: int) -> Screening:
    return Screening(usable=False, left_out={reason: frames})


def _least_odds(speech: Speech) -> float:
    return float(np.interp(np.median(speech.frames.f0[speech.voiced]), _CRY_HZ, _CRY_ODDS))


def _has_voiced_syllables(speech: Speech) -> bool:
    in_syllables = np.diff(runs(speech.voiced, _SYLLABLE_FRAMES)).sum()
    return bool(in_syllables >= max(FRAME_RATE, len(speech.frames) / 20))


def _roughness(speech: Speech) -> float:
    """How far a loud frame's power usually lies from its neighbours', unless most have a pitch."""
    power = speech.frames.power
    loud = np.maximum(power[1:-1], power[2:]) >= np.quantile(power[1:], 0.95) - _LOUD_RANGE_DB
    if speech.voiced[1:-1][loud].mean() > 0.5:
        return 0.0
    return float(np.median(np.abs(np.diff(power, 2)[loud]))) / 2
