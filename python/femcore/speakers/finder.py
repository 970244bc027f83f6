"""Finds who speaks when, a passage at a time."""

from functools import cache

import numpy as np

from femcore import _core
from femcore._util import records
from femcore._util.arrays import Integers
from femcore.features import Speech

MOST_VOICES = 26

_LAYERS = 3


class VoiceFinder:
    """Gives speech to tracks as it comes. Only at the end is it known which are one voice."""

    def __init__(self, count: int | None) -> None:
        self._tracker = _core.VoiceTracker(bundled_network(), count or 0)

    def label(self, speech: Speech, side: int | None = None) -> Integers | int | None:
        """Each frame's track, or the one track of all, or None where nobody speaks."""
        frames = speech.frames
        columns = frames.index, frames.levels, frames.power, frames.f0, frames.periodicity
        turns = self._tracker.label(*columns, speech.voiced, 0 if side is None else 1 + side)
        if len(turns) < 2:
            return turns[0][1] if turns else None
        starts, tracks = zip(*turns, strict=True)
        return np.repeat(tracks, np.diff([*starts, len(frames)]))

    @property
    def track_count(self) -> int:
        return self._tracker.track_count

    def voices(self, resonances: list[float]) -> list[list[int]]:
        """The tracks of each voice, given each track's shift of the resonances."""
        return self._tracker.voices(np.array(resonances, dtype=np.float32))


def voice_name(rank: int) -> str:
    """A to Z, then AA and so on. Spreadsheets leave letters as they are."""
    return (voice_name(rank // 26 - 1) if rank >= 26 else "") + chr(ord("A") + rank % 26)


@cache
def bundled_network() -> _core.VoiceNetwork:
    record = records.decode("voices", records.read_file(records.BUNDLED_FOLDER / "voices.femcore"))
    layers = [record.record(f"layer_{number}").fields for number in range(_LAYERS)]
    return _core.VoiceNetwork([np.vstack([one["weights"], one["biases"]]) for one in layers])
