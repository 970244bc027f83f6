"""Turns each rated take into several voices, each heard through several channels."""

from dataclasses import dataclass

import numpy as np

from femcore import _core
from femcore._util.arrays import Doubles, Floats
from femcore.audio import SAMPLE_RATE, Segment
from femcore.estimators.mixture import Mixture
from femcore.estimators.reading import open_voice, require_voice
from femcore.features import (
    FRAME_RATE,
    Frames,
    FrontEnd,
    Speech,
    find_speech,
    track_pitch,
)
from femcore.features.degradations.channels import random_channel
from femcore.features.degradations.shifts import Vocoder, overlap_added, resampled
from femcore.features.envelope import Envelopes, EnvelopeSettings

_ENOUGH_VOICED_SECONDS = 10
_CHANNELS = 3
_MIDDLE_PITCH_HZ = 160
_PITCH_RANGE_HZ = (80, 380)
_OVERLAP_ADD_RANGE = (0.5, 2.6)


@dataclass(frozen=True, eq=False)
class Voice:
    """A take as it is, or a shifted copy."""

    repitched: bool
    """Made by a shifter that sets pitch and envelope apart."""
    log_envelope: float
    """The logarithm of the factor by which the envelope was warped."""
    log_f0: float
    supervectors: Floats
    """A row for the clean voice, and one for each channel."""


@dataclass(frozen=True, eq=False)
class Example:
    frames: Frames
    voices: list[Voice]
    """The first is the take itself."""
    text_move: Doubles


@dataclass(frozen=True, eq=False)
class ExampleMaker:
    front_end: FrontEnd
    settings: EnvelopeSettings
    mixture: Mixture

    def make(self, take: Segment, rng: np.random.Generator) -> Example:
        """Reads no rating, so that one set of examples serves every fold."""
        samples = _enough_speech(take, self.front_end)
        speech = self._speech(samples)
        require_voice(take, int(speech.voiced.sum()))
        median_f0 = float(np.median(speech.frames.f0[speech.voiced]))
        # Mostly toward the other end of the scale, to fill its middle.
        direction = 1 if median_f0 < _MIDDLE_PITCH_HZ else -1

        def any_pitch() -> float:
            return float(np.exp(rng.uniform(*np.log(_PITCH_RANGE_HZ))) / median_f0)

        def any_envelope() -> float:
            return float(np.exp(direction * rng.uniform(-0.08, 0.2)))

        speed = any_envelope()
        copies = [(False, 1.0, samples), (False, speed, resampled(samples, speed))]
        vocoder = Vocoder(samples)
        shifts = [(1.0, any_envelope()), (any_pitch(), 1.0), (any_pitch(), any_envelope())]
        for pitch, envelope in shifts:
            copies.append((True, envelope, vocoder.shifted(pitch=pitch, envelope=envelope)))
        for envelope in (1.0, any_envelope()):
            pitch = float(np.clip(any_pitch() / envelope, *_OVERLAP_ADD_RANGE))
            copies.append((True, envelope, overlap_added(resampled(samples, envelope), pitch)))
        voices = [self._voice(*copy, rng) for copy in copies]
        kept = [voice for voice in voices if voice is not None]
        return Example(speech.frames, kept, self.text_move(speech))

    def text_move(self, speech: Speech) -> Doubles:
        """How far the supervector of each half of the take lies from their mean."""
        middle = np.flatnonzero(speech.voiced)[speech.voiced.sum() // 2]
        halves = (find_speech(part) for part in (speech.frames[:middle], speech.frames[middle:]))
        first, second = (self._supervector(self.settings.envelopes(half)) for half in halves)
        return (first - second) / 2

    def _voice(
        self, repitched: bool, envelope: float, samples: Floats, rng: np.random.Generator
    ) -> Voice | None:
        heard = [samples, *(random_channel(samples, rng) for _ in range(_CHANNELS))]
        least = _core.LEAST_VOICED_FRAMES
        speeches = [one for one in map(self._speech, heard) if one.voiced.sum() >= least]
        if not speeches:
            return None
        found = [self.settings.envelopes(speech) for speech in speeches]
        rows = [self._supervector(one) for one in found]
        log_f0 = _core.central_log_f0(found[0].f0, found[0].weights)
        return Voice(repitched, float(np.log(envelope)), log_f0, np.array(rows, dtype=np.float32))

    def _speech(self, samples: Floats) -> Speech:
        return find_speech(self.front_end.stream().push(samples, last=True))

    def _supervector(self, found: Envelopes) -> Doubles:
        """For each component, its share of the frames and the pull on its mean, both whitened."""
        mixture, features, weights = self.mixture, found.features, found.weights
        posteriors = mixture.core.posteriors(features) * (weights / weights.sum())[:, np.newaxis]
        shares = posteriors.sum(axis=0, dtype=np.float64)[:, np.newaxis]
        # Not a matrix product: BLAS threads would fight the threads that make the examples.
        sums = np.einsum("tk,td->kd", posteriors, features)
        pulls = (sums - shares * mixture.means) / np.sqrt(mixture.variances)
        return np.asarray(np.hstack([shares, pulls]) / np.sqrt(mixture.weights)[:, None]).ravel()


def frame_map(mixture: Mixture, weights: Doubles, intercept: float) -> Floats:
    """A linear function of the supervector, as each component's linear function of a frame."""
    by_component = weights.reshape(len(mixture.weights), -1) / np.sqrt(mixture.weights)[:, None]
    slopes = by_component[:, 1:] / np.sqrt(mixture.variances)
    constants = by_component[:, 0] - (slopes * mixture.means).sum(axis=1) + intercept
    return np.column_stack([constants, slopes]).astype(np.float32)


def _enough_speech(take: Segment, front_end: FrontEnd) -> Floats:
    """The take's first voiced blocks. Vocoding is slow, and more of one voice teaches little."""
    blocks, voiced_frames = [], 0
    for block in open_voice(take, front_end):
        if count := int(np.sum(track_pitch(block, SAMPLE_RATE)[1] > 0)):
            blocks.append(block)
            voiced_frames += count
        if voiced_frames >= _ENOUGH_VOICED_SECONDS * FRAME_RATE:
            break
    require_voice(take, voiced_frames)
    return np.concatenate(blocks)
