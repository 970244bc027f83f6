"""Refines the resonances of one speaker's takes, by matching the takes with each other."""

import math
from collections.abc import Sequence
from functools import cache
from statistics import fmean

from femcore import _core
from femcore.scoring.differences import Reading
from femcore.scoring.timelines import Timeline

# Matching leans on the upper resonances, which a real change may move less than the lower ones.
_MATCHED_SHARE = 0.75
_MOST_MATCHED_TAKES = 6
# Of the resonances' shift, where two takes are matched. recipes/variation.py fits it.
_MATCHED_VARIATION = _core.Variation(
    floor=0.012, sampling=1.68, typical_variance=0.00135, lasting=0.00667
)


def matched_readings(lines: Sequence[Timeline]) -> list[Reading]:
    """Each take's shift of the resonances, refined by matching it with some of the others."""
    shifts = [line.evidence.sums.resonance_shift for line in lines]
    # As a share, like the shifts.
    half_widths = [(line.score.resonance_variation_percent or 0) / 100 for line in lines]

    @cache
    def correction(first: int, second: int) -> float:
        if first >= second:
            return 0.0 if first == second else -correction(second, first)
        measured = shifts[second] - shifts[first]
        matched = lines[first].envelopes.shift_to(lines[second].envelopes, measured)
        # Only as much as could be the measurements' own error.
        limit = math.hypot(half_widths[first], half_widths[second])
        return min(max(_MATCHED_SHARE * (matched - measured), -limit), limit)

    references = range(0, len(lines), math.ceil(len(lines) / _MOST_MATCHED_TAKES))
    readings = []
    for take, line in enumerate(lines):
        moved = fmean(correction(reference, take) for reference in references)
        # Where measuring and matching disagree, the correction alone must not make a verdict.
        usual = _MATCHED_VARIATION.half_width(*line.evidence.sums.resonance_unevenness)
        readings.append(Reading(shifts[take] + moved, max(usual, math.sqrt(2) * abs(moved))))
    return readings
