"""Groups one person's takes of one task into sessions, and compares each with the baseline."""

import datetime
import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from femcore.progress.takes import NotedFigure, SeriesTake
from femcore.scoring.changes import Change, CueChange
from femcore.scoring.comparison import compare_scores, cue_change, take_identity
from femcore.scoring.differences import Reading, semitones
from femcore.scoring.scales import PITCH, AnyScore, Scale, readings_on

# Takes of one voice on one day lie closer than this in pitch.
_WIDEST_SEMITONES = 6
# Matching is slow, and gains little from more takes of a session than this.
_MOST_MATCHED_TAKES = 8


@dataclass(eq=False)
class Session:
    """The takes of one date, the takes marked as the baseline, or a single take."""

    takes: list[SeriesTake]
    by_date: bool = False
    """Whether it is named by its date, and not by the number of its take."""
    baseline: "Session | None" = None
    """The session that it is compared with. Only a session after the baseline has one."""
    sustained: list[SeriesTake] = field(default_factory=list)
    """Held vowels and glides of the same day, which add their measures and nothing else."""

    @property
    def before(self) -> "Session":
        """The baseline, or else a session without takes."""
        return self.baseline or Session([])

    @property
    def dates(self) -> list[datetime.date]:
        return sorted({take.recording.date for take in self.takes if take.recording.date})

    @property
    def rated(self) -> list[int]:
        return [take.rated for take in self.takes if take.rated is not None]

    @cached_property
    def distinct_takes(self) -> list[SeriesTake]:
        """The takes, with a recording that was added twice counted once."""
        takes = {take_identity(take.score) if take.score else take: take for take in self.takes}
        return list(takes.values())

    @property
    def scores(self) -> list[AnyScore]:
        return [take.score for take in self.distinct_takes if take.score]

    @property
    def takes_to_match(self) -> list[SeriesTake]:
        """An even selection of the takes, whose timelines sharpen the verdict on resonance."""
        step = math.ceil(len(self.distinct_takes) / _MOST_MATCHED_TAKES)
        return self.distinct_takes[:: max(step, 1)]

    @property
    def is_uneven(self) -> bool:
        """Whether the takes lie so far apart in pitch that they may be of two voices."""
        hertz = [reading.value for reading in self.readings(PITCH)]
        return bool(hertz) and semitones(max(hertz), min(hertz)) > _WIDEST_SEMITONES

    def readings(self, scale: Scale) -> list[Reading]:
        return readings_on(scale, (take.readings for take in self.distinct_takes))

    def mean(self, scale: Scale) -> float | None:
        """The session's figure. It is the `before` or `after` of any change that involves it."""
        readings = self.readings(scale)
        return scale.mean(readings) if readings else None

    @cached_property
    def change(self) -> Change | None:
        """The change from the baseline, if both sessions have scores."""
        if not (self.before.scores and self.scores):
            return None
        sides = self.before, self
        timelines = [
            [take.timeline for take in side.takes_to_match if take.timeline] for side in sides
        ]
        devices = {take.recording.device for side in sides for take in side.takes}
        # One unknown device leaves it to the sound, unless two known ones differ anyway.
        same_device = False if len(devices - {""}) > 1 else None if "" in devices else True
        return compare_scores([side.scores for side in sides], timelines, same_device)

    @property
    def changes(self) -> dict[Scale, CueChange | Change]:
        """The change on each scale. A task of vowels or glides has only that of pitch."""
        if self.change:
            return self.change.by_scale
        pitches = [self.before.readings(PITCH), self.readings(PITCH)]
        return {PITCH: cue_change(PITCH, pitches)} if all(pitches) else {}


class Series:
    """One person's takes of one task, all scored by one model.

    The baseline is the marked takes, if a take follows them, and otherwise the first session. So
    every change runs forward in time. With `measuring`, held vowels and glides join the sessions.
    """

    def __init__(self, takes: Iterable[SeriesTake], *, measuring: bool = False) -> None:
        self.takes = sorted(takes, key=_order)
        for number, take in enumerate(self.takes, 1):
            take.number = number
        self.person, self.task = self.takes[0].recording.person, self.takes[0].recording.task
        self.noted: list[NotedFigure] = []
        """The person's figures, whichever task they came with."""
        sustained = [take for take in self.takes if measuring and take.is_sustained]
        with_figures = [take for take in self.takes if take.readings]
        self.sessions = _sessions(with_figures or sustained)
        for take in sustained if with_figures else []:
            self.add_sustained(take)

    @property
    def ends(self) -> list[Session]:
        """The baseline, and the latest session if there is another."""
        latest = self.sessions[-1:]
        return [session.baseline for session in latest if session.baseline] + latest

    @property
    def placed(self) -> list[SeriesTake]:
        """Every take that a session holds, in order of time."""
        takes = (take for session in self.sessions for take in session.takes + session.sustained)
        return sorted(takes, key=lambda take: (_order(take), take.number))

    @property
    def left_out(self) -> list[SeriesTake]:
        placed = set(self.placed)
        return [take for take in self.takes if take not in placed]

    def add_sustained(self, sound: SeriesTake) -> None:
        """Adds a vowel or a glide to the baseline if marked, or else to its day's nearest take."""
        date, instant = sound.recording.order
        same_day = [
            ((abs(take.recording.order[1] - instant), take.recording.baseline), session)
            for session in self.sessions
            for take in session.takes
            if take.recording.date == date
        ]
        if sound.recording.baseline:
            self.ends[0].sustained.append(sound)
        elif same_day:
            min(same_day, key=lambda candidate: candidate[0])[1].sustained.append(sound)


def _order(take: SeriesTake) -> tuple[object, ...]:
    """Without a time of day, a date's marked takes are assumed to come first."""
    return take.recording.order, take.recording.time is None and not take.recording.baseline


def _sessions(takes: list[SeriesTake]) -> list[Session]:
    dates = {take.recording.date for take in takes}
    # On a single day, the times tell before from after. Without them, the day is one session.
    one_timed_day = len(dates) == 1 and all(take.recording.time is not None for take in takes)
    by_date = None not in dates and not one_timed_day

    def grouped(part: Iterable[SeriesTake]) -> list[Session]:
        groups: dict[Hashable, list[SeriesTake]] = {}
        for take in part:
            groups.setdefault(take.recording.date if by_date else take, []).append(take)
        return [Session(group, by_date) for group in groups.values()]

    marked = [take for take in takes if take.recording.baseline]
    if marked and marked[-1] is not takes[-1]:
        first_later = takes.index(marked[-1]) + 1
        earlier = grouped(take for take in takes[:first_later] if not take.recording.baseline)
        onward = [Session(marked, by_date), *grouped(takes[first_later:])]
    else:
        earlier, onward = [], grouped(takes)
    for session in onward[1:]:
        session.baseline = onward[0]
    return earlier + onward
