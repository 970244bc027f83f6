"""Shifts a voice's pitch and spectral envelope apart, with the WORLD vocoder."""

import numpy as np
import soxr

from femcore.arrays import Doubles, Floats
from femcore.audio import SAMPLE_RATE
from femcore.features import FRAME_RATE, track_pitch
from femcore.world import pyworld


class Vocoder:
    """Analyses a take at 16 kHz once, for any number of shifted copies."""

    def __init__(self, samples: Floats) -> None:
        times, f0 = track_pitch(samples, SAMPLE_RATE)
        signal = samples.astype(np.float64)
        self._length = len(samples)
        self._f0 = np.nan_to_num(f0)
        self._envelope = pyworld.cheaptrick(signal, self._f0, times, SAMPLE_RATE)
        # With no threshold, WORLD keeps the tracker's voicing.
        self._aperiodicity = pyworld.d4c(signal, self._f0, times, SAMPLE_RATE, threshold=0)

    def shifted(self, *, pitch: float = 1.0, envelope: float = 1.0) -> Floats:
        """A resynthesis with F0 and the envelope's frequencies multiplied by these factors."""
        signal = pyworld.synthesize(
            self._f0 * pitch,
            _stretched(self._envelope, envelope),
            _stretched(self._aperiodicity, envelope),
            SAMPLE_RATE,
            1000 / FRAME_RATE,
        )
        return np.asarray(signal[: self._length], dtype=np.float32)


def resampled(samples: Floats, factor: float) -> Floats:
    """Pitch and envelope shifted together by playing faster, which leaves no vocoder's traces."""
    return np.asarray(soxr.resample(samples, SAMPLE_RATE * factor, SAMPLE_RATE))


def _stretched(spectra: Doubles, factor: float) -> Doubles:
    last = spectra.shape[1] - 1
    source = np.minimum(np.arange(last + 1) / factor, last)
    below = np.minimum(source.astype(np.intp), last - 1)
    share = source - below
    return np.ascontiguousarray(spectra[:, below] * (1 - share) + spectra[:, below + 1] * share)
