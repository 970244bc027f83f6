"""What a front end measures in each 25 ms frame."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from femcore import _core
from femcore._util.arrays import Floats, Integers, Mask, Pcm

FRAME_RATE = 100
HOP = 160
WINDOW = 400
FFT_SIZE = 512
BANDS = 40


@dataclass(eq=False, slots=True)
class Frames:
    index: Integers
    """(n,) Frame i is centred i / FRAME_RATE seconds into the take. Long pauses leave gaps."""
    levels: Floats
    """(n, BANDS) The mel bands from 0 to 8 kHz, in dB."""
    power: Floats
    """(n,) The whole frame, in dB."""
    f0: Floats
    """(n,) In Hz, and NaN where unvoiced."""
    periodicity: Floats
    """(n,) From 0 to about 1."""
    clipped: Floats
    """(n,) The share of the samples near the ceiling, where the recording has one."""

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, rows: slice | Mask | Integers) -> "Frames":
        return Frames(*(getattr(self, name)[rows] for name in self.__slots__))

    @staticmethod
    def join(parts: Sequence["Frames"]) -> "Frames":
        if len(parts) < 2:
            return parts[0] if parts else NO_FRAMES
        columns = ([getattr(part, name) for part in parts] for name in Frames.__slots__)
        return Frames(*map(np.concatenate, columns))

    def near(self, marked: Mask, reach: int) -> Mask:
        """The frames that lie at most `reach` frame steps from a marked one."""
        return _core.near_marks(self.index, marked, reach)


_NONE = np.empty(0, dtype=np.float32)
NO_FRAMES = Frames(np.arange(0), _NONE.reshape(0, BANDS), _NONE, _NONE, _NONE, _NONE)


class FrameStream(Protocol):
    def push(self, samples: Pcm, *, last: bool) -> Frames:
        """The frames that 16 kHz samples complete, or with `last` all that remain.

        The caller must leave `samples` unchanged.
        """
