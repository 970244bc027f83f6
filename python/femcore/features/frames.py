"""The core's one framing: 25 ms every 10 ms, in 40 mel bands."""

from femcore._core import BANDS, FFT_SIZE, HOP, SAMPLE_RATE, WINDOW

__all__ = ["BANDS", "FFT_SIZE", "FRAME_RATE", "HOP", "WINDOW"]

FRAME_RATE = SAMPLE_RATE // HOP
