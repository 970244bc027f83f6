"""Everything that a score is made from, in a form that adds across passages and takes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from femcore._core import count_marked
from femcore._util.arrays import Doubles, Mask
from femcore.estimators.base import Collector
from femcore.features import Frames, PitchHistogram, find_speech
from femcore.features.resonance import Resonance
from femcore.models.model import Model
from femcore.screening import Screening, sift


@dataclass(eq=False, slots=True)
class Evidence:
    """Add only evidence that one model gathered."""

    statistics: Doubles
    resonance: Resonance
    pitch: PitchHistogram
    speech_frames: int
    screening: Screening
    samples: int = 0
    clipped_samples: float = 0.0
    audio_warnings: tuple[str, ...] = ()
    findings: tuple[object, ...] = ()
    """What each `Inspector` returned for each passage. Each knows its own by their type."""
    embedding: Doubles | float = 0.0
    """The statistics that embeddings are made from, if they were asked for."""

    def __add__(self, other: "Evidence") -> "Evidence":
        return Evidence(
            self.statistics + other.statistics,
            self.resonance + other.resonance,
            self.pitch + other.pitch,
            self.speech_frames + other.speech_frames,
            self.screening + other.screening,
            self.samples + other.samples,
            self.clipped_samples + other.clipped_samples,
            tuple(dict.fromkeys(self.audio_warnings + other.audio_warnings)),
            self.findings + other.findings,
            self.embedding + other.embedding,
        )


class Passage:
    """About a minute of speech, normalised as a whole, from which any part's evidence is drawn."""

    def __init__(self, frames: Frames, model: Model) -> None:
        self.speech, self.screening = sift(find_speech(frames))
        self._model = model
        self._collectors: tuple[Collector, Callable[[Mask], Resonance]] | None = None

    def evidence(self, chosen: Mask | None = None) -> Evidence:
        """Of the chosen frames, or of all speech. None counts in a passage that is not speech."""
        speech, model = self.speech, self._model
        if self._collectors is None:
            self._collectors = model.estimator.analyse(speech), model.meter.analyse(speech)
        collect, collect_resonance = self._collectors
        if not self.screening.usable:
            chosen = np.zeros_like(speech.voiced)
        voiced, speaking = speech.voiced, speech.speaking
        if chosen is not None:
            voiced, speaking = voiced & chosen, speaking & chosen
        return Evidence(
            collect(speaking),
            collect_resonance(voiced),
            PitchHistogram.of(speech.frames.f0, voiced),
            count_marked(speaking),
            self.screening,
        )


# Draws more than a score from a passage, such as its windows or its vowels.
Inspector = Callable[[Passage], object]
