"""Fits the SVR that reads timbre from a supervector."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from femcore import _core
from femcore._util.arrays import Doubles, Floats, Integers, Mask
from femcore.estimators.steady.estimator import Timbre
from femcore.estimators.steady.examples import Example, ExampleMaker, frame_map
from femcore.svr import SVR, gram_matrix

# Chosen on held-out `train` speakers. docs/internals/model-card.md gives the trade-offs.
_TARGET_PER_LOG_ENVELOPE = 2.0
_CHANNEL_PENALTY, _TEXT_PENALTY, _SHIFT_PENALTY = 300.0, 80.0, 30.0
_COST, _EPSILON = 0.005, 0.2

_CORRECTION_KNOTS = np.log([90, 150, 230, 360])
_LEAST_GAIN_SHARE = 0.4


@dataclass(frozen=True, eq=False)
class VoiceTable:
    """A row for every voice of every take. Nothing in it depends on ratings."""

    take: Integers
    repitched: Mask
    log_envelope: Doubles
    log_f0: Doubles
    rows: Floats
    """Each voice's mean supervector over its channels, times `whitener`."""
    whitener: Doubles
    gram: Floats | Doubles

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "VoiceTable":
        voices = [voice for example in examples for voice in example.voices]
        means = np.array([voice.supervectors.mean(axis=0) for voice in voices])
        # Directions in which channel or text moves a voice are shrunk, so the SVR avoids them. So,
        # more gently, are those of pitch and resonance, which are cues of their own.
        moves = np.concatenate([v.supervectors - m for v, m in zip(voices, means, strict=True)])
        text_moves = np.array([example.text_move for example in examples])
        shift_moves = np.array(
            [
                voice.supervectors[0] - example.voices[0].supervectors[0]
                for example in examples
                for voice in example.voices[1:]
            ]
        )
        penalty = _TEXT_PENALTY / len(text_moves) * (text_moves.T @ text_moves)
        penalty += _CHANNEL_PENALTY / len(moves) * (moves.T @ moves)
        penalty += _SHIFT_PENALTY / len(shift_moves) * (shift_moves.T @ shift_moves)
        spreads, directions = np.linalg.eigh(penalty)
        whitener = directions / np.sqrt(1 + spreads.clip(0))
        rows = (means @ whitener).astype(np.float32)
        return cls(
            np.repeat(np.arange(len(examples)), [len(example.voices) for example in examples]),
            np.array([voice.repitched for voice in voices]),
            np.array([voice.log_envelope for voice in voices]),
            np.array([voice.log_f0 for voice in voices]),
            rows,
            whitener,
            gram_matrix(rows),
        )


@dataclass(frozen=True, eq=False)
class FittedTimbre:
    whole: Timbre
    without_group: dict[int, Timbre]
    """What follows the SVR is fitted to what it says of speakers that it has not heard."""
    per_log_envelope: float
    """How far the timbre really moves when the envelope is warped."""


def fit_timbre(
    maker: ExampleMaker, table: VoiceTable, ratings: Doubles, groups: Integers
) -> FittedTimbre:
    """`ratings` and `groups` are per take. Takes in group -1 are left out."""
    group = groups[table.take]
    typical = max(float(np.abs(ratings[groups >= 0]).mean()), 1)
    targets = ratings[table.take] / typical + _TARGET_PER_LOG_ENVELOPE * table.log_envelope

    def fit(rows: Integers) -> tuple[Doubles, float]:
        svr = SVR(kernel="precomputed", C=_COST, epsilon=_EPSILON)
        svr.fit(table.gram[np.ix_(rows, rows)], targets[rows])
        return svr.dual_coef_[0] @ table.rows[rows[svr.support_]], float(svr.intercept_[0])

    used = group >= 0
    fits = {int(one): fit(np.flatnonzero(used & (group != one))) for one in np.unique(group[used])}
    held_out = np.zeros(len(targets))
    for one, (weights, intercept) in fits.items():
        held_out[group == one] = table.rows[group == one] @ weights + intercept

    # Only among repitched voices is pitch independent of the target.
    free = used & table.repitched
    correction = _correction(held_out[free], targets[free], table.log_f0[free])

    def timbre(weights: Doubles, intercept: float) -> Timbre:
        mapped = frame_map(maker.mixture, table.whitener @ weights, intercept)
        return Timbre(maker.settings, maker.mixture, mapped, correction)

    whole = timbre(*fit(np.flatnonzero(used)))
    pairs = zip(held_out, table.log_f0, strict=True)
    values = [_core.correct_for_pitch(correction, raw, log_f0) for raw, log_f0 in pairs]
    return FittedTimbre(
        whole,
        {one: timbre(*fitted) for one, fitted in fits.items()},
        _slope_within_takes(table.log_envelope[free], np.array(values)[free], table.take[free]),
    )


def _correction(values: Doubles, targets: Doubles, log_f0: Doubles) -> Doubles:
    """Fits value = offset(F0) + gain(F0) × target, with both piecewise linear."""
    count = len(_CORRECTION_KNOTS)
    hats = np.column_stack([np.interp(log_f0, _CORRECTION_KNOTS, row) for row in np.eye(count)])
    # Neighbouring knots are tied loosely, for those that few voices reach.
    ties = np.kron(np.eye(2), np.diff(np.eye(count), axis=0))
    design = np.vstack([np.hstack([hats, hats * targets[:, np.newaxis]]), 2 * ties])
    offsets, gains = np.linalg.lstsq(design, np.r_[values, np.zeros(len(ties))])[0].reshape(2, -1)
    # An SVR that learned nothing is not blown up into noise.
    least = max(_LEAST_GAIN_SHARE * gains.max(), 0.03)
    return np.array([_CORRECTION_KNOTS, offsets, gains.clip(least)])


def _slope_within_takes(x: Doubles, y: Doubles, take: Integers) -> float:
    centred = x - (np.bincount(take, x) / np.bincount(take).clip(1))[take]
    return float(centred @ y / (centred @ centred))
