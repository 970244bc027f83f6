"""Moves a model onto a clinic's own scale, from a few rated takes."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats
from scipy.optimize import least_squares

from femcore.arrays import Doubles, Mask
from femcore.audio import AudioStream
from femcore.estimators.base import SCALE_END, Estimator
from femcore.estimators.combination import Combination
from femcore.estimators.likelihood import LikelihoodEstimator
from femcore.estimators.steady import SteadyEstimator
from femcore.estimators.supervector import SupervectorEstimator
from femcore.evidence import Evidence
from femcore.model import Model, ModelSource, load_model
from femcore.scoring import conclude, gather
from femcore.tables import Agreement, Ratings, TableSource, read_ratings
from femcore.training.takes import Progress, for_each_take, no_progress

LEAST_SPEAKERS = 8

_LEAST_GAIN = 0.05
_CONFIDENCE = 0.95
# Moving a parameter by 1 from the base model costs as much as missing one take by this much.
_PULL = 0.7


@dataclass(frozen=True)
class Calibration:
    model: Model | None
    """None where calibrating does not help, or there are too few speakers to tell."""
    verdict: str
    mse_before: float
    mse_after: float | None
    """With each speaker left out in turn."""
    listeners: Agreement


# Fits to the chosen takes, and gives the new estimator with its scores for all takes.
_Fit = Callable[[Mask], tuple[Estimator, Doubles]]


def calibrate(
    ratings: TableSource | Ratings,
    *,
    model: ModelSource = "default",
    scale: tuple[float, float] | None = None,
    progress: Progress = no_progress,
) -> Calibration:
    """Refit a model's last few parameters to rated takes, if that predicts new speakers better.

    For a steady model these are the weights of pitch and timbre, the middle and the two ends of the
    scale. For the others they are an offset and a gain.
    """
    base = load_model(model)
    table = ratings if isinstance(ratings, Ratings) else read_ratings(ratings, scale=scale)

    def read(take: int) -> tuple[Evidence, float]:
        audio = AudioStream(table.paths[take])
        evidence = gather(audio, base)
        return evidence, conclude(evidence, base, audio.name).femininity

    takes = for_each_take(read, len(table.paths), progress, "Scoring the rated takes")
    before = np.array([score for _, score in takes])
    names, speakers = np.unique(table.speakers, return_inverse=True)

    def outcome(verdict: str, after: Doubles | None, fitted: Model | None = None) -> Calibration:
        mse_after = None if after is None else float(np.mean((after - table.mean) ** 2))
        mse_before = float(np.mean((before - table.mean) ** 2))
        return Calibration(fitted, verdict, mse_before, mse_after, table.listener_agreement())

    if len(names) < LEAST_SPEAKERS:
        verdict = f"too few speakers to tell: {len(names)}, where {LEAST_SPEAKERS} are needed"
        return outcome(verdict, None)

    if isinstance(base.estimator, SteadyEstimator):
        fit = _steady_fit(base.estimator, [evidence for evidence, _ in takes], table.mean)
    else:
        assert isinstance(base.estimator, LikelihoodEstimator | SupervectorEstimator)
        fit = _linear_fit(base.estimator, before, table.mean)
    after, constant = np.empty_like(before), np.empty_like(before)
    for speaker in progress(range(len(names)), len(names), "Leaving each speaker out"):
        out = speakers == speaker
        after[out] = fit(~out)[1][out]
        constant[out] = table.mean[~out].mean()

    def errors(scores: Doubles) -> Doubles:
        return np.asarray(np.bincount(speakers, (scores - table.mean) ** 2) / np.bincount(speakers))

    # Ratings unrelated to the voices are best met by a constant, which is no calibration.
    if not _clearly_lower(errors(after), errors(constant)):
        return outcome("calibrating does not help: the scores do not follow these ratings", after)
    if not _clearly_lower(errors(after), errors(before)):
        return outcome("calibrating does not help by more than chance would", after)
    estimator, _ = fit(np.ones(len(before), dtype=bool))
    return outcome("calibrating helps", after, Model.assemble(base.front_end, estimator))


def _clearly_lower(errors: Doubles, others: Doubles) -> bool:
    """A one-sided paired t-test over speakers, and a gain worth having."""
    gains = others - errors
    margin = stats.t.ppf(_CONFIDENCE, len(gains) - 1) * stats.sem(gains)
    return bool(gains.mean() > max(margin, _LEAST_GAIN * others.mean()))


def _steady_fit(base: SteadyEstimator, takes: list[Evidence], ratings: Doubles) -> _Fit:
    timbre, log_f0 = np.transpose([base.cues(take.statistics) for take in takes])
    old = base.combination
    low = np.array([0, 0, -5, -SCALE_END, 0])
    high = np.array([10, 10, 5, SCALE_END, 1])
    # The top is a share of the room above the bottom, so that the scale can never turn over.
    top = (old.highest - old.lowest) / max(SCALE_END - old.lowest, 1e-9)
    start = np.clip([old.timbre_weight, old.pitch_weight, old.bias, old.lowest, top], low, high)
    active = np.array([base.features != "pitch", base.features != "spectrum", 1, 1, 1])

    def combination(values: Doubles) -> Combination:
        timbre_weight, pitch_weight, bias, lowest, top = (values * active).tolist()
        return replace(
            old,
            timbre_weight=timbre_weight,
            pitch_weight=pitch_weight,
            bias=bias,
            lowest=lowest,
            highest=min(lowest + top * (SCALE_END - lowest), SCALE_END),
        )

    def scores(values: Doubles) -> Doubles:
        mix = combination(values)
        return np.asarray(mix.on_scale(mix.leaning(timbre, log_f0)))

    # The leaning is held more firmly than the ends: ratings near the ends say little about it.
    pull = _PULL * np.array([2, 2, 1, 0.5, 3])

    def fit(chosen: Mask) -> tuple[Estimator, Doubles]:
        def residuals(values: Doubles) -> Doubles:
            return np.concatenate([(scores(values) - ratings)[chosen], pull * (values - start)])

        values = least_squares(residuals, start, bounds=(low, high)).x
        mix = combination(values)
        return replace(base, combination=mix, voices=_moved_map(base.voices, old, mix)), scores(
            values
        )

    return fit


def _moved_map(voices: Doubles, old: Combination, new: Combination) -> Doubles:
    """The map of training voices, with both axes taken onto the new scale."""
    edges = np.linspace(-SCALE_END, SCALE_END, len(voices) + 1)
    points = np.linspace(-SCALE_END, SCALE_END, 16 * len(voices) + 1)[1::2]
    moved = np.histogram2d(new.timbre_score(old.timbre_of(points)), points, [edges, edges])[0]
    shares = moved / moved.sum(axis=0)
    return np.asarray(shares @ voices @ shares.T).clip(0, 1)


def _linear_fit(
    base: LikelihoodEstimator | SupervectorEstimator, before: Doubles, ratings: Doubles
) -> _Fit:
    def fit(chosen: Mask) -> tuple[Estimator, Doubles]:
        def residuals(values: Doubles) -> Doubles:
            errors = values[0] * before + values[1] - ratings
            return np.concatenate([errors[chosen], _PULL * (values - [1, 0])])

        gain, offset = least_squares(residuals, [1, 0], bounds=([0, -6], [10, 6])).x.tolist()
        fitted = replace(
            base, weights=gain * base.weights, intercept=gain * base.intercept + offset
        )
        return fitted, (gain * before + offset).clip(-SCALE_END, SCALE_END)

    return fit
