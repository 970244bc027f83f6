"""The distribution of F0, in a form that adds across passages and takes."""

from dataclasses import dataclass

import numpy as np

from femcore.arrays import Doubles, Floats, Integers

_LOWEST_HZ = 50
_BINS_PER_OCTAVE = 120
_BINS = 4 * _BINS_PER_OCTAVE


@dataclass(frozen=True, eq=False)
class PitchHistogram:
    counts: Integers | Doubles

    @classmethod
    def of(cls, f0: Floats, weights: Floats | None = None) -> "PitchHistogram":
        """From the F0 of voiced frames, in Hz."""
        bins = (np.log2(f0 * (1 / _LOWEST_HZ)) * _BINS_PER_OCTAVE).astype(np.intp)
        return cls(np.bincount(np.minimum(np.maximum(bins, 0), _BINS - 1), weights, _BINS))

    def __add__(self, other: "PitchHistogram") -> "PitchHistogram":
        return PitchHistogram(self.counts + other.counts)

    @property
    def frames(self) -> int:
        return int(self.counts.sum())

    def quantiles(self, shares: Doubles | list[float]) -> Doubles:
        """In Hz, for shares strictly between 0 and 1. The histogram must not be empty."""
        cumulative = self.counts.cumsum()
        wanted = np.multiply(shares, cumulative[-1])
        bins = cumulative.searchsorted(wanted)
        position = bins + 1 - (cumulative[bins] - wanted) / self.counts[bins]
        return np.asarray(_LOWEST_HZ * 2 ** (position / _BINS_PER_OCTAVE))

    @property
    def median(self) -> float:
        return float(self.quantiles([0.5])[0])
