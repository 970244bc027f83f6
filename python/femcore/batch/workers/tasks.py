"""What workers are asked, and what they answer."""

from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from femcore._util.segment import Segment
from femcore.batch.inputs.entries import Held, Member
from femcore.batch.options import Options

if TYPE_CHECKING:
    from femcore.scoring.evidence import Evidence
    from femcore.scoring.results import Status
    from femcore.scoring.scores import Score


class Task(NamedTuple):
    """One pass over a recording."""

    file: str
    inside: Member | Held | None
    segments: list[Segment]
    options: Options
    turns: list[Segment] | None = None
    pools: list[int] | None = None
    """Asks for evidence in place of scores, added up over segments with the same number here."""

    @property
    def held_bytes(self) -> int:
        return self.inside.size if isinstance(self.inside, Held) else 0


class Part(NamedTuple):
    """What became of a segment, or of one window or voice of it."""

    status: "Status"
    cause: str = ""
    reason: str = ""
    seconds: float | None = None
    score: "Score | None" = None
    cells: dict[str, Any] | None = None
    """By column of the output, as plain values."""
    window: tuple[float, float | None] | None = None
    voice: str | None = None
    evidence: "Evidence | None" = None
    """One part holds the evidence of its whole pool."""
    accident: bool = False
    """Whether another attempt could end differently."""
    unopened: bool = False
    """Whether the worker's system failed to deliver the file."""

    turn_seconds: float | None = None
    turns: list[tuple[float, float, str]] | None = None
    """If they are to be saved, a segment's first part has the start, end and voice of each."""

    @classmethod
    def of_problem(cls, problem: str) -> "Part":
        return cls("unreadable", problem, "bad_input")


Answer = list[list[Part]]
"""The parts of each segment of a task."""


class Loss(NamedTuple):
    """A worker hung or died, on a task that is not known."""

    status: "Status"
    cause: str


class Interim(NamedTuple):
    """A sign of life from a chunk that goes on, with the answers that are ready since the last."""

    answers: list[Answer]
    patience: float = 0
    """How many seconds more than usual the next may take."""


Reply = list[Answer] | Interim | Loss


class Workers(Protocol):
    """They take a chunk of tasks, and answer the first one or more."""

    def model_hash(self) -> str: ...

    def capacity(self) -> int:
        """How many chunks to keep in flight."""

    def send(self, ticket: int, chunk: list[Task]) -> None: ...

    def receive(self) -> tuple[int, Reply]:
        """Waits for the reply to any chunk."""

    def close(self) -> None: ...
