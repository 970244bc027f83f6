"""Cuts a stream into passages of about a minute of speech, the unit of every normalisation."""

from collections.abc import Iterable, Iterator

import numpy as np

from femcore import _core
from femcore._util.arrays import Floats, Pcm
from femcore.features.frames import FRAME_RATE, Frames
from femcore.features.front_end import FrontEnd

# A passage holds this many voiced frames; the last one holds half to one and a half times as many.
_PASSAGE_VOICED = 36 * FRAME_RATE

# Frames further than this from any voice are dropped, so that hours of silence need no memory.
_PAUSE_KEPT = FRAME_RATE
# The opening stays whole: it shows why a take without a voice has none.
_OPENING_KEPT = 30 * FRAME_RATE
_MOST_UNPRUNED = 120 * FRAME_RATE

_NO_SAMPLES = np.empty(0, dtype=np.float32)


class PassageStream:
    """Push 16 kHz samples in blocks of any size. The passages do not depend on that size."""

    def __init__(self, front_end: FrontEnd) -> None:
        self._stream, self._cutter = front_end.stream(), PassageCutter()

    def push(self, samples: Pcm) -> list[Frames]:
        """The passages that are now complete. The caller must leave `samples` unchanged."""
        return self._cutter.push(self._stream.push(samples, last=False))

    def finish(self) -> list[Frames]:
        """The remaining passages: at least one, which is empty if the stream was."""
        return self._cutter.push(self._stream.push(_NO_SAMPLES, last=True)) + self._cutter.finish()


class PassageCutter:
    """As PassageStream, for frames with a rising index."""

    def __init__(self) -> None:
        self._parts: list[Frames] = []
        self._voiced = 0
        self._unpruned = 0

    def finish(self) -> list[Frames]:
        return [_without_long_pauses(Frames.join(self._parts), open_ended=False)]

    def push(self, frames: Frames) -> list[Frames]:
        if not (count := len(frames.index)):
            return []
        self._parts.append(frames)
        self._voiced += _core.count_positive(frames.f0)
        self._unpruned += count
        full = _PASSAGE_VOICED * 3 // 2
        if self._voiced < full and self._unpruned < _MOST_UNPRUNED:
            return []
        held = _without_long_pauses(Frames.join(self._parts), open_ended=True)
        passages = []
        while self._voiced >= full:
            cut = int(np.flatnonzero(held.f0 > 0)[_PASSAGE_VOICED])
            passages.append(held[:cut])
            held = held[cut:]
            self._voiced -= _PASSAGE_VOICED
        self._parts, self._unpruned = [held], 0
        return passages


def read_passages(blocks: Iterable[Floats], front_end: FrontEnd) -> Iterator[Frames]:
    """The passages of a take that comes as blocks of 16 kHz samples."""
    stream = PassageStream(front_end)
    for block in blocks:
        yield from stream.push(block)
    yield from stream.finish()


def _without_long_pauses(frames: Frames, *, open_ended: bool) -> Frames:
    if not len(frames.index) or frames.index.item(-1) < _OPENING_KEPT:
        return frames
    kept = frames.near(frames.f0 > 0, _PAUSE_KEPT) | (frames.index < _OPENING_KEPT)
    if open_ended:
        kept[-_PAUSE_KEPT:] = True
    return frames if kept.all() else frames[kept]
