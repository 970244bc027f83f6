"""The paper's new estimator: a linear SVR on the MAP-adapted means of background mixtures."""

from dataclasses import dataclass
from typing import ClassVar, get_args

import numpy as np

from femcore.arrays import Doubles, Mask
from femcore.estimators.base import STREAMS, Collector, Estimate, Features, Method, on_scale
from femcore.estimators.mixture import Mixture
from femcore.features import Speech
from femcore.features.cepstra import DIMENSIONS, Stream, stream_features
from femcore.storage import Record


@dataclass(frozen=True, eq=False)
class Supervectors:
    """Makes the regression's inputs."""

    mixtures: dict[Stream, Mixture]
    relevance: float = 16.0

    def analyse(self, speech: Speech) -> Collector:
        streams = [(one, *stream_features(speech, name)) for name, one in self.mixtures.items()]

        def collect(chosen: Mask) -> Doubles:
            parts = [one.statistics(rows[counted & chosen]) for one, rows, counted in streams]
            return np.concatenate(parts)

        return collect

    def inputs(self, statistics: Doubles) -> dict[Stream, Doubles]:
        """Each stream's supervector."""
        supervectors = {}
        for name, mixture in self.mixtures.items():
            size = mixture.statistics_size
            # Without this, the pitch's one dimension would be lost beside the spectrum's 25.
            balance = np.sqrt(DIMENSIONS["spectrum"] / DIMENSIONS[name])
            supervectors[name] = balance * mixture.supervector(statistics[:size], self.relevance)
            statistics = statistics[size:]
        return supervectors


@dataclass(frozen=True, eq=False)
class SupervectorEstimator:
    method: ClassVar[Method] = "supervector"

    features: Features
    supervectors: Supervectors
    weights: Doubles
    intercept: float

    def analyse(self, speech: Speech) -> Collector:
        return self.supervectors.analyse(speech)

    def estimate(self, statistics: Doubles) -> Estimate:
        supervector = np.concatenate([*self.supervectors.inputs(statistics).values()])
        return Estimate(femininity=on_scale(supervector @ self.weights + self.intercept))

    def warnings(self, statistics: Doubles) -> list[str]:
        return []

    def to_record(self) -> Record:
        return Record(
            features=self.features,
            relevance=self.supervectors.relevance,
            weights=self.weights,
            intercept=self.intercept,
            **{name: one.to_record() for name, one in self.supervectors.mixtures.items()},
        )

    @classmethod
    def from_record(cls, record: Record) -> "SupervectorEstimator":
        features = record.choice("features", get_args(Features))
        mixtures = {
            name: Mixture.from_record(record.record(name), DIMENSIONS[name])
            for name in STREAMS[features]
        }
        supervectors = Supervectors(mixtures, record.number("relevance", low=1e-3))
        weights = record.array("weights", (sum(one.means.size for one in mixtures.values()),))
        return cls(features, supervectors, weights, record.number("intercept"))
