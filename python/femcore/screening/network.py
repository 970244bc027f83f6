"""The small network that tells kinds of sound apart. recipes/screening.py trains it."""

from functools import cache

import numpy as np

from femcore import _core
from femcore._util import records
from femcore._util.arrays import Floats

SOUNDS = ("speech", "vowel", "whisper", "other")
BUNDLED_FILE = records.BUNDLED_FOLDER / "screening.femcore"

_LAYERS = ("frame", "passage", "sound")
_KIND = "screening"


def encode(layers: list[tuple[Floats, Floats]]) -> bytes:
    """From the weights and biases for each sampled frame, for their mean, and for SOUNDS."""
    parts = (records.Record(weights=weights, biases=biases) for weights, biases in layers)
    return records.encode(_KIND, records.Record(**dict(zip(_LAYERS, parts, strict=True))))


@cache
def sound_network() -> _core.SoundNetwork:
    record = records.decode(_KIND, BUNDLED_FILE.read_bytes())
    layers = (record.record(name).fields for name in _LAYERS)
    return _core.SoundNetwork([np.vstack([one["weights"], one["biases"]]) for one in layers])
