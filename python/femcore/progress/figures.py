"""A session's figures beside the baseline's, rounded as tables and CSV files show them."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean

from femcore.measures.columns import QUANTITIES, Quantity
from femcore.measures.results import Part
from femcore.panel.listeners import Heard
from femcore.progress.series import Session
from femcore.scoring.changes import CueChange
from femcore.scoring.scales import PITCH, SCORE, Scale

OVERALL = "Overall"
# In this order, the tables fill two columns evenly.
_GROUPS = {"speech": "Running speech", "glide": "Glide", "vowel": "Held vowel"}
# Training moves a vowel's F1 by less than this factor. "Ah" and "ee" differ by more than two.
_OTHER_VOWEL = 1.5


@dataclass(frozen=True)
class Figure:
    """One row of a table of before, after and change."""

    group: str
    label: str
    scale: Scale
    before: float | None
    after: float | None
    variation: float | None = None
    """How large a change chance can explain, where that is known."""
    caution: str = ""
    other_dates: str = ""
    """The date of either figure, where that is not its session's."""
    matching: str = ""
    """What matching the takes found, where the verdict rests on that."""

    @property
    def change(self) -> float | None:
        if self.before is None or self.after is None:
            return None
        return self.scale.shown_change(self.before, self.after)


def figures(session: Session, scales: list[Scale], heard: Heard | None) -> list[Figure]:
    rows = []
    for scale in scales:
        before, after = session.before.mean(scale), session.mean(scale)
        change = session.changes.get(scale)
        label = "Median pitch" if scale is PITCH else scale.name
        variation = change.variation if change else None
        matching = change.matching if isinstance(change, CueChange) else ""
        rows.append(Figure(OVERALL, label, scale, before, after, variation, matching=matching))
    if heard and SCORE in scales:
        rows.append(listeners_figure(session, heard))
    rows += praat_figures(session) or _pitch_range(session)
    return [row for row in rows if (row.before, row.after) != (None, None)]


def listeners_figure(session: Session, heard: Heard) -> Figure:
    sides = session.before.rated, session.rated
    (before, after), change = heard.ends(*sides), heard.change(*sides)
    margin = change.margin if change else None
    return Figure(OVERALL, "Listeners' rating", SCORE, before, after, margin)


def praat_figures(session: Session) -> list[Figure]:
    """The means of Praat's measures, or nothing if the session was not measured."""
    if not any(take.measures for take in session.takes + session.sustained):
        return []
    sides = session.before, session
    first, second = (_praat_mean(side, "vowel_f1_hz")[0] for side in sides)
    other_vowel = first and second and max(first / second, second / first) > _OTHER_VOWEL
    rows = []
    for kind in _GROUPS:
        for column in (name for name, quantity in QUANTITIES.items() if quantity.kind == kind):
            (before, doubt), (after, later_doubt) = (_praat_mean(side, column) for side in sides)
            if other_vowel and kind == "vowel":
                doubt = "another vowel seems to have been held than at the baseline"
            if (before, after) != (None, None):
                rows.append(
                    _measure_figure(QUANTITIES[column], before, after, doubt or later_doubt)
                )
    return rows


def part_figures(part: Part) -> list[Figure]:
    """The measures of one vowel, glide or stretch of speech."""
    return [
        _measure_figure(quantity, None, value, part.untrusted.get(quantity.field, ""))
        for quantity in QUANTITIES.values()
        if quantity.kind == part.kind and (value := getattr(part, quantity.field)) is not None
    ]


def _praat_mean(session: Session, column: str) -> tuple[float | None, str]:
    """The mean of one measure, with the first reason to doubt it. A vowel is never speech."""
    takes = session.takes + ([] if QUANTITIES[column].kind == "speech" else session.sustained)
    measured = [take.measures for take in takes if take.measures]
    values = [value for measures in measured if (value := measures.to_row()[column]) is not None]
    doubts = (measures.untrusted[column] for measures in measured if column in measures.untrusted)
    return fmean(values) if values else None, next(doubts, "")


def _pitch_range(session: Session) -> Iterator[Figure]:
    """The range of pitch from femcore's own tracker, which stands in for Praat's measures."""
    sides = session.before.scores, session.scores
    for field in ("f0_low_hz", "f0_high_hz", "f0_sd_semitones"):
        values = ([vars(score)[field] for score in side if field in vars(score)] for side in sides)
        before, after = (fmean(side) if side else None for side in values)
        yield _measure_figure(QUANTITIES[f"speech_{field}"], before, after)


def _measure_figure(
    quantity: Quantity, before: float | None, after: float | None, caution: str = ""
) -> Figure:
    unit, decimals = quantity.unit, quantity.decimals
    scale = Scale(quantity.label, unit, decimals, unit, decimals, is_signed=False)
    return Figure(_GROUPS[quantity.kind], quantity.label, scale, before, after, caution=caution)
