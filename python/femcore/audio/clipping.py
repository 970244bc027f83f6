"""Finds clipping as a pile-up of samples at a chunk's own extremes.

Full scale plays no part, so a DC offset, unsigned samples or a later change of gain hide nothing.
"""

import math

import numpy as np

from femcore.arrays import Integers, Mask
from femcore.audio.chunks import Samples

# Distances from an extreme, as shares of the range from lowest to highest sample.
_PLATEAU = 0.0025  # wide enough for dither
_SHOULDER = 0.05

_FEWEST_SAMPLES = 16
# A plateau is part of one pitch period. Anything longer is padding or a dropout.
_LONGEST_RUN_SECONDS = 0.02

NO_RUNS: Integers = np.empty((0, 2), np.intp)


def clipped_runs(row: Samples, low: float, high: float, *, rate: float, lossy: bool) -> Integers:
    """The first and past-the-last index of each clipped run, (runs, 2), in no order.

    `row` is one channel, and `low` and `high` are its extremes.
    """
    if lossy and row.dtype.kind == "f" and max(high, -low) > 1:
        # A lossy codec turns a plateau into ripple, which shows only where it passes full scale.
        return _runs(np.abs(row) >= 0.98)
    found = NO_RUNS
    if low < high:
        for extreme, opposite in ((high, low), (low, high)):
            runs = _plateaus(row, extreme, opposite, rate)
            if len(runs):
                found = np.concatenate([found, runs])
    return found


def _plateaus(row: Samples, extreme: float, opposite: float, rate: float) -> Integers:
    stuck = _near(row, extreme, opposite, _PLATEAU)
    at_extreme = np.count_nonzero(stuck)
    if at_extreme < _FEWEST_SAMPLES:
        return NO_RUNS
    runs = _runs(stuck)
    runs = runs[runs[:, 1] - runs[:, 0] <= _LONGEST_RUN_SECONDS * rate]
    in_runs = int((runs[:, 1] - runs[:, 0]).sum())
    shoulder = np.count_nonzero(_near(row, extreme, opposite, _SHOULDER)) - at_extreme
    # Rounded peaks have a fuller shoulder than top. Near-silence, a few steps high, has none.
    piled_up = 0 < shoulder <= 2 * in_runs
    flat = in_runs >= 1.2 * len(runs)
    return runs if piled_up and flat else NO_RUNS


def _near(row: Samples, extreme: float, opposite: float, share: float) -> Mask:
    edge = extreme + share * (opposite - extreme)
    if row.dtype.kind != "f":  # a float edge would convert the whole row
        edge = math.ceil(edge) if extreme > opposite else math.floor(edge)
    return row >= edge if extreme > opposite else row <= edge


def _runs(mask: Mask) -> Integers:
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
