"""Turns a collection into a page, or into CSV."""

from dataclasses import dataclass
from functools import cache
from pathlib import PurePath

import jinja2

from femcore import __version__
from femcore._util.csv_file import to_csv
from femcore._util.templates import html_templates
from femcore.estimators.base import SCALE_END
from femcore.report import charts, wording
from femcore.report.collect import Collection
from femcore.report.numbers import figures
from femcore.report.series import Series
from femcore.scoring.differences import semitones
from femcore.tables.header import column_key


@dataclass(frozen=True, kw_only=True)
class View:
    """How a report is shown."""

    goal: float | None = None
    """Marked on the scale, from -3 to +3."""
    hide_score: bool = False
    """Leaves every score and rating out. Pitch, resonance and the measures stay."""
    numbered: bool = False
    """Leaves the names of files and people out."""
    summary: bool = False
    """One sheet for each person and task, in place of the full report."""

    def __post_init__(self) -> None:
        if self.goal is not None and not abs(self.goal) <= SCALE_END:
            raise ValueError(f"the goal must lie within -3..+3, not {self.goal:g}")


_PLAIN = View()


def render_report(collection: Collection, *, view: View = _PLAIN) -> str:
    """A page that needs no other file and runs no script."""
    return (
        _templates()
        .get_template("report.html")
        .render(
            collection=collection,
            view=view,
            people=_people(collection, view),
            model_name=PurePath(collection.model.name).name,
        )
    )


def render_csv(collection: Collection, *, view: View = _PLAIN) -> bytes:
    """A row for each figure of each session."""

    def rounded(value: float | None) -> float | None:
        return None if value is None else round(value, 3)

    return to_csv(
        {
            "client": person,
            "task": series.task,
            "date": session.dates[-1].isoformat() if session.dates else "",
            "takes": " ".join(str(one.number) for one in session.takes),
            "group": one.group,
            "measure": one.label,
            "unit": one.unit,
            "baseline": rounded(one.before),
            "value": rounded(one.value),
            "change": rounded(one.change),
            "change_unit": one.change_unit,
            "variation": rounded(one.variation),
            "caution": one.caution,
        }
        for series, person in _people(collection, view).items()
        for session in series.sessions
        for one in figures(session, collection.heard, hide_score=view.hide_score)
    )


def _people(collection: Collection, view: View) -> dict[Series, str]:
    """What to call each series' person."""
    names = list(dict.fromkeys(column_key(one.person) for one in collection.series))
    if not view.numbered:
        return {one: one.person for one in collection.series}
    return {
        one: f"Client {names.index(column_key(one.person)) + 1}" if len(names) > 1 else ""
        for one in collection.series
    }


@cache
def _templates() -> jinja2.Environment:
    return html_templates(
        "femcore.report",
        charts=charts,
        say=wording,
        figures=figures,
        semitones=semitones,
        version=__version__,
    )
