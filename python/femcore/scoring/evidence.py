"""Everything that a score is made from, in a form that adds across passages and takes."""

from collections.abc import Callable
from dataclasses import dataclass

from femcore import _core
from femcore._util.arrays import Doubles, Mask
from femcore.models.model import Model


@dataclass(eq=False, slots=True)
class Evidence:
    """Add only evidence that one model gathered."""

    sums: _core.Evidence
    """What the core gathers: counts, pitch, resonance, screening and the default method's sums."""
    statistics: Doubles | float = 0.0
    """Those of a method that is written in Python."""
    turn_seconds: float = 0.0
    audio_warnings: tuple[str, ...] = ()
    findings: tuple[object, ...] = ()
    """What each `Inspector` returned for each passage. Each knows its own by their type."""
    embedding: Doubles | float = 0.0
    """The statistics that embeddings are made from, if they were asked for."""

    def __add__(self, other: "Evidence") -> "Evidence":
        return Evidence(
            self.sums + other.sums,
            self.statistics + other.statistics,
            self.turn_seconds + other.turn_seconds,
            tuple(dict.fromkeys(self.audio_warnings + other.audio_warnings)),
            self.findings + other.findings,
            self.embedding + other.embedding,
        )


class Passage:
    """About a minute of speech, normalised as a whole, from which any part's evidence is drawn."""

    def __init__(self, passage: _core.Passage, model: Model) -> None:
        self.speech, self._core = passage.speech, passage
        self._collect = model.python_method and model.python_method.analyse(self.speech)

    def statistics(self, chosen: Mask) -> Doubles | float:
        return self._collect(self.speech.speaking & chosen) if self._collect else 0.0

    def evidence(self, chosen: Mask) -> Evidence:
        return Evidence(self._core.evidence(chosen), self.statistics(chosen))


# Draws more than a score from a passage, such as its windows or its vowels.
Inspector = Callable[[Passage], object]
