"""The paper's old estimator: a linear regression on likelihoods under each sex's mixtures."""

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
class Likelihoods:
    """Makes the regression's inputs."""

    mixtures: dict[Stream, tuple[Mixture, Mixture]]
    """Of women's and of men's voices."""

    def analyse(self, speech: Speech) -> Collector:
        streams = [(pair, *stream_features(speech, name)) for name, pair in self.mixtures.items()]

        def collect(chosen: Mask) -> Doubles:
            totals: list[float] = []
            for pair, rows, counted in streams:
                frames = rows[counted & chosen]
                totals.append(len(frames))
                totals += [one.core.log_likelihoods(frames).sum(dtype=np.float64) for one in pair]
            return np.array(totals, dtype=np.float64)

        return collect

    def inputs(self, statistics: Doubles) -> dict[Stream, Doubles]:
        """For each stream, the mean log-likelihood per frame under its two mixtures."""
        totals = zip(self.mixtures, statistics.reshape(-1, 3), strict=True)
        return {name: total[1:] / total[0] for name, total in totals}


@dataclass(frozen=True, eq=False)
class LikelihoodEstimator:
    method: ClassVar[Method] = "likelihood"

    features: Features
    likelihoods: Likelihoods
    weights: Doubles
    intercept: float

    def analyse(self, speech: Speech) -> Collector:
        return self.likelihoods.analyse(speech)

    def estimate(self, statistics: Doubles) -> Estimate:
        inputs = self.likelihoods.inputs(statistics)
        ratios = {name: float(female - male) for name, (female, male) in inputs.items()}
        return Estimate(
            femininity=on_scale(np.concatenate([*inputs.values()]) @ self.weights + self.intercept),
            pitch_likelihood_ratio=ratios.get("pitch"),
            spectrum_likelihood_ratio=ratios.get("spectrum"),
        )

    def warnings(self, statistics: Doubles) -> list[str]:
        return []

    def to_record(self) -> Record:
        mixtures = {
            name: Record(female=female.to_record(), male=male.to_record())
            for name, (female, male) in self.likelihoods.mixtures.items()
        }
        return Record(
            features=self.features, weights=self.weights, intercept=self.intercept, **mixtures
        )

    @classmethod
    def from_record(cls, record: Record) -> "LikelihoodEstimator":
        features = record.choice("features", get_args(Features))

        def mixture(name: Stream, sex: str) -> Mixture:
            return Mixture.from_record(record.record(name).record(sex), DIMENSIONS[name])

        pairs = {
            name: (mixture(name, "female"), mixture(name, "male")) for name in STREAMS[features]
        }
        weights = record.array("weights", (2 * len(pairs),))
        return cls(features, Likelihoods(pairs), weights, record.number("intercept"))
