"""What workers are asked, and what they answer."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

from femcore._util.arrays import Floats
from femcore._util.segment import Segment
from femcore.audio.archives.members import Member
from femcore.batch.inputs.entries import Held
from femcore.scoring.evidence import Evidence
from femcore.scoring.results import Status
from femcore.scoring.scores import Score


class Task(NamedTuple):
    """One pass over a recording, which scores any number of its segments."""

    file: str
    inside: Member | Held | None
    segments: list[Segment]
    turns: list[Segment] | None = None
    pools: list[int] | None = None
    """The number of each segment's pool. The answer then holds evidence in place of scores."""


class Part(NamedTuple):
    """What became of a segment, or of one of its windows or voices. It gives one row."""

    status: Status
    cause: str = ""
    reason: str = ""
    seconds: float | None = None
    """How much audio was read."""
    score: Score | None = None
    turn_seconds: float | None = None
    embedding: Floats | None = None
    figures: Mapping[str, float | str | None] | None = None
    """The clinical measures, or a pool's counts of segments, by column of the output."""
    window: tuple[float, float | None] | None = None
    voice: str | None = None
    evidence: Evidence | None = None
    """The sum over the task's segments in a pool. Only the first of those segments has it."""
    turns: list[tuple[float, float, str]] | None = None
    """The start, end and voice of each turn to be saved. Only a segment's first part has them."""
    accident: bool = False
    """Whether another attempt could end differently."""
    unopened: tuple[str, ...] = ()
    """The files that a worker's operating system failed to deliver."""

    def within(self, segment: Segment) -> dict[str, Any]:
        """The bounds and the voice of this part of the segment."""
        start, end = self.window or (segment.start, segment.end)
        return segment.bounds | {"start": start, "end": end, "voice": self.voice or segment.voice}


Answer = list[list[Part]]
"""The parts of each segment of a task."""


class Heartbeat(Protocol):
    def __call__(self, patience: float = 0) -> None:
        """Reports progress. The next report may take `patience` seconds longer than usual."""
