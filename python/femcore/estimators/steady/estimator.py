"""The default method, as a model stores it. cpp/scorer/steady.hpp explains and runs it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self, get_args

import numpy as np

from femcore import _core
from femcore._util.arrays import Doubles, Floats
from femcore._util.records import Record
from femcore.estimators.base import SCALE_END, Estimator, Heard, Refit, Trainer
from femcore.estimators.mixture import Mixture
from femcore.estimators.registry import Features
from femcore.estimators.steady.combination import Combination
from femcore.features.envelope import EnvelopeSettings
from femcore.features.variation import Variation

if TYPE_CHECKING:
    from femcore.estimators.study import Study

MAP_BINS = 24
MAP_EDGES = np.linspace(-SCALE_END, SCALE_END, MAP_BINS + 1)


@dataclass(frozen=True, eq=False)
class Timbre:
    settings: EnvelopeSettings
    mixture: Mixture
    frame_map: Floats
    """(components, 1 + dimensions) The SVR, as each component's linear function of a frame."""
    correction: Doubles
    """(3, knots) Log F0, and the SVR's offset and gain there."""

    def to_record(self) -> Record:
        return Record(
            envelope=self.settings.to_record(),
            mixture=self.mixture.to_record(),
            frame_map=self.frame_map,
            correction=self.correction,
        )

    @classmethod
    def from_record(cls, record: Record) -> "Timbre":
        settings = EnvelopeSettings.from_record(record.record("envelope"))
        mixture = Mixture.from_record(record.record("mixture"), settings.dimensions)
        frame_map = record.array("frame_map", (len(mixture.weights), 1 + settings.dimensions))
        correction = record.array("correction", (3, None))
        in_order = (np.diff(correction[0]) > 0).all() and correction[2].min() > 1e-6
        record.require(in_order and correction.shape[1] == 4, "has an impossible correction")
        return cls(settings, mixture, frame_map.astype(np.float32), correction)


@dataclass(frozen=True, eq=False)
class SteadyEstimator(Estimator):
    features: Features
    timbre: Timbre
    combination: Combination
    variation: Variation
    voices: Doubles

    @cached_property
    def core(self) -> _core.SteadyMethod:
        timbre = self.timbre
        return _core.SteadyMethod(
            timbre.settings.core,
            timbre.mixture.core,
            timbre.frame_map,
            timbre.correction,
            self.combination.core,
            self.variation.core,
            uses_pitch=self.features != "spectrum",
            uses_timbre=self.features != "pitch",
        )

    def timbre_cue(self, take: Heard) -> float:
        """Resonance and the SVR's timbre together, before they are taken onto the scale."""
        from_svr, shift, _ = self.core.cues(take.sums)
        return self.combination.core.timbre(from_svr, shift)

    def combined_by(self, new: Combination) -> Self:
        """With another combination, and the map of training voices taken onto its scale."""
        points = np.linspace(-SCALE_END, SCALE_END, 16 * MAP_BINS + 1)[1::2]
        moved = new.core.timbre_score(self.combination.core.timbre_of(points))
        counts = np.histogram2d(moved, points, [MAP_EDGES, MAP_EDGES])[0]
        shares = counts / counts.sum(axis=0)
        return replace(self, combination=new, voices=(shares @ self.voices @ shares.T).clip(0, 1))

    def rescaled(self, gain: float, offset: float) -> Self:
        old = self.combination
        ends = {"lowest": gain * old.lowest + offset, "highest": gain * old.highest + offset}
        return self.combined_by(replace(old, **ends))

    @property
    def training_map(self) -> Doubles:
        return self.voices

    @classmethod
    def trainer(cls, study: "Study", features: Features) -> Trainer:
        from femcore.estimators.steady.trainer import SteadyTrainer

        return SteadyTrainer.prepare(study)

    def calibrator(self, takes: Sequence[Heard], ratings: Doubles) -> Refit:
        from femcore.estimators.steady.calibration import calibrator

        return calibrator(self, takes, ratings)

    def to_record(self) -> Record:
        return Record(
            features=self.features,
            timbre=self.timbre.to_record(),
            combination=self.combination.to_record(),
            variation=self.variation.to_record(),
            voices=self.voices,
        )

    @classmethod
    def from_record(cls, record: Record) -> "SteadyEstimator":
        return cls(
            record.choice("features", get_args(Features)),
            Timbre.from_record(record.record("timbre")),
            Combination.from_record(record.record("combination")),
            Variation.from_record(record.record("variation")),
            record.array("voices", (MAP_BINS, MAP_BINS), low=0, high=1),
        )
