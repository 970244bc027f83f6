"""What every method offers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Literal, Protocol, SupportsFloat

from femcore.arrays import Doubles, Mask
from femcore.features import Speech
from femcore.features.cepstra import Stream
from femcore.storage import Record

Method = Literal["likelihood", "supervector", "steady"]
Features = Literal["pitch", "spectrum", "both"]

STREAMS: dict[Features, tuple[Stream, ...]] = {
    "pitch": ("pitch",),
    "spectrum": ("spectrum",),
    "both": ("spectrum", "pitch"),
}

SCALE_END = 3.0

# Gives the statistics of the chosen frames of a passage. Statistics are vectors that add.
Collector = Callable[[Mask], Doubles]


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """A field that the method cannot give is None."""

    femininity: float
    """From -3, very masculine, to +3, very feminine."""
    interval_low: float | None = None
    interval_high: float | None = None
    """With `interval_low`: how far separate takes of an unchanged voice vary, at 90%."""
    pitch_score: float | None = None
    timbre_score: float | None = None
    """With `pitch_score`: each cue alone, on the same scale."""
    pitch_likelihood_ratio: float | None = None
    spectrum_likelihood_ratio: float | None = None
    """With `pitch_likelihood_ratio`: the paper's equations 1 and 2, in nats per frame."""


class Estimator(Protocol):
    method: ClassVar[Method]

    def analyse(self, speech: Speech) -> Collector:
        """Normalises over the whole passage, whichever frames are later chosen."""

    def estimate(self, statistics: Doubles) -> Estimate:
        """The statistics must come from at least one voiced frame."""

    def warnings(self, statistics: Doubles) -> list[str]: ...

    def to_record(self) -> Record: ...


def on_scale(value: SupportsFloat) -> float:
    return min(max(float(value), -SCALE_END), SCALE_END)
