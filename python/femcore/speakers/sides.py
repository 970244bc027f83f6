"""A person on each channel of a stereo recording, whose microphone also hears the other."""

from dataclasses import replace

import numpy as np

from femcore._util.arrays import Pcm
from femcore.features import Frames, FrontEnd, PassageCutter

_SAME_PITCH_OCTAVES = 0.07
_DROWNED_DB = 10


class SidePassages:
    """As PassageStream, for two channels. Each sound keeps its pitch only where it is louder."""

    def __init__(self, front_end: FrontEnd, first_frame: int) -> None:
        self.first_frame = first_frame
        self._streams = front_end.stream(), front_end.stream()
        self._cutters = PassageCutter(), PassageCutter()
        self._waiting = [Frames.join([])] * 2

    def push(self, samples: Pcm, *, last: bool = False) -> list[tuple[int, Frames]]:
        """From (2, n) samples, the completed passages, each with its channel."""
        sides = zip(self._waiting, self._streams, samples, strict=True)
        both = [Frames.join([held, stream.push(row, last=last)]) for held, stream, row in sides]
        count = min(map(len, both))
        self._waiting = [frames[count:] for frames in both]
        passages = []
        for side, cutter in enumerate(self._cutters):
            own = _without_bleed(both[side][:count], both[1 - side][:count])
            completed = cutter.push(replace(own, index=own.index + self.first_frame))
            passages += [(side, one) for one in completed + (cutter.finish() if last else [])]
        return passages

    def finish(self) -> list[tuple[int, Frames]]:
        return self.push(np.empty((2, 0), dtype=np.float32), last=True)


def _without_bleed(own: Frames, other: Frames) -> Frames:
    octaves = np.log2(own.f0 / other.f0)
    # The faint copy of a voice may be tracked an octave off.
    same_pitch = np.abs(octaves - octaves.round()) < _SAME_PITCH_OCTAVES
    drowned = np.isnan(other.f0) & (own.power < other.power - _DROWNED_DB)
    bleed = drowned | (same_pitch & (own.power < other.power))
    return replace(own, f0=np.where(bleed, np.float32(np.nan), own.f0))
