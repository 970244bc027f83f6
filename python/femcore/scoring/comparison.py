"""Whether a voice changed by more than its takes vary anyway."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, cast

from femcore._core import as_percent
from femcore.audio import Segment, Source
from femcore.audio.sources import source_name
from femcore.errors import ModelError
from femcore.models.model import ModelSource, load_model
from femcore.scoring.changes import Change, CueChange
from femcore.scoring.differences import (
    LEAST_FOR_OWN_VARIATION,
    Difference,
    Reading,
    difference,
    semitones,
)
from femcore.scoring.matching import matched_readings
from femcore.scoring.scores import Score, Turns, require_choice
from femcore.scoring.timelines import Timeline, read_timeline

Take = Source | Segment | Timeline | Score

_SIDES = ("before", "after")


def compare(
    before: Take | Sequence[Take],
    after: Take | Sequence[Take],
    *,
    model: ModelSource = "default",
    sample_rate: float | None = None,
    voices: int | None = None,
    voice: str | tuple[str | None, str | None] | None = None,
    turns: Turns | tuple[Turns | None, Turns | None] | None = None,
) -> Change:
    """The change from one take, or several, to another or several.

    Args:
        before, after: Each a recording as for `score`, a `Segment` with its path, the result of
            `timeline` or `score`, or a list of those. Recordings and timelines show a smaller
            change of resonance than scores can.
        model, sample_rate, voices: As for `score`, for the takes that are not scored yet.
        voice, turns: The same. A tuple of two gives one for each side.

    Raises:
        ModelError: The takes were scored by different models.
        NoSpeechError: Besides the causes in `score`, a take's score `needs_choice`.
    """
    loaded = load_model(model)

    def read(take: Take, side: int) -> Timeline | Score:
        if isinstance(take, Score | Timeline):
            require_choice(_score(take), _SIDES[side])
            return take
        source, part = (take.path, take) if isinstance(take, Segment) else (take, Segment())
        part = replace(part, voice=part.voice or _of_side(voice, side))
        options = {"sample_rate": sample_rate, "voices": voices, "turns": _of_side(turns, side)}
        line = read_timeline(source, part, loaded, most_windows=1, **options)
        require_choice(line.score, source_name(source))
        return line

    def read_side(takes: Take | Sequence[Take], side: int) -> list[Timeline | Score]:
        several = isinstance(takes, Sequence) and not isinstance(takes, str | bytes)
        listed = cast(Sequence[Take], takes if several else [takes])
        if not listed:
            raise ValueError(f"there is no take {_SIDES[side]}")
        return _distinct([read(take, side) for take in listed])

    return _Sides(read_side(before, 0), read_side(after, 1)).change()


def _of_side(option: Any, side: int) -> Any:
    for_each = isinstance(option, tuple) and len(option) == 2 and not isinstance(option[0], Segment)
    return option[side] if for_each else option


def _score(take: Timeline | Score) -> Score:
    return take if isinstance(take, Score) else take.score


def _distinct(takes: list[Timeline | Score]) -> list[Timeline | Score]:
    """A take that is listed twice would pass for a very steady voice."""
    by_values = {(_score(one).femininity, _score(one).f0_median_hz): one for one in takes}
    return list(by_values.values())


class _Sides:
    def __init__(self, before: list[Timeline | Score], after: list[Timeline | Score]) -> None:
        self._split = len(before)
        self._scores = [_score(take) for take in before + after]
        lines = [take for take in before + after if isinstance(take, Timeline)]
        self._lines = lines if len(lines) == len(self._scores) else []
        hashes = list(dict.fromkeys(score.model_hash for score in self._scores))
        if len(hashes) > 1:
            raise ModelError(
                f"the takes were scored by different models ({hashes[0][:12]} and "
                f"{hashes[1][:12]}): score all with the same one"
            )

    def change(self) -> Change:
        whole = self._difference(
            [Reading(one.femininity, _half_width(one)) for one in self._scores]
        )
        pitch = self._pitch()
        return Change(
            pitch=pitch,
            resonance=self._resonance(),
            before=whole.before,
            after=whole.after,
            femininity=whole.amount,
            variation=whole.variation,
            exceeds_variation=whole.exceeds_variation,
            pitch_score=self._plain(lambda score: score.pitch_score),
            timbre_score=self._plain(lambda score: score.timbre_score),
            f0_semitones=pitch.amount,
            equipment=self._equipment(),
            warnings=list(
                dict.fromkeys(
                    f"{_SIDES[number >= self._split]}: {warning}"
                    for number, one in enumerate(self._scores)
                    for warning in one.warnings
                )
            ),
        )

    def _difference(self, readings: list[Reading]) -> Difference:
        return difference(readings[: self._split], readings[self._split :])

    def _plain(self, field: Callable[[Score], float | None]) -> float | None:
        values = [Reading(value, None) for value in map(field, self._scores) if value is not None]
        return self._difference(values).amount if len(values) == len(self._scores) else None

    def _pitch(self) -> CueChange:
        hz = self._scores[0].f0_median_hz
        found = self._difference(
            [
                Reading(semitones(one.f0_median_hz, hz), one.pitch_variation_semitones)
                for one in self._scores
            ]
        )
        return CueChange(
            amount=found.amount,
            variation=found.variation,
            exceeds_variation=found.exceeds_variation,
            before=hz * 2 ** (found.before / 12),
            after=hz * 2 ** (found.after / 12),
            summary=self._verdict("Pitch", found.amount, " semitones", found.exceeds_variation),
        )

    def _resonance(self) -> CueChange | None:
        alone = [
            Reading(math.log1p(one.resonance_percent / 100), one.resonance_variation_percent / 100)
            for one in self._scores
            if one.resonance_percent is not None and one.resonance_variation_percent is not None
        ]
        if len(alone) < len(self._scores):
            return None
        measured = self._difference(alone)
        found = self._difference(matched_readings(self._lines)) if self._lines else measured
        assert found.variation is not None
        amount, variation = as_percent(found.amount), 100 * found.variation
        return CueChange(
            amount=amount,
            variation=variation,
            exceeds_variation=abs(amount) > variation,
            before=as_percent(measured.before),
            after=as_percent(measured.after),
            summary=self._verdict("Resonance", amount, "%", abs(amount) > variation),
        )

    def _verdict(self, cue: str, amount: float, unit: str, exceeds: bool | None) -> str:
        if round(amount, 1) == 0:
            return f"{cue} stayed the same."
        moved = f"{cue} {'rose' if amount > 0 else 'fell'} {abs(amount):.1f}{unit}"
        if exceeds is None:
            return f"{moved}."
        whose = "your takes" if self._split >= LEAST_FOR_OWN_VARIATION else "takes"
        return (
            f"{moved}, {f'more than {whose} usually differ' if exceeds else 'too little to tell'}."
        )

    def _equipment(self) -> list[str] | None:
        """The signs that set every take after apart from every take before."""
        if not self._lines:
            return None
        first, *others = (
            before.equipment.differences(after.equipment)
            for before in self._lines[: self._split]
            for after in self._lines[self._split :]
        )
        return [sign for sign in first if all(sign in signs for signs in others)]


def _half_width(score: Score) -> float | None:
    if score.interval_low is None or score.interval_high is None:
        return None
    return (score.interval_high - score.interval_low) / 2
