"""Decides whether a voice changed by more than its takes vary anyway."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any, cast

from femcore.audio import Segment, Source
from femcore.audio.items import is_item
from femcore.audio.sources import source_name
from femcore.errors import ModelError
from femcore.models.model import Model, ModelSource, load_model
from femcore.scoring.changes import Change, CueChange, SoundChange
from femcore.scoring.differences import LEAST_FOR_OWN_VARIATION, Reading, chance_variation
from femcore.scoring.equipment import spoils_weight
from femcore.scoring.matching import match_takes
from femcore.scoring.scales import (
    INTONATION,
    PITCH,
    RESONANCE,
    SCORE,
    WEIGHT,
    AnyScore,
    PartialScore,
    Scale,
    readings_of,
    readings_on,
)
from femcore.scoring.scores import Score, Turns, read_take, require_choice
from femcore.scoring.sounds import compare_sounds
from femcore.scoring.timelines import Timeline, Tracer
from femcore.scoring.vowel_tokens import VowelFinder

Comparable = Source | Segment | Timeline | AnyScore

_SIDES = ("before", "after")
# A change of pitch alone moves weight by less than this, nine times in ten.
_WEIGHT_DB_PER_SEMITONE = 0.7


def compare(
    before: Comparable | Sequence[Comparable],
    after: Comparable | Sequence[Comparable],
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
            `timeline` or `score`, or a list of those. Recordings and timelines can confirm a
            smaller change of resonance than scores can. Only recordings show which sounds moved.
        model, sample_rate, voices: As for `score`, for the takes that are not scored yet.
        voice, turns: As for `score`. A tuple of two gives one for each side.

    Raises:
        ModelError: The takes were scored by different models.
        NoSpeechError: Besides the causes in `score`, a take's score `needs_choice`.
    """
    loaded = load_model(model)

    def read(take: Comparable, side: int) -> Timeline | AnyScore:
        if isinstance(take, Score | Timeline):
            require_choice(take.score if isinstance(take, Timeline) else take, _SIDES[side])
        if isinstance(take, Score | PartialScore | Timeline):
            return take
        source, part = (take.path, take) if isinstance(take, Segment) else (take, Segment())
        part = replace(part, voice=part.voice or _option_for(side, voice))
        options = {"sample_rate": sample_rate, "voices": voices, "turns": _option_for(side, turns)}
        return read_with_vowels(source, part, loaded, **options)

    def read_side(takes: Comparable | Sequence[Comparable], side: int) -> list[Timeline | AnyScore]:
        several = isinstance(takes, Sequence) and not (isinstance(takes, str) or is_item(takes))
        listed = cast(Sequence[Comparable], takes if several else [takes])
        if not listed:
            raise ValueError(f"there is no take {_SIDES[side]}")
        read_takes = (read(take, side) for take in listed)
        return list({take_identity(_score(take)): take for take in read_takes}.values())

    sides = read_side(before, 0), read_side(after, 1)
    timelines = [[take for take in side if isinstance(take, Timeline)] for side in sides]
    can_match = sum(map(len, timelines)) == sum(map(len, sides))
    scores = [[*map(_score, side)] for side in sides]
    return compare_scores(scores, timelines if can_match else [])


def read_with_vowels(source: Source, part: Segment, model: Model, **options: Any) -> Timeline:
    """Reads all that a comparison can use of a take. The `options` are those of `read_take`."""
    tracer, finder = Tracer(model, part.start, most_windows=1), VowelFinder(model, part.span[0])
    scored = read_take(source, part, model, tracer.inspect, finder.inspect, **options)
    require_choice(scored.score, source_name(source))
    return replace(tracer.conclude(scored), vowels=finder.tokens(scored.evidence))


def take_identity(score: AnyScore) -> tuple[float, float]:
    """Recognises a take that is listed twice, which would pass for a very steady voice."""
    return score.femininity, score.f0_median_hz


def compare_scores(
    sides: Sequence[Sequence[AnyScore]],
    timelines: Sequence[Sequence[Timeline]],
    same_device: bool | None = None,
) -> Change:
    """The change from the first side's distinct scores to the second's.

    If `timelines` has some for both sides, they are used to match the resonances, to look for
    different equipment and, if all have their `vowels`, to find which sounds moved. `same_device`
    is None unless the device of every take is known.
    """
    hashes = list(dict.fromkeys(score.model_hash for side in sides for score in side))
    if len(hashes) > 1:
        raise ModelError(
            f"the takes were scored by different models ({hashes[0][:12]} and "
            f"{hashes[1][:12]}): score all with the same one"
        )

    def readings(scale: Scale) -> list[list[Reading]]:
        return [readings_on(scale, map(readings_of, side)) for side in sides]

    def plain_change(field: str) -> float | None:
        before, after = ([getattr(score, field) for score in side] for side in sides)
        return None if None in before + after else fmean(after) - fmean(before)

    matched = timelines if timelines and all(timelines) else []
    pitch, overall = (cue_change(scale, readings(scale)) for scale in (PITCH, SCORE))
    resonances, weights, spreads = map(readings, (RESONANCE, WEIGHT, INTONATION))
    resonance = cue_change(RESONANCE, resonances, matched) if all(resonances) else None
    warnings = (
        f"{name}: {warning}"
        for name, side in zip(_SIDES, sides, strict=True)
        for score in side
        for warning in score.warnings
    )
    return Change(
        pitch=pitch,
        resonance=resonance,
        weight=_weight_change(weights, pitch, matched, same_device) if all(weights) else None,
        intonation=cue_change(INTONATION, spreads) if all(spreads) else None,
        before=overall.before,
        after=overall.after,
        femininity=overall.amount,
        variation=overall.variation,
        exceeds_variation=overall.exceeds_variation,
        pitch_score=plain_change("pitch_score"),
        timbre_score=plain_change("timbre_score"),
        f0_semitones=pitch.amount,
        equipment=_equipment_signs(*matched) if matched else None,
        warnings=list(dict.fromkeys(warnings)),
        sounds=_sound_changes(matched, resonance.matched_percent) if resonance else None,
    )


def cue_change(
    scale: Scale,
    sides: Sequence[Sequence[Reading]],
    matched: Sequence[Sequence[Timeline]] = (),
    allowance: float = 0,
) -> CueChange:
    """The change of one figure, with its verdict. Only resonance has `matched` timelines.

    `allowance` is how far something other than chance may have moved the figure.
    """
    before, after = map(scale.mean, sides)
    amount = scale.distance(after, before)
    match = match_takes(amount, *matched) if matched else None
    unmatched = chance_variation(*(scale.distances(side, before) for side in sides))
    variation = match.variation if match else unmatched and math.hypot(unmatched, allowance)
    exceeds = None if variation is None else abs(amount) > variation
    whose = "your takes" if len(sides[0]) >= LEAST_FOR_OWN_VARIATION else "takes"
    movement, verdict = scale.movement(before, after), ""
    if match and unmatched and exceeds != (abs(amount) > unmatched):
        movement += f" ({scale.text(match.percent)} by matching the takes)"
    if exceeds is not None and scale.shown_change(before, after):
        verdict = f", more than {whose} usually differ" if exceeds else ", too little to tell"
    return CueChange(
        amount=amount,
        variation=variation,
        exceeds_variation=exceeds,
        before=before,
        after=after,
        movement=movement,
        summary=f"{movement}{verdict}.",
        matched_percent=match.percent if match else None,
    )


def _weight_change(
    sides: Sequence[Sequence[Reading]],
    pitch: CueChange,
    matched: Sequence[Sequence[Timeline]],
    same_device: bool | None,
) -> CueChange:
    """A microphone changes weight, so a verdict needs the devices or the sound to rule that out."""
    change = cue_change(WEIGHT, sides, allowance=_WEIGHT_DB_PER_SEMITONE * pitch.amount)
    if matched and _equipment_signs(*matched):
        comparable = False
    elif matched and same_device is None:
        before, after = ([take.equipment for take in side] for side in matched)
        seconds = min(take.score.speech_seconds for side in matched for take in side)
        excess = abs(change.amount) - (change.variation or 0)
        comparable = not spoils_weight(before, after, excess, seconds)
    else:
        comparable = bool(same_device)
    if comparable:
        return change
    summary = "Weight has no verdict, since the equipment may differ."
    return replace(change, variation=None, exceeds_variation=None, summary=summary)


def _sound_changes(
    matched: Sequence[Sequence[Timeline]], whole_percent: float | None
) -> list[SoundChange] | None:
    if whole_percent is None or any(take.vowels is None for side in matched for take in side):
        return None
    before, after = ([take.vowels or [] for take in side] for side in matched)
    centres = matched[0][0].envelopes.centres
    return compare_sounds(before, after, centres, math.log1p(whole_percent / 100))


def _option_for(side: int, option: Any) -> Any:
    for_each = isinstance(option, tuple) and len(option) == 2 and not isinstance(option[0], Segment)
    return option[side] if for_each else option


def _score(take: Timeline | AnyScore) -> AnyScore:
    return take.score if isinstance(take, Timeline) else take


def _equipment_signs(before: Sequence[Timeline], after: Sequence[Timeline]) -> list[str]:
    """The signs of different equipment that set every later take apart from every earlier one."""
    first, *others = (old.equipment.differences(new.equipment) for old in before for new in after)
    return [sign for sign in first if all(sign in signs for signs in others)]
