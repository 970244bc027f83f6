"""The distribution of F0, in a form that adds across passages and takes."""

from collections.abc import Sequence
from dataclasses import dataclass

from femcore import _core
from femcore._util.arrays import Doubles, Floats, Mask


@dataclass(eq=False, slots=True)
class PitchHistogram:
    counts: Doubles
    frames: int

    @classmethod
    def of(cls, f0: Floats, voiced: Mask) -> "PitchHistogram":
        """From the frames' F0, in Hz."""
        return cls(*_core.pitch_counts(f0, voiced))

    def __add__(self, other: "PitchHistogram") -> "PitchHistogram":
        return PitchHistogram(self.counts + other.counts, self.frames + other.frames)

    def quantiles(self, shares: Sequence[float]) -> list[float]:
        """In Hz, for rising shares strictly between 0 and 1. The histogram must not be empty."""
        return _core.pitch_quantiles(self.counts, shares)

    @property
    def median(self) -> float:
        return self.quantiles([0.5])[0]

    @property
    def sd_semitones(self) -> float:
        return _core.pitch_spread(self.counts)
