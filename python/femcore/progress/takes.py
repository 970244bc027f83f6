"""A recording in a series, and what has been found in it."""

import datetime
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePath
from typing import NamedTuple

from femcore._util.segment import Segment
from femcore.audio.sources import source_name
from femcore.errors import FemcoreError
from femcore.measures.results import Measures
from femcore.scoring.differences import Reading
from femcore.scoring.scales import PITCH, SCORE, AnyScore, Scale, readings_of
from femcore.scoring.timelines import Timeline
from femcore.screening.wording import WARNINGS

Band = tuple[float, float]
Formants = tuple[float, float]


class NotedFigure(NamedTuple):
    """One of the clinic's own figures, such as a questionnaire's total."""

    date: datetime.date
    name: str
    value: float


@dataclass(frozen=True)
class Recording:
    """What is known of a take before it is scored."""

    segment: Segment
    when: datetime.date | None = None
    """A `datetime` also orders the takes of one day."""
    person: str = ""
    task: str = ""
    baseline: bool = False
    """Whether the user marked it as part of the baseline."""
    labels: Path | None = None
    """The file of its phone labels, for the vowel chart."""
    name: str | None = None
    """This is shown in place of the file's name."""
    device: str = ""
    """The microphone that recorded it, if known. Weight is compared only on one device."""
    figures: Mapping[str, float] = field(default_factory=dict, hash=False)
    """The clinic's own figures in its row of a table, by name."""
    notes: Sequence[str] = field(default=(), hash=False)
    """What could not be read in that row."""
    read_audio: Callable[[], bytes] | None = field(default=None, repr=False)
    """Gives the file's content, for a recording that has no path."""

    @classmethod
    def of(cls, paths: Iterable[str | os.PathLike[str]]) -> list["Recording"]:
        return [cls(Segment(path=os.fspath(path))) for path in paths]

    @property
    def date(self) -> datetime.date | None:
        return self.when.date() if isinstance(self.when, datetime.datetime) else self.when

    @property
    def time(self) -> datetime.time | None:
        return self.when.time() if isinstance(self.when, datetime.datetime) else None

    @property
    def order(self) -> tuple[datetime.date, datetime.datetime]:
        """Sorts recordings by the date as written, and then by the instant."""
        if not isinstance(self.when, datetime.datetime):
            return self.when or datetime.date.min, datetime.datetime.min
        offset = self.when.utcoffset() or datetime.timedelta()
        return self.when.date(), self.when.replace(tzinfo=None) - offset

    def unexpected(self, warnings: Iterable[str]) -> list[str]:
        """An assessment is meant to hold vowels and glides, so it is not warned of them."""
        expected = WARNINGS["held_left_out"] if self.task.casefold() == "assessment" else None
        return [warning for warning in warnings if warning != expected]

    def open(self) -> str | bytes:
        return self.read_audio() if self.read_audio else self.segment.path


@dataclass(eq=False)
class SeriesTake:
    """A take from a file or from a library, with everything that has been found in it so far."""

    recording: Recording
    id: str = ""
    """Its id in the library that holds its audio, if any."""
    number: int = 0
    """Its place in the series, from 1. A vowel or glide of another task has none."""
    score: AnyScore | None = None
    pitch_hz: float | None = None
    """The median pitch of a vowel or a glide, where those are the task."""
    error: FemcoreError | None = None
    """Why there is no score."""
    timeline: Timeline | None = None
    voices: list[Timeline] = field(default_factory=list)
    """The timelines that a report draws: each voice's, or only the chosen voice's."""
    measures: Measures | None = None
    vowels: dict[str, list[Formants]] = field(default_factory=dict)
    """F1 and F2 of each token of each labelled vowel."""
    notes: list[str] = field(default_factory=list)
    rated: int | None = None
    """Its index among the takes that listeners rated."""

    @property
    def name(self) -> str:
        given = self.recording.name
        return source_name(PurePath(self.recording.segment.path).name) if given is None else given

    @property
    def is_sustained(self) -> bool:
        """Whether it is a held vowel or a glide among speech. That has measures, and no score."""
        return self.error is not None and self.error.reason == "sustained"

    @cached_property
    def readings(self) -> dict[Scale, Reading]:
        if self.score:
            return readings_of(self.score)
        return {PITCH: Reading(self.pitch_hz)} if self.pitch_hz else {}

    def interval(self, scale: Scale) -> Band | None:
        """The range that holds the voice's usual value nine times in ten, if it is known."""
        value, half_width = self.readings.get(scale, Reading(0))
        if half_width is None:
            return None
        if scale is SCORE and self.score:  # Near an end of the scale, the interval is lopsided.
            return self.score.interval_low or 0, self.score.interval_high or 0
        return scale.moved(value, -half_width), scale.moved(value, half_width)
