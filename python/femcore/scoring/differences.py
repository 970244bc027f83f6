"""The difference between two sets of takes in one measure, and how large chance could make it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

# From this many takes on a side, their scatter is taken as the person's own variation.
LEAST_FOR_OWN_VARIATION = 3
# The population's variation counts as much as this many of the person's own takes.
_PRIOR_TAKES = 4
# Takes of one side tend to share a day, a room and a microphone, so this much never averages out.
_SHARED_VARIANCE = 0.15


def semitones(hz: float, reference_hz: float) -> float:
    return 12 * math.log2(hz / reference_hz)


class Reading(NamedTuple):
    """One take's value. The half-width is for 90%, and None where the model has none."""

    value: float
    half_width: float | None

    @property
    def weight(self) -> float:
        return 1.0 if self.half_width is None else 1 / max(self.half_width**2, 1e-12)


class Difference(NamedTuple):
    before: float
    after: float
    variation: float | None

    @property
    def amount(self) -> float:
        return self.after - self.before

    @property
    def exceeds_variation(self) -> bool | None:
        return None if self.variation is None else abs(self.amount) > self.variation


def difference(before: Sequence[Reading], after: Sequence[Reading]) -> Difference:
    """A steadier take counts for more in the mean of its side."""
    sides = before, after
    if any(one.half_width is None for side in sides for one in side):
        first, second = (sum(one.value for one in side) / len(side) for side in sides)
        return Difference(first, second, None)
    own = _own_scale(sides)
    variance = sum(
        _SHARED_VARIANCE / max(one.weight for one in side)
        + (1 - _SHARED_VARIANCE) * own**2 / sum(one.weight for one in side)
        for side in sides
    )
    return Difference(_mean(before), _mean(after), math.sqrt(variance))


def _mean(side: Sequence[Reading]) -> float:
    return sum(one.weight * one.value for one in side) / sum(one.weight for one in side)


def _own_scale(sides: Sequence[Sequence[Reading]]) -> float:
    """The person's variation as a multiple of the population's, by a scaled inverse χ² prior."""
    sides = [side for side in sides if len(side) >= LEAST_FOR_OWN_VARIATION]
    if not sides:
        return 1.0
    from scipy.special import stdtrit

    freedom = _PRIOR_TAKES + sum(len(side) - 1 for side in sides)
    prior = _PRIOR_TAKES / stdtrit(_PRIOR_TAKES, 0.95) ** 2
    squares = sum(one.weight * (one.value - _mean(side)) ** 2 for side in sides for one in side)
    return float(stdtrit(freedom, 0.95) * math.sqrt((prior + squares) / freedom))
