"""How the steady method joins pitch, resonance and timbre into a score, as a model stores it."""

from dataclasses import asdict, astuple, dataclass
from functools import cached_property

import numpy as np

from femcore import _core
from femcore._util.arrays import Doubles
from femcore._util.records import Record
from femcore.estimators.base import SCALE_END


@dataclass(frozen=True)
class Combination:
    """cpp/scorer/steady.hpp explains the fields, and `core` has the arithmetic."""

    timbre_weight: float
    pitch_weight: float
    bias: float
    resonance_share: float = 0.0
    lowest: float = -SCALE_END
    highest: float = SCALE_END
    pitch_centre_hz: float = 151.0
    pitch_width: float = 0.3
    falsetto_discount: float = 0.9

    @cached_property
    def core(self) -> _core.Combination:
        return _core.Combination(*astuple(self))

    def scores(self, cues: Doubles) -> Doubles:
        """From the SVR's timbre, the resonances' shift and log F0 (3, takes)."""
        (from_svr, shift, log_f0), mix = cues, self.core
        return np.asarray(mix.on_scale(mix.cue_sum(mix.timbre(from_svr, shift), log_f0)))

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
