"""What every method offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self, SupportsFloat

from femcore import _core
from femcore._util.arrays import Doubles, Mask
from femcore._util.records import Record
from femcore.estimators.registry import Features
from femcore.features import Speech
from femcore.features.cepstra import Stream

if TYPE_CHECKING:
    from femcore.estimators.study import Study

STREAMS: dict[Features, tuple[Stream, ...]] = {
    "pitch": ("pitch",),
    "spectrum": ("spectrum",),
    "both": ("spectrum", "pitch"),
}

SCALE_END = _core.SCALE_END

# In calibration, moving a parameter by 1 costs as much as missing one take by this much.
CALIBRATION_PULL = 0.7

# Gives the statistics of the chosen frames of a passage. Statistics are vectors that add.
Collector = Callable[[Mask], Doubles]


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """A field that the method cannot give is None."""

    femininity: float
    """From -3, very masculine, to +3, very feminine."""
    interval_low: float | None = None
    """The lower end of the take's interval."""
    interval_high: float | None = None
    """Its upper end. The interval is how far takes of an unchanged voice vary, at 90%."""
    pitch_score: float | None = None
    """Pitch alone, on the same scale."""
    timbre_score: float | None = None
    """Resonance and the rest of the timbre alone, on the same scale."""
    pitch_likelihood_ratio: float | None = None
    """Of women's pitch against men's, in nats per frame."""
    spectrum_likelihood_ratio: float | None = None
    """The same, of the spectrum."""


# Refits to the chosen takes, and gives the new estimator with its scores for all takes.
Refit = Callable[[Mask], tuple["Estimator", Doubles]]


class Heard(Protocol):
    """What a score is estimated from."""

    @property
    def statistics(self) -> Any:
        """Those of a `PythonEstimator`, added over the passages."""

    @property
    def sums(self) -> _core.Evidence:
        """What the core gathers, such as the resonance."""


class Trainer(Protocol):
    """A method that has read a study's takes."""

    def fit(self, features: Features) -> "Estimator": ...

    def held_out(self, feature_sets: Sequence[Features]) -> dict[Features, Doubles]:
        """Each take's score from a fit that never heard its speaker."""


class Estimator(ABC):
    """A method. docs/internals/adding-a-method.md walks through one."""

    needs_sex: ClassVar[bool] = False
    """Whether a background table must give each recording's sex."""

    @property
    def core(self) -> _core.SteadyMethod | None:
        """The method as the core runs it. Any other is a `PythonEstimator`."""
        return None

    @property
    def training_map(self) -> Doubles | None:
        """The shares (24, 24) of the training voices by pitch and by timbre score, from -3 to +3
        in steps of 0.25, where the method has those scores."""
        return None

    @classmethod
    @abstractmethod
    def trainer(cls, study: "Study", features: Features) -> Trainer:
        """Reads the rated takes, for fits on `features` or on a part of them."""

    @abstractmethod
    def calibrator(self, takes: Sequence[Heard], ratings: Doubles) -> Refit:
        """Refits the last few parameters to rated takes."""

    @abstractmethod
    def rescaled(self, gain: float, offset: float) -> Self:
        """With every score multiplied by a positive gain, and then moved by the offset."""

    @abstractmethod
    def to_record(self) -> Record: ...

    @classmethod
    @abstractmethod
    def from_record(cls, record: Record) -> Self: ...


class PythonEstimator(Estimator):
    """A method that gathers its own statistics from the scorer's passages."""

    @abstractmethod
    def analyse(self, speech: Speech) -> Collector:
        """Normalises over the whole passage, whichever frames are later chosen."""

    @abstractmethod
    def estimate(self, take: Heard) -> Estimate:
        """The statistics must come from at least one voiced frame."""


def on_scale(value: SupportsFloat) -> float:
    return min(max(float(value), -SCALE_END), SCALE_END)
