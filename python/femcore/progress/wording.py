"""Puts figures into words. Neither end of the scale is better, and nothing passes or fails."""

import datetime
from pathlib import PurePath

from femcore.models.model import BUNDLED_MODELS, Model
from femcore.panel.listeners import Heard, Mean
from femcore.progress.figures import Figure, listeners_figure
from femcore.progress.series import Series, Session
from femcore.progress.takes import Recording, SeriesTake
from femcore.progress.view import View
from femcore.scoring.changes import Change
from femcore.scoring.differences import semitones
from femcore.scoring.scales import SCORE, AnyScore, Scale, signed
from femcore.scoring.scales import listed as listed  # The templates call it from here.

_NOTES = ("A", "A♯", "B", "C", "C♯", "D", "D♯", "E", "F", "F♯", "G", "G♯")
_DEGREES = ("", "slightly ", "", "very ")


def heard_as(score: AnyScore) -> str:
    grade = int(abs(score.femininity) + 0.5)
    if grade == 0:
        return "Near the middle of the scale"
    if (score.interval_low or 0) < 0 < (score.interval_high or 0):
        return f"Leans {_side(score.femininity)} in this take"
    return f"Likely to be heard as {_DEGREES[grade]}{_side(score.femininity)}"


def interval(score: AnyScore) -> str:
    if score.interval_low is None or score.interval_high is None:
        return "This model gives no interval."
    ends = f"{signed(score.interval_low)} to {signed(score.interval_high)}"
    return f"Interval {ends}: such a range holds the voice’s usual score nine times in ten."


def from_goal(score: AnyScore, goal: float) -> str:
    low, high = score.interval_low, score.interval_high
    if low is not None and high is not None and low <= goal <= high:
        return f"The goal of {signed(goal)} lies within that interval."
    distance = SCORE.size_text(SCORE.shown_change(goal, score.femininity))
    return f"The goal of {signed(goal)} is {distance} away."


def score_change(change: Change) -> str:
    if not (amount := SCORE.shown_change(change.before, change.after)):
        return "The score stayed the same."
    moved = f"The score moved {SCORE.size_text(amount)} toward {_side(amount)}"
    if change.variation is None:
        return f"{moved}. This model cannot tell whether that exceeds take-to-take variation."
    size = "more than" if change.exceeds_variation else "within"
    return f"{moved}, {size} take-to-take variation ({SCORE.size_text(change.variation)})."


def listeners(session: Session, heard: Heard, caution: str = "") -> str:
    """Says whether listeners heard a change, with any `caution` on it, or else what they heard."""
    change = heard.change(session.before.rated, session.rated)
    if change is None:
        return rating(heard.mean(session.rated))
    shown = change._replace(value=listeners_figure(session, heard).change or 0)
    figures = f"({_with_margin(shown)}, from {_listeners(change)}). {caution}".strip()
    if change.excludes_zero is None:
        return f"Too few listeners rated both to tell whether they heard a change {figures}"
    if change.excludes_zero:
        return f"Listeners heard a change toward {_side(change.value)} {figures}"
    return f"Listeners heard no clear change {figures}"


def tested(session: Session, takes: list[SeriesTake]) -> str:
    """Says which of a listening test's takes its verdict on `session` rests on."""
    if not session.baseline:
        return f"The test has nothing to compare with {_dated(takes)}, so it cannot show a change."
    before, after = session.baseline.takes, session.takes
    unused = [take for take in takes if take not in before + after]
    rest = f", and leaves out {_numbered(unused)}" if unused else ""
    return f"The test compares {_dated(before)} with {_dated(after)}{rest}."


def rating(mean: Mean | None) -> str:
    return "" if mean is None else f"Rated {_with_margin(mean)} by {_listeners(mean)}."


def model(model: Model, numbered: bool = False) -> str:
    """Names any model but the default. A personal model's file may bear its client's name."""
    if model.is_default:
        return ""
    name = "" if numbered and model.personal else f" ({PurePath(model.name).name})"
    if model.personal:
        return f"Scores come from a personal model{name}, which holds for this voice alone."
    whose = "another model" if model.name in BUNDLED_MODELS else "the clinic’s model"
    return f"Scores come from {whose}{name}, and not from the default."


def notes(series: Series) -> list[str]:
    """What went wrong with the takes that a summary rests on, with each cause once."""
    causes: dict[str, list[str]] = {}
    for failed in series.left_out:
        date = f" ({day(failed.recording.date)})" if failed.recording.date else ""
        cause = f"not scored: {failed.error and failed.error.cause}"
        causes.setdefault(cause, []).append(take(failed) + date)
    for used in (used for end in series.ends for used in end.takes + end.sustained):
        for cause in used.notes:
            causes.setdefault(cause, []).append(take(used))
    return [
        sentence(f"{takes[0] if len(takes) == 1 else counted(len(takes), 'take')}: {cause}")
        for cause, takes in causes.items()
    ]


def targets(view: View) -> str:
    """Lists the targets that are set, or gives nothing if there are none."""
    listing = [
        f"{scale.name.lower()} {' to '.join([*map(scale.number, band[:-1]), scale.text(band[-1])])}"
        for scale in view.scales
        if (band := sorted(set(view.target(scale) or ())))
    ]
    return f"Targets: {', '.join(listing)}." if listing else ""


def mean(session: Session, scale: Scale) -> str:
    value = session.mean(scale)
    return "–" if value is None else scale.text(value)


def table_change(row: Figure) -> str:
    """The change for a table, with its unit only where that is not the row's own."""
    if row.change is None:
        return "–"
    text = signed(row.change, row.scale.change_decimals)
    return text if row.scale.change_unit == row.scale.unit else f"{text} st"


def note(hz: float) -> str:
    """The name of the nearest musical note, where A4 is 440 Hz."""
    steps = round(semitones(hz, 440))
    return f"{_NOTES[steps % 12]}{4 + (steps + 9) // 12}"


def day(date: datetime.date) -> str:
    return f"{date.day} {date:%b %Y}"


def when(recording: Recording) -> str:
    date = day(recording.date) if recording.date else ""
    return date if recording.time is None else f"{date}, {recording.time:%H:%M}"


def take(take: SeriesTake) -> str:
    return f"take {take.number}" if take.number else f"the {take.recording.task}"


def session(session: Session, brief: bool = False) -> str:
    if not session.by_date:
        return take(session.takes[0]) if len(session.takes) == 1 else "the baseline"
    dates = list(dict.fromkeys(map(day, (session.dates[0], session.dates[-1]))))
    return dates[-1] if brief else " – ".join(dates)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return (
        f"{minutes}:{rest:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{rest:02}"
    )


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:].removesuffix(".") + "."


def _dated(takes: list[SeriesTake]) -> str:
    return f"{_numbered(takes)} ({session(Session(takes, by_date=True))})"


def _numbered(takes: list[SeriesTake]) -> str:
    numbers = [take.number for take in takes]
    if len(numbers) > 2 and numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"takes {numbers[0]} to {numbers[-1]}"
    return f"take{'s' * (len(numbers) > 1)} {listed([*map(str, numbers)])}"


def _with_margin(mean: Mean) -> str:
    return signed(mean.value) + ("" if mean.margin is None else f" ± {mean.margin:.2f}")


def _listeners(mean: Mean) -> str:
    return counted(mean.listeners, "listener")


def _side(value: float) -> str:
    return "feminine" if value > 0 else "masculine"
