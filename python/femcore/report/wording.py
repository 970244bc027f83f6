"""Figures as words. Neither end of the scale is better, and nothing passes or fails."""

import datetime
from collections.abc import Sequence

from femcore.panel.listeners import Heard, Mean
from femcore.report.numbers import Figure
from femcore.report.recordings import Recording
from femcore.report.series import Series, Session
from femcore.scoring.changes import Change
from femcore.scoring.choice import describe_voice
from femcore.scoring.differences import semitones
from femcore.scoring.scores import Score, Voice

_NOTES = ("A", "A♯", "B", "C", "C♯", "D", "D♯", "E", "F", "F♯", "G", "G♯")
_DEGREES = ("", "slightly ", "", "very ")


def signed(value: float | None, decimals: int = 2) -> str:
    if value is None:
        return "–"
    if round(value, decimals) == 0:
        return f"{0:.{decimals}f}"
    return f"{value:+.{decimals}f}".replace("-", "−")


def heard_as(score: Score) -> str:
    grade = int(abs(score.femininity) + 0.5)
    if grade == 0:
        return "Near the middle of the scale"
    if (score.interval_low or 0) < 0 < (score.interval_high or 0):
        return f"Leans {_side(score.femininity)} in this take"
    return f"Likely to be heard as {_DEGREES[grade]}{_side(score.femininity)}"


def from_goal(score: Score, goal: float) -> str:
    low, high = score.interval_low, score.interval_high
    if low is not None and high is not None and low <= goal <= high:
        return f"The goal of {signed(goal, 1)} lies within that interval."
    return f"The goal of {signed(goal, 1)} is {abs(score.femininity - goal):.2f} away."


def score_change(change: Change) -> str:
    if abs(change.femininity) < 0.005:
        return "The score is the same."
    moved = f"The score moved {abs(change.femininity):.2f} toward {_side(change.femininity)}"
    if change.variation is None:
        return f"{moved}. This model cannot tell whether that exceeds take-to-take variation."
    size = "more than" if change.exceeds_variation else "within"
    return f"{moved}, {size} take-to-take variation ({change.variation:.2f})."


def listeners(session: Session, heard: Heard) -> str:
    """Whether they heard a change from the baseline, or else what they heard."""
    change = heard.change(session.baseline.rated if session.baseline else [], session.rated)
    if change is None:
        return rating(heard.mean(session.rated))
    figures = f"({_with_margin(change)}, from {_count(change)})."
    if change.excludes_zero is None:
        return f"Too few listeners rated both to tell whether they heard a change {figures}"
    if change.excludes_zero:
        return f"Listeners heard a change toward {_side(change.value)} {figures}"
    return f"Listeners heard no clear change {figures}"


def rating(mean: Mean | None) -> str:
    return "" if mean is None else f"Rated {_with_margin(mean)} by {_count(mean)}."


def voice(score: Voice) -> str:
    return f"Voice {score.name}: {describe_voice(score.speech_seconds, score.turns)}"


def notes(series: Series) -> list[str]:
    """What went wrong with the takes that a summary rests on, with each cause once."""
    causes: dict[str, list[str]] = {}
    for take in series.left_out:
        date = f" ({day(take.recording.date)})" if take.recording.date else ""
        cause = f"not scored: {take.error and take.error.cause}"
        causes.setdefault(cause, []).append(f"{take.number}{date}")
    for take in (take for session in series.ends for take in session.takes):
        for cause in take.notes:
            causes.setdefault(cause, []).append(str(take.number))
    return [
        sentence(
            f"{f'take {listed(takes)}' if len(takes) == 1 else f'{len(takes)} takes'}: {cause}"
        )
        for cause, takes in causes.items()
    ]


def figure(row: Figure, value: float | None) -> str:
    text = signed(value, row.decimals)
    return text if row.is_signed else text.removeprefix("+")


def difference(row: Figure) -> str:
    if row.change is None or row.change_unit == row.unit:
        return signed(row.change, row.decimals)
    return f"{signed(row.change, 1)} {unit(row.change_unit)}"


def unit(name: str) -> str:
    return "st" if name == "semitones" else name


def note(hz: float) -> str:
    """The nearest note, where A4 is 440 Hz."""
    steps = round(semitones(hz, 440))
    return f"{_NOTES[steps % 12]}{4 + (steps + 9) // 12}"


def day(date: datetime.date) -> str:
    return f"{date.day} {date:%b %Y}"


def when(recording: Recording) -> str:
    date = day(recording.date) if recording.date else ""
    return date if recording.time is None else f"{date}, {recording.time:%H:%M}"


def session(one: Session, brief: bool = False) -> str:
    if not one.by_date:
        return f"take {one.takes[0].number}" if len(one.takes) == 1 else "the baseline"
    dates = list(dict.fromkeys(map(day, (one.dates[0], one.dates[-1]))))
    return dates[0] if brief else " – ".join(dates)


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return (
        f"{minutes}:{rest:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{rest:02}"
    )


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:].removesuffix(".") + "."


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _with_margin(mean: Mean) -> str:
    return signed(mean.value) + ("" if mean.margin is None else f" ± {mean.margin:.2f}")


def _count(mean: Mean) -> str:
    return f"{mean.listeners} listener{'s' * (mean.listeners > 1)}"


def _side(value: float) -> str:
    return "feminine" if value > 0 else "masculine"
