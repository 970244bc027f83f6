"""Finds the faults that show in the waveform, mains hum and clipping, ten seconds at a time."""

from bisect import bisect

import numpy as np

from femcore import _core
from femcore._util.arrays import Pcm
from femcore.audio import SAMPLE_RATE, as_floats, join_samples
from femcore.features.frames import HOP, Frames, FrameStream
from femcore.features.hum import without_hum

# The mains keeps its frequency this long. The last piece may be half as long again.
_PIECE = 10 * SAMPLE_RATE
# Hum counts as up to this much louder, the more of the piece it fills.
_PAUSES_DB = 8


class InspectedStream:
    """A front end's stream, with hum subtracted, no pitch in frames of hum, and clipping noted."""

    def __init__(self, stream: FrameStream, tolerated_db: float) -> None:
        """Hum under `tolerated_db` beside the voice stays in the samples, which saves time."""
        self._tolerated_db = tolerated_db
        self._stream = stream
        self._held: list[Pcm] = []
        self._first_frame = 0
        # By frame index, until the stream gives that frame.
        self._hum: list[int] = []
        self._clipped: dict[int, float] = {}

    def push(self, samples: Pcm, *, last: bool) -> Frames:
        self._held += [samples] if len(samples) else []
        parts = []
        while (count := sum(map(len, self._held))) > _PIECE * 3 // 2:
            parts.append(self._analyse(self._take(_PIECE), last=False))
        if last:
            parts.append(self._analyse(self._take(count) if count else samples, last=True))
        return Frames.join(parts)

    def _take(self, count: int) -> Pcm:
        """The oldest samples, which are copied only if they span blocks."""
        taken = []
        while count:
            block = self._held.pop(0)
            taken.append(block[:count])
            self._held[:0] = [block[count:]] if len(block) > count else []
            count -= len(taken[-1])
        return join_samples(taken)

    def _analyse(self, piece: Pcm, *, last: bool) -> Frames:
        hum, hum_db, mains_hz, clipped = _core.inspect_waveform(piece)
        if hum and hum_db + _PAUSES_DB * len(hum) * HOP / len(piece) > self._tolerated_db:
            piece = without_hum(as_floats(piece), mains_hz)
        self._hum += [self._first_frame + frame for frame in hum]
        self._clipped.update(enumerate(clipped, self._first_frame))
        self._first_frame += _PIECE // HOP
        frames = self._stream.push(piece, last=last)
        if self._hum and len(frames):
            due = bisect(self._hum, frames.index[-1])
            frames.f0[frames.index.searchsorted(self._hum[:due])] = np.nan
            del self._hum[:due]
        if self._clipped:
            frames.clipped[:] = [self._clipped.pop(index, 0) for index in frames.index.tolist()]
        return frames
