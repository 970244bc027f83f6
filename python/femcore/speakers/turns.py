"""Who speaks when: as another tool says, and as the speech shows."""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from femcore import _core
from femcore._util.arrays import Integers
from femcore._util.segment import Segment
from femcore.features import FRAME_RATE, Frames, Speech

Span = tuple[float, float]
Runs = list[tuple[int, int]]

NOBODY = -1
_LONGEST_PAUSE = FRAME_RATE


class GivenTurns:
    """Labels frames by another tool's turns. Where two speakers overlap, they are nobody's."""

    def __init__(self, turns: Iterable[Segment], start: float) -> None:
        """`start` is where the take begins, in the turns' seconds."""
        changes: dict[float, Counter[str]] = {start: Counter(), math.inf: Counter()}
        for turn in turns:
            if not isinstance(turn, Segment) or not turn.voice:
                raise TypeError("turns must be a file, or Segments that each name their voice")
            for time, step in zip(turn.span, (1, -1), strict=True):
                changes.setdefault(max(time, start), Counter())[turn.voice] += step
        numbers: dict[str, int] = {}
        labels: list[int] = []
        edges: list[float] = []
        speaking: Counter[str] = Counter()
        for time in sorted(changes):
            speaking += changes[time]
            alone = len(speaking) == 1
            label = numbers.setdefault(min(speaking), len(numbers)) if alone else NOBODY
            if labels[-1:] != [label]:
                labels.append(label)
                edges.append(time)
        self.names = list(numbers)
        self._labels, self._edges = np.array(labels), edges
        # A frame on a boundary goes to the later turn, whatever the rounding errors.
        self._first_frames = (np.array(edges) - start) * FRAME_RATE - 1e-4

    def label(self, frames: Frames) -> Integers:
        return np.asarray(self._labels[self._first_frames.searchsorted(frames.index) - 1])

    def spans(self, voice: int, end: float) -> list[Span]:
        """Where the voice speaks alone, before `end`."""
        spans = zip(pairwise([*self._edges, end]), self._labels, strict=True)
        return [(a, min(b, end)) for (a, b), label in spans if label == voice and a < end]


def speech_runs(speech: Speech) -> Runs:
    """The first frame and the last of each run of speech between long pauses."""
    return _core.marked_runs(speech.frames.index, speech.speaking, _LONGEST_PAUSE)


def join_runs(runs: Runs, start: float) -> list[Span]:
    """One voice's runs from any number of passages, as turns in seconds from `start`."""
    joined: list[list[int]] = []
    for first, last in sorted(runs):
        if joined and first - joined[-1][1] <= _LONGEST_PAUSE:
            joined[-1][1] = max(last, joined[-1][1])
        else:
            joined.append([first, last])
    origin, step = round(1000 * start), 1000 // FRAME_RATE  # in milliseconds
    return [((origin + step * a) / 1000, (origin + step * b) / 1000) for a, b in joined]
