"""How the steady method joins pitch, resonance and timbre into a score."""

import math
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from femcore._util.arrays import Doubles
from femcore._util.records import Record
from femcore.estimators.base import SCALE_END, on_scale

_Value = TypeVar("_Value", float, Doubles)

# How far a typical woman or man lies from the middle, in natural logarithms.
_TYPICAL_LOG_F0 = 0.3136
TYPICAL_SHIFT = 0.08
# The pitch cue that a middling timbre supports, and the gain for each unit of timbre.
_SUPPORTED, _SUPPORTED_PER_TIMBRE = 0.85, 0.3


@dataclass(frozen=True)
class Combination:
    """The cues add, and a tanh takes their sum to the scale.

    The pitch cue levels off, and sooner over a masculine timbre: listeners hear a falsetto there.
    """

    timbre_weight: float
    pitch_weight: float
    bias: float
    resonance_share: float = 0.0
    """Of the timbre. The rest is the SVR's."""
    lowest: float = -SCALE_END
    highest: float = SCALE_END
    pitch_centre_hz: float = 151.0
    pitch_width: float = 0.3
    """In natural logarithms of F0."""
    falsetto_discount: float = 0.9
    """The share of the pitch cue that is dropped, beyond what the timbre supports."""

    @cached_property
    def total_weight(self) -> float:
        return max(self.timbre_weight + self.pitch_weight, 1e-9)

    @cached_property
    def _typical_pitch_cue(self) -> float:
        return math.tanh(_TYPICAL_LOG_F0 / self.pitch_width)

    @cached_property
    def _typical_weight(self) -> float:
        return self.timbre_weight + self._typical_pitch_cue * self.pitch_weight

    @cached_property
    def _middle_and_reach(self) -> tuple[float, float]:
        return (self.lowest + self.highest) / 2, (self.highest - self.lowest) / 2

    def timbre(self, from_svr: _Value, shift: _Value) -> _Value:
        """About -1 for a typical man and +1 for a typical woman, at any pitch."""
        return from_svr + self.resonance_share * (shift / TYPICAL_SHIFT - from_svr)

    def pitch_cue(self, log_f0: _Value) -> _Value:
        widths = (log_f0 - math.log(self.pitch_centre_hz)) / self.pitch_width
        # NumPy's scalars would make each later step of a score several times slower.
        return math.tanh(widths) if isinstance(widths, float) else np.tanh(widths)

    def cue_sum(self, timbre: _Value, log_f0: _Value) -> _Value:
        pitch = self.pitch_cue(log_f0)
        beyond = pitch - _SUPPORTED - _SUPPORTED_PER_TIMBRE * timbre
        pitch = pitch - self.falsetto_discount * (beyond + abs(beyond)) / 2
        return self.timbre_weight * timbre + self.pitch_weight * pitch + self.bias

    def on_scale(self, cue_sum: _Value) -> _Value:
        middle, reach = self._middle_and_reach
        if not isinstance(cue_sum, float):
            return (middle + reach * np.tanh(cue_sum)).clip(-SCALE_END, SCALE_END)
        score = middle + reach * math.tanh(cue_sum)
        return score if -SCALE_END < score < SCALE_END else on_scale(score)

    def scores(self, cues: Doubles) -> Doubles:
        """From the SVR's timbre, the resonances' shift and log F0 (3, takes)."""
        return np.asarray(self.on_scale(self.cue_sum(self.timbre(cues[0], cues[1]), cues[2])))

    def timbre_score(self, timbre: _Value) -> _Value:
        """The score that a voice would get if its pitch were as feminine as its timbre."""
        return self.on_scale(self._typical_weight * timbre + self.bias)

    def timbre_of(self, score: Doubles) -> Doubles:
        """The inverse of `timbre_score`."""
        share = ((score - self.lowest) / max(self.highest - self.lowest, 1e-9)).clip(1e-3, 0.999)
        return np.asarray((np.arctanh(2 * share - 1) - self.bias) / max(self._typical_weight, 1e-9))

    def pitch_score(self, log_f0: _Value) -> _Value:
        return self.timbre_score(self.pitch_cue(log_f0) / self._typical_pitch_cue)

    def to_record(self) -> Record:
        return Record(**asdict(self))

    @classmethod
    def from_record(cls, record: Record) -> "Combination":
        def share(name: str) -> float:
            """A file of version 1 has none."""
            return record.number(name, low=0, high=1) if name in record else 0.0

        lowest = record.number("lowest", low=-100, high=100)
        return cls(
            record.number("timbre_weight", low=0, high=100),
            record.number("pitch_weight", low=0, high=100),
            record.number("bias", low=-100, high=100),
            share("resonance_share"),
            lowest,
            record.number("highest", low=lowest, high=100),
            record.number("pitch_centre_hz", low=50, high=800),
            record.number("pitch_width", low=0.01, high=10),
            share("falsetto_discount"),
        )
