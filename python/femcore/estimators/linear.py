"""What the methods share whose score is a linear function of a take's inputs."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from femcore._util.arrays import Doubles, Mask
from femcore.estimators.base import (
    CALIBRATION_PULL,
    SCALE_END,
    STREAMS,
    Estimate,
    Estimator,
    Heard,
    PythonEstimator,
    Refit,
    on_scale,
)
from femcore.estimators.registry import Features
from femcore.features.cepstra import Stream


@dataclass(frozen=True, eq=False)
class LinearEstimator(PythonEstimator):
    features: Features
    weights: Doubles
    intercept: float

    @abstractmethod
    def inputs(self, statistics: Doubles) -> dict[Stream, Doubles]:
        """The regression's inputs from each stream."""

    def estimate(self, take: Heard) -> Estimate:
        joined = np.concatenate([*self.inputs(take.statistics).values()])
        return Estimate(femininity=on_scale(joined @ self.weights + self.intercept))

    def calibrator(self, takes: Sequence[Heard], ratings: Doubles) -> Refit:
        """Refits a gain and an offset."""
        from scipy.optimize import least_squares

        before = np.array([self.estimate(take).femininity for take in takes])

        def refit(chosen: Mask) -> tuple[Estimator, Doubles]:
            def residuals(values: Doubles) -> Doubles:
                errors = values[0] * before + values[1] - ratings
                return np.concatenate([errors[chosen], CALIBRATION_PULL * (values - [1, 0])])

            gain, offset = least_squares(residuals, [1, 0], bounds=([0, -6], [10, 6])).x.tolist()
            return self.rescaled(gain, offset), (gain * before + offset).clip(-SCALE_END, SCALE_END)

        return refit

    def rescaled(self, gain: float, offset: float) -> Self:
        return replace(self, weights=gain * self.weights, intercept=gain * self.intercept + offset)


@dataclass(frozen=True, eq=False)
class LinearTrainer:
    inputs: dict[Stream, Doubles]
    """A row for each take."""
    fit_inputs: Callable[[Features, Doubles], Estimator]
    predict_held_out: Callable[[list[Doubles]], Doubles]
    """From each stream's rows."""

    def fit(self, features: Features) -> Estimator:
        return self.fit_inputs(features, np.hstack(self._rows(features)))

    def held_out(self, feature_sets: Sequence[Features]) -> dict[Features, Doubles]:
        return {
            features: self.predict_held_out(self._rows(features)).clip(-SCALE_END, SCALE_END)
            for features in feature_sets
        }

    def _rows(self, features: Features) -> list[Doubles]:
        return [self.inputs[stream] for stream in STREAMS[features]]
