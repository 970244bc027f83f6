"""Lines one person's takes of one task up as sessions, each to be compared with the baseline."""

import datetime
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from femcore.report.takes import Formants, Take
from femcore.scoring.changes import Change
from femcore.scoring.comparison import compare
from femcore.scoring.differences import semitones
from femcore.scoring.timelines import Timeline
from femcore.tables.header import column_key

# Takes of one voice on one day lie closer than this in pitch.
_WIDEST_SEMITONES = 6
# In running speech, a vowel that is heard less often than this mostly shows its neighbours.
_LEAST_TOKENS = 3


@dataclass(frozen=True, eq=False)
class Session:
    """The takes of one date, those marked as the baseline, or a single take."""

    takes: list[Take]
    by_date: bool
    baseline: "Session | None"
    """None for the baseline itself."""

    @property
    def dates(self) -> list[datetime.date]:
        return sorted({take.recording.date for take in self.takes if take.recording.date})

    @property
    def lines(self) -> list[Timeline]:
        return [take.line for take in self.takes if take.line]

    @property
    def rated(self) -> list[int]:
        return [take.rated for take in self.takes if take.rated is not None]

    @property
    def is_uneven(self) -> bool:
        hertz = self.values("f0_median_hz")
        return bool(hertz) and semitones(max(hertz), min(hertz)) > _WIDEST_SEMITONES

    @cached_property
    def change(self) -> Change | None:
        return compare(self.baseline.lines, self.lines) if self.baseline and self.lines else None

    def values(self, field: str) -> list[float]:
        """One of a score's fields, for each take that has it."""
        return [one for line in self.lines if (one := getattr(line.score, field)) is not None]

    def mean(self, field: str) -> float | None:
        """What a verdict rests on is weighted as `compare` weights it, so that the two agree."""
        values = self.values(field)
        return self._weighted.get(field, float(np.mean(values))) if values else None

    @cached_property
    def _weighted(self) -> dict[str, float]:
        scores = [line.score for line in self.lines]
        same = compare(scores, scores)
        return {
            "f0_median_hz": same.pitch.before,
            **({"resonance_percent": same.resonance.before} if same.resonance else {}),
            "femininity": same.before,
        }

    @property
    def vowels(self) -> dict[str, Formants]:
        """The median F1 and F2 of each vowel."""
        tokens: dict[str, list[Formants]] = {}
        for take in self.takes:
            for vowel, found in take.vowels.items():
                tokens.setdefault(vowel, []).extend(found)
        # A word list may say each vowel once.
        least = min(_LEAST_TOKENS, max(map(len, tokens.values()), default=0) // 2)
        return {
            vowel: tuple(np.median(found, axis=0).tolist())
            for vowel, found in tokens.items()
            if len(found) >= least
        }


@dataclass(frozen=True, eq=False)
class Series:
    takes: list[Take]
    sessions: list[Session]
    """The baseline, and then the others in order of time."""

    @property
    def person(self) -> str:
        return self.takes[0].recording.person

    @property
    def task(self) -> str:
        return self.takes[0].recording.task

    @property
    def ends(self) -> list[Session]:
        """The baseline, and the latest session if there is another."""
        return self.sessions[:1] + self.sessions[1:][-1:]

    @property
    def left_out(self) -> list[Take]:
        placed = {take for session in self.sessions for take in session.takes}
        return [take for take in self.takes if take not in placed]


def line_up(takes: Iterable[Take], *, measuring: bool) -> list[Series]:
    """A series for each person and task. `measuring` keeps held vowels and glides."""
    people: dict[str, dict[str, list[Take]]] = {}
    for take in takes:
        tasks = people.setdefault(column_key(take.recording.person), {})
        tasks.setdefault(column_key(take.recording.task).rstrip("."), []).append(take)
    return [_series(own, measuring) for tasks in people.values() for own in tasks.values()]


def _series(takes: list[Take], measuring: bool) -> Series:
    takes = sorted(takes, key=lambda take: take.recording.order)
    for number, take in enumerate(takes, 1):
        take.number = number
    recordings = [take.recording for take in takes]
    # Times within a single day tell before from after. Without them, it is one session.
    one_timed_day = len({one.date for one in recordings}) == 1 and all(
        one.time is not None for one in recordings
    )
    by_date = all(one.date for one in recordings) and not one_timed_day
    groups: dict[Hashable, list[Take]] = {"baseline": []}
    for take in takes:
        if take.line or (measuring and take.is_sustained):
            key = take.recording.date if by_date else take.number
            groups.setdefault("baseline" if take.recording.baseline else key, []).append(take)
    scored = [group for group in groups.values() if any(take.line for take in group)]
    sessions: list[Session] = []
    for group in scored or filter(None, groups.values()):
        sessions.append(Session(group, by_date, sessions[0] if sessions else None))
    return Series(takes, sessions)
