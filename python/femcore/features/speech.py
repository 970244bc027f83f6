"""Tells a passage's speech from its silence, whatever its level and however that changes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from femcore import _core
from femcore._util.arrays import Mask
from femcore.features.frames import Frames


@dataclass(eq=False, slots=True)
class Speech:
    frames: Frames
    """With lasting changes of level taken out, so that every second counts about equally."""
    level: float
    """The power of the loud voiced frames in dB, or NaN if none is voiced."""
    voiced: Mask
    """(n,) Frames with a pitch, and loud enough to be the speaker's."""
    speaking: Mask
    """(n,) The voiced frames and the consonants beside them."""
    steps: Sequence[tuple[int, float]] = ()
    """Where the level changed: the first frame of each part, and the gain it was given in dB."""


def find_speech(frames: Frames) -> Speech:
    if steps := _core.level_steps(frames.power, frames.f0):
        starts, gains = zip(*steps, strict=True)
        gain = np.repeat(np.array(gains, dtype=np.float32), np.diff([*starts, len(frames)]))
        levels = frames.levels + gain[:, np.newaxis]
        frames = replace(frames, levels=levels, power=frames.power + gain)
    return Speech(frames, *_core.mark_speech(frames.index, frames.power, frames.f0), steps)
