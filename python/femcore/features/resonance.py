"""How far a voice's resonances lie above the midpoint of a typical woman's and a typical man's.

A small network reads that shift from the envelopes around each voiced frame, and says how sure it
is. A take's shift is the mean of its frames', weighted so. Shifts are natural logarithms of the
factor on the frequencies. recipes/resonance.py trains the network.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import count, takewhile

import numpy as np

from femcore import _core
from femcore._util import records
from femcore._util.arrays import Doubles, Floats, Mask
from femcore._util.records import BUNDLED_FOLDER, Record
from femcore.features.envelope import EnvelopeSettings
from femcore.features.speech import Speech
from femcore.features.syllables import Variation

BUNDLED_METER = BUNDLED_FOLDER / "resonance.femcore"
KIND = "resonance meter"


def as_percent(shift: float) -> float:
    return 100 * math.expm1(shift)


@dataclass(eq=False, slots=True)
class Resonance:
    """Of some frames. Adding pools them."""

    sums: Doubles
    """The shifts' `_core.syllable_sums`."""
    variation: Variation

    def __add__(self, other: "Resonance") -> "Resonance":
        return Resonance(self.sums + other.sums, self.variation)

    @property
    def shift(self) -> float:
        # No vocal tract is this far out, and a damaged network must not overflow a percentage.
        return min(max(self.sums.item(1) / self.sums.item(0), -1.0), 1.0)

    @property
    def unevenness(self) -> tuple[float, float]:
        """The effective number of syllables, and the variance of the shift among them."""
        return _core.syllable_unevenness(self.sums, (1.0,))

    @property
    def half_width(self) -> float:
        return self.variation.half_width(*self.unevenness)


@dataclass(frozen=True, eq=False)
class ResonanceMeter:
    settings: EnvelopeSettings
    layers: list[Floats]
    """Each (inputs + 1, units), with the biases last."""
    variation: Variation

    def analyse(self, speech: Speech) -> Callable[[Mask], Resonance]:
        """Normalises over the whole passage, whichever frames are later chosen."""
        found = self.settings.envelopes(speech)
        shifts, weights = self._network.read(found.features, found.f0, found.weights)

        def collect(chosen: Mask) -> Resonance:
            sums = _core.syllable_sums(shifts, weights, found.used, chosen)
            return Resonance(sums, self.variation)

        return collect

    @cached_property
    def _network(self) -> _core.ResonanceNetwork:
        return _core.ResonanceNetwork(self.layers)

    def to_record(self) -> Record:
        return Record(
            envelope=self.settings.to_record(),
            variation=self.variation.to_record(),
            **{f"layer_{number}": layer for number, layer in enumerate(self.layers)},
        )

    @classmethod
    def from_record(cls, record: Record) -> "ResonanceMeter":
        settings = EnvelopeSettings.from_record(record.record("envelope"))
        layers, units = [], 3 * settings.dimensions + 1
        for name in takewhile(record.__contains__, (f"layer_{number}" for number in count())):
            layers.append(record.array(name, (units + 1, None)).astype(np.float32))
            units = layers[-1].shape[1]
            record.require(units <= 1024, "has too wide a layer")
        record.require(units == 2, "lacks a layer")
        return cls(settings, layers, Variation.from_record(record.record("variation")))


@cache
def bundled_meter() -> ResonanceMeter:
    return ResonanceMeter.from_record(records.decode(KIND, records.read_file(BUNDLED_METER)))
