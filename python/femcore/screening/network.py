"""The small network that tells kinds of sound apart. recipes/screening.py trains it."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from femcore import _core
from femcore._util import records
from femcore._util.arrays import Floats
from femcore.features import Speech

SOUNDS = ("speech", "vowel", "whisper", "other")
BUNDLED_FILE = records.BUNDLED_FOLDER / "screening.femcore"

_LAYERS = ("frame", "passage", "sound")
_KIND = "screening"


def describe(speech: Speech, count: int, edges: Sequence[int] = ()) -> Floats:
    """(windows, count, cues) Of frames sampled between the `edges`, or from the whole passage.

    cpp/screening/cues.hpp says what the cues are.
    """
    frames = speech.frames
    columns = frames.levels, frames.power, frames.f0, frames.periodicity, speech.voiced
    return _core.describe_windows(*columns, speech.level, count, edges or (0, len(frames)))


def log_odds(cues: Floats) -> list[list[float]]:
    """Of each of SOUNDS in each window, up to a shared constant."""
    return _bundled_network().log_odds(cues)


def encode(layers: list[tuple[Floats, Floats]]) -> bytes:
    """From the weights and biases for each sampled frame, for their mean, and for SOUNDS."""
    parts = (records.Record(weights=weights, biases=biases) for weights, biases in layers)
    return records.encode(_KIND, records.Record(**dict(zip(_LAYERS, parts, strict=True))))


@cache
def _bundled_network() -> _core.SoundNetwork:
    record = records.decode(_KIND, BUNDLED_FILE.read_bytes())
    layers = (record.record(name).fields for name in _LAYERS)
    return _core.SoundNetwork([np.vstack([one["weights"], one["biases"]]) for one in layers])
