"""The default estimator: pitch, resonance, timbre from a supervector, and an interval.

The supervector is MAP adaptation in the limit of a large relevance, per frame of speech. That is
linear in the statistics, so every frame has a timbre value, and a take's is their weighted mean:
it neither shrinks on a short take nor grows on a repeated one.
"""

import math
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple, Self, get_args

import numpy as np

from femcore import _core
from femcore._util.arrays import Doubles, Floats
from femcore._util.records import Record
from femcore.estimators.base import SCALE_END, Collector, Estimate, Estimator, Heard, Refit, Trainer
from femcore.estimators.mixture import Mixture
from femcore.estimators.registry import Features
from femcore.estimators.steady.combination import TYPICAL_SHIFT, Combination
from femcore.features import Speech
from femcore.features.envelope import EnvelopeSettings
from femcore.features.syllables import Variation

if TYPE_CHECKING:
    from femcore.estimators.study import Study

MAP_BINS = 24
MAP_EDGES = np.linspace(-SCALE_END, SCALE_END, MAP_BINS + 1)

# Their mean is steadier than the median where creak or a second register splits the distribution.
_PITCH_QUANTILES = (0.3, 0.4, 0.5, 0.6, 0.7)
# The statistics begin with this many: the `_core.syllable_sums` of the SVR's timbre and of log F0.
# The rest is the weighted histogram of F0.
_SUMS = 12


class Cues(NamedTuple):
    from_svr: float
    """The timbre: about -1 for a typical man and +1 for a typical woman, at any pitch."""
    shift: float
    """Of the resonances."""
    log_f0: float


def frame_weight(statistics: Doubles) -> float:
    """The number of frames, each counted by its weight."""
    return statistics.item(0)


def central_log_f0(statistics: Doubles) -> float:
    quantiles = _core.pitch_quantiles(statistics[_SUMS:], _PITCH_QUANTILES)
    return math.log(math.prod(quantiles)) / len(quantiles)


@dataclass(frozen=True, eq=False)
class Timbre:
    settings: EnvelopeSettings
    mixture: Mixture
    frame_map: Floats
    """(components, 1 + dimensions) The SVR, as each component's linear function of a frame."""
    correction: Doubles
    """(3, knots) Log F0, and the SVR's offset and gain there. Widely spaced harmonics show less of
    the envelope, and without this every high voice would drift to a middling timbre."""

    @cached_property
    def _correction(self) -> list[list[float]]:
        return [row.tolist() for row in self.correction]

    def corrected(self, raw: float, log_f0: float) -> tuple[float, float]:
        """The timbre, and the gain that was undone."""
        knots, offsets, gains = self._correction
        right = bisect(knots, log_f0, 1, len(knots) - 1)
        share = min(max((log_f0 - knots[right - 1]) / (knots[right] - knots[right - 1]), 0), 1)
        offset = offsets[right - 1] * (1 - share) + offsets[right] * share
        gain = gains[right - 1] * (1 - share) + gains[right] * share
        return (raw - offset) / gain, gain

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

    def analyse(self, speech: Speech) -> Collector:
        found = self.timbre.settings.envelopes(speech)
        timbre = self.timbre.mixture.core.project(found.features, self.timbre.frame_map)
        return partial(_core.syllable_sums, timbre, found.weights, found.used, f0=found.f0)

    def cues(self, take: Heard) -> Cues:
        statistics = take.statistics
        log_f0 = central_log_f0(statistics)
        raw = statistics.item(1) / frame_weight(statistics)
        return Cues(self.timbre.corrected(raw, log_f0)[0], take.resonance.shift, log_f0)

    def timbre_cue(self, take: Heard) -> float:
        """Resonance and the SVR's timbre together, before they are taken onto the scale."""
        return self.combination.timbre(*self.cues(take)[:2])

    def unevenness(self, take: Heard, log_f0: float) -> tuple[float, float]:
        """The effective number of syllables, and the variance of the cue sum among them."""
        mix = self.combination
        by_shift = mix.timbre_weight * mix.resonance_share / TYPICAL_SHIFT
        by_svr = mix.timbre_weight * (1 - mix.resonance_share) / self.timbre.corrected(0, log_f0)[1]
        by_pitch = mix.pitch_weight * (1 - mix.pitch_cue(log_f0) ** 2) / mix.pitch_width
        syllables, variance = _core.syllable_unevenness(take.statistics, (by_svr, by_pitch))
        variance += by_shift**2 * take.resonance.unevenness[1]
        return syllables, variance / mix.total_weight**2

    def estimate(self, take: Heard) -> Estimate:
        mix = self.combination
        from_svr, shift, log_f0 = self.cues(take)
        timbre = mix.timbre(from_svr, shift)
        cue_sum = mix.cue_sum(timbre, log_f0)
        margin = mix.total_weight * self.variation.half_width(*self.unevenness(take, log_f0))
        return Estimate(
            femininity=mix.on_scale(cue_sum),
            interval_low=mix.on_scale(cue_sum - margin),
            interval_high=mix.on_scale(cue_sum + margin),
            pitch_score=None if self.features == "spectrum" else mix.pitch_score(log_f0),
            timbre_score=None if self.features == "pitch" else mix.timbre_score(timbre),
        )

    def combined_by(self, new: Combination) -> Self:
        """With another combination, and the map of training voices taken onto its scale."""
        points = np.linspace(-SCALE_END, SCALE_END, 16 * MAP_BINS + 1)[1::2]
        moved = new.timbre_score(self.combination.timbre_of(points))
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
