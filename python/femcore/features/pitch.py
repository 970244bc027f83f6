"""The core's pitch tracker, on its own."""

import numpy as np

from femcore import _core
from femcore._util.arrays import Doubles
from femcore.audio import AudioStream, Source
from femcore.features.frames import FRAME_RATE


def track_pitch(samples: Source, sample_rate: float | None = None) -> tuple[Doubles, Doubles]:
    """Track F0 from about 60 to 600 Hz, every 10 ms.

    Args:
        samples: An array with its `sample_rate` in Hz, or a path or binary file without one.

    Returns:
        The frames' centres in seconds, and F0 in Hz with NaN where unvoiced. Both are (frames,).
    """
    tracker = _core.PitchTracker()
    blocks = AudioStream(samples, sample_rate=sample_rate)
    parts = [tracker.push(block, last=False)[0] for block in blocks]
    parts.append(tracker.push(np.empty(0, dtype=np.float32), last=True)[0])
    f0 = np.concatenate(parts, dtype=np.float64)
    return np.arange(len(f0)) / FRAME_RATE, f0
