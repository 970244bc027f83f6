"""How far a weighted mean over frames varies from take to take."""

from dataclasses import dataclass
from typing import TypeVar

from femcore._util.arrays import Doubles
from femcore._util.records import Record

_Value = TypeVar("_Value", float, Doubles)

SYLLABLE_FRAMES = 25
_PRIOR_SYLLABLES = 6


@dataclass(frozen=True)
class Variation:
    """How far one voice's measure varies between takes, given how uneven one take is."""

    floor: float
    """The half-width that no length of take removes."""
    sampling: float
    """Half-widths per standard error of the mean over a take's syllables."""
    typical_variance: float
    """Of the syllables within a take. It steadies the estimate from a short take."""
    lasting: float = 0.0
    """The share of that variance which no length removes: a lively voice differs between days."""

    def half_width(self, syllables: _Value, variance: _Value) -> _Value:
        """Nine in ten pairs of takes differ by less than the hypotenuse of their half-widths."""
        pooled = (syllables * variance + _PRIOR_SYLLABLES * self.typical_variance) / (
            syllables - 1 + _PRIOR_SYLLABLES
        )
        sampled = self.sampling**2 * pooled * (1 / syllables + self.lasting)
        return (self.floor**2 + sampled) ** 0.5  # type: ignore[no-any-return]

    def to_record(self) -> Record:
        return Record(**vars(self))

    @classmethod
    def from_record(cls, record: Record) -> "Variation":
        names = ["floor", "sampling", "typical_variance"] + ["lasting"] * ("lasting" in record)
        return cls(*(record.number(name, low=0, high=1000) for name in names))
