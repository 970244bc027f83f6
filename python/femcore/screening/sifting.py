"""Takes music, drones, held vowels and heavy clipping out of a passage that also holds speech."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from femcore._core import count_marked, count_positive
from femcore._util.arrays import Mask
from femcore.features import FRAME_RATE, Frames, Speech, find_speech
from femcore.screening.judge import PLAIN, SURE, judge
from femcore.screening.network import describe, log_odds
from femcore.screening.sustained import runs, sustained
from femcore.screening.verdict import LEAST_VOICED_SECONDS, Screening

_WINDOW = 3 * FRAME_RATE
_SAMPLED_FRAMES = 24
_LEAST_VOICED = LEAST_VOICED_SECONDS * FRAME_RATE

# In log odds of speech. A window that was raised by more than _BACKGROUND_DB must be _LIKELY.
_LIKELY, _SURELY_NOT, _BACKGROUND_DB = 2, -1, 12
# With more voiced frames than this, a passage may hide a drone that is too quiet to be noticed.
_MOST_UNSIFTED = 9 * FRAME_RATE
_DRONE_PITCH_SPREAD, _DRONE_HEADROOM_DB = 0.03, 4
# Of the voiced frames' samples. A limiter can put nearly as many there.
_MOST_AT_CEILING = 0.22


def sift(speech: Speech) -> tuple[Speech, Screening]:
    """The passage with no pitch in the parts that cannot be scored, and its screening."""
    speech, screening = _without_other_sounds(speech)
    clipped = speech.frames.clipped
    if screening.usable and count_positive(clipped) and clipped[speech.voiced].any():
        return _without_clipping(speech, screening)
    return speech, screening


def _without_other_sounds(speech: Speech) -> tuple[Speech, Screening]:
    frames, (whole, lead), held = speech.frames, judge(speech), sustained(speech.frames)
    voiced = count_marked(speech.voiced)
    plain = (lead > PLAIN and voiced <= _MOST_UNSIFTED) or len(frames) < 2 * _WINDOW
    if plain and not speech.steps and not count_marked(held):
        return speech, whole
    foreign, background = _foreign_frames(speech, held)
    if not foreign.any():
        return speech, whole

    removed = foreign | _same_drone(frames, foreign)
    rest = _unpitched(speech, removed)
    screening, rest_lead = judge(find_speech(rest.frames[~foreign]))
    counted = speech.voiced & removed & ~background
    left_out = {
        "sustained": count_marked(counted & held),
        "not_speech": count_marked(counted & ~held),
    }
    # One of a song's many windows may pass by chance: only sure speech overturns a firm refusal.
    enough = screening.usable and count_marked(rest.voiced) >= _LEAST_VOICED
    if enough and rest_lead > (0 if whole.usable else min(_LIKELY - lead, SURE)):
        return rest, replace(screening, left_out=left_out)
    if left_out["sustained"] >= max(voiced / 2, _LEAST_VOICED):
        return speech, Screening(usable=False, left_out=left_out)
    return speech, whole


def _without_clipping(speech: Speech, screening: Screening) -> tuple[Speech, Screening]:
    """A few heavily clipped seconds are left out. Heavy clipping throughout is refused."""
    shares, voiced = speech.frames.clipped, count_marked(speech.voiced)
    second = np.arange(len(shares)) // FRAME_RATE
    spoilt = (np.bincount(second, (shares - 2 * _MOST_AT_CEILING) * speech.voiced) > 0)[second]
    lost, kept = count_marked(speech.voiced & spoilt), speech.voiced & ~spoilt
    if 0 < lost < voiced / 3 and shares[kept].mean() < _MOST_AT_CEILING / 3:
        left_out = screening.left_out | {"clipping": lost}
        return _unpitched(speech, spoilt), replace(
            screening, left_out=left_out, clipped=voiced - lost
        )
    if shares[speech.voiced].mean() > _MOST_AT_CEILING and voiced >= _LEAST_VOICED:
        return speech, Screening(usable=False, left_out={"clipping": voiced})
    return speech, replace(screening, clipped=voiced)


def _unpitched(speech: Speech, removed: Mask) -> Speech:
    f0 = np.where(removed, np.float32(np.nan), speech.frames.f0)
    return find_speech(replace(speech.frames, f0=f0))


def _foreign_frames(speech: Speech, held: Mask) -> tuple[Mask, Mask]:
    """Also the frames that were far quieter than the rest. No window spans two sounds or levels."""
    frames, gains, edges = speech.frames, dict(speech.steps), [0]
    for start, end in pairwise(sorted({0, *gains, *runs(held).flat, len(frames)})):
        count = max((end - start) // _WINDOW, 1)
        edges += [start + (end - start) * (number + 1) // count for number in range(count)]
    background = np.zeros(len(frames), dtype=bool)
    for start, gain in gains.items():
        background[start:] = gain > _BACKGROUND_DB
    # Each is judged at its own level, so that a quiet drone shows as well as a loud one.
    pitched = frames.f0 > 0
    unlevelled = Speech(frames, np.nan, pitched, pitched)
    odds = np.array(log_odds(describe(unlevelled, _SAMPLED_FRAMES, edges)))
    least = np.where(background[edges[:-1]], _LIKELY, _SURELY_NOT)
    foreign = odds[:, 0] - odds[:, 1:].max(axis=1) < least
    return np.repeat(foreign, np.diff(edges)) | held, background


def _same_drone(frames: Frames, foreign: Mask) -> Mask:
    """If the foreign sound is a steady drone: every frame of it, in the speaker's pauses too."""
    pitched = foreign & (frames.f0 > 0)
    if not pitched.any():
        return pitched
    same_pitch = np.abs(frames.f0 / np.median(frames.f0[pitched]) - 1) < _DRONE_PITCH_SPREAD
    same: Mask = same_pitch & (frames.power < np.median(frames.power[pitched]) + _DRONE_HEADROOM_DB)
    return same if same[pitched].mean() > 0.5 else np.zeros_like(same)
