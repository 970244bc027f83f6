"""Matches one speaker's takes with each other, to tell a change of voice from one of words."""

import math
from collections.abc import Sequence
from functools import cache
from statistics import fmean
from typing import NamedTuple

from femcore import _core
from femcore.scoring.differences import Reading, chance_variation, weighted_mean
from femcore.scoring.scales import resonance_reading
from femcore.scoring.timelines import Timeline

# Matching leans on the upper resonances, which a real change may move less than the lower ones.
_MATCHED_SHARE = 0.75
_MOST_MATCHED_TAKES = 6
# This is how much a matched shift varies from take to take. recipes/variation.py fits it.
_MATCHED_VARIATION = _core.Variation(
    floor=0.012, sampling=1.68, typical_variance=0.00135, lasting=0.00667
)
# A smaller change of the measured resonance, in percent, is never called real.
_LEAST_VARIATION = 0.5


class Match(NamedTuple):
    percent: float
    """By how much the resonances rose, as a percentage of their frequencies before."""
    variation: float
    """How much of the measured change chance can explain, in the direction of that change."""


def match_takes(measured: float, before: Sequence[Timeline], after: Sequence[Timeline]) -> Match:
    """Gives a second, steadier estimate of a `measured` change of `resonance_percent`.

    The gap between the two is what the words added. It widens the variation if the words moved the
    figure in the direction of the change, and narrows it if they worked against it.
    """
    readings = [
        resonance_reading(_core.as_percent(shift), 100 * (half_width or 0))
        for shift, half_width in matched_readings([*before, *after])
    ]
    sides = readings[: len(before)], readings[len(before) :]
    earlier, later = map(weighted_mean, sides)
    from_words = math.copysign(1, measured) * (measured - (later - earlier))
    variation = max((chance_variation(*sides) or 0) + from_words, _LEAST_VARIATION)
    return Match(100 * (later - earlier) / (100 + earlier), variation)


def matched_readings(timelines: Sequence[Timeline]) -> list[Reading]:
    """The log of each take's factor on the resonances, refined by matching with other takes."""
    shifts = [timeline.evidence.sums.resonance_shift for timeline in timelines]
    half_widths = [timeline.score.resonance_variation_percent / 100 for timeline in timelines]

    @cache
    def correction(first: int, second: int) -> float:
        # A pair is always matched upward, so that not even rounding depends on the takes' order.
        if (shifts[first], first) >= (shifts[second], second):
            return 0.0 if first == second else -correction(second, first)
        measured = shifts[second] - shifts[first]
        matched = timelines[first].envelopes.shift_to(timelines[second].envelopes, measured)
        # The correction is limited to what could be the measurements' own error.
        limit = math.hypot(half_widths[first], half_widths[second])
        return min(max(_MATCHED_SHARE * (matched - measured), -limit), limit)

    references = range(0, len(timelines), math.ceil(len(timelines) / _MOST_MATCHED_TAKES))
    readings = []
    for take, timeline in enumerate(timelines):
        moved = fmean(correction(reference, take) for reference in references)
        # Where measuring and matching disagree, the correction alone must not make a verdict.
        usual = _MATCHED_VARIATION.half_width(*timeline.evidence.sums.resonance_unevenness)
        readings.append(Reading(shifts[take] + moved, max(usual, math.sqrt(2) * abs(moved))))
    return readings
