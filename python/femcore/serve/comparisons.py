"""Which of a listening test's takes count as before and after, and the one verdict on them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from femcore.history.listening import Side
from femcore.panel.listeners import Heard
from femcore.progress import wording
from femcore.progress.series import Series, Session
from femcore.progress.takes import SeriesTake


def find_sides(takes: Iterable[SeriesTake]) -> dict[str, Side]:
    """Groups one person's takes of one task by their dates and baseline, and gives each by id."""
    series = Series(map(replace, takes))  # Copies, since a series numbers its takes anew.
    if len(series.ends) < 2:
        return {}
    before, latest = series.ends
    later = [latest]
    # On a single day each take is a session, but ticks say where the later ones begin.
    if before.takes == [take for take in series.takes if take.recording.baseline]:
        later = [one for one in series.sessions if one.baseline and one.dates == latest.dates]
    sides: dict[str, Side] = {take.id: "before" for take in before.takes}
    return sides | {take.id: "after" for session in later for take in session.takes}


@dataclass(frozen=True)
class Comparison:
    """A test's takes of one person and task, numbered as in that person's reports."""

    takes: list[SeriesTake]
    sides: Mapping[str, Side | None]
    heard: Heard | None

    @property
    def task(self) -> str:
        return self.takes[0].recording.task

    @property
    def session(self) -> Session:
        """The later takes with their baseline or, where one side is missing, all the takes."""
        before, after = (
            [take for take in self.takes if self.sides.get(take.id) == side]
            for side in ("before", "after")
        )
        return Session(after, baseline=Session(before)) if before and after else Session(self.takes)

    @property
    def label(self) -> str:
        return wording.tested(self.session, self.takes)

    @property
    def verdict(self) -> str:
        """It lacks the caution about listeners, which the page sets in other type."""
        return wording.listeners(self.session, self.heard) if self.heard else ""

    @property
    def regrouped(self) -> "Comparison | None":
        """What today's dates and baseline would compare, if that is something else."""
        today = replace(self, sides=find_sides(self.takes))
        return today if today.sides and today.label != self.label else None
