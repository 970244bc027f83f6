"""Reads the current pitch, resonance and weight while a recording is in progress."""

from typing import Annotated

import numpy as np
from pydantic import Field

from femcore.audio import ChannelReader, as_floats
from femcore.progress import wording
from femcore.scoring.scales import PITCH, signed
from femcore.serve.site import Site

# The median of 50 ms drops a stray frame, and still follows a new note at once.
_PITCH_SECONDS, _SLOW_SECONDS = 0.05, 2


def live(
    site: Site, body: bytes, opening: Annotated[str, Field(max_length=64)], resonance: bool = False
) -> dict[str, object]:
    """`body` is the sound since the last call. `opening` names one opening of the microphone.

    With `resonance`, both of the slow cues are read: resonance and weight.
    """
    # The stream gets both sides, since a mix of each short piece would keep changing.
    reader = ChannelReader(body, [0, 1], own_rate=True)
    sides = np.stack([as_floats(side.samples) for side in next(iter(reader))], axis=1)
    stream = site.live_stream(opening, reader.rate)
    stream.push(sides)
    readings: dict[str, object] = dict.fromkeys(("pitch", "resonance", "weight"))
    if hz := stream.recent(_PITCH_SECONDS).f0_median_hz:
        readings["pitch"] = {"value": hz, "text": f"{PITCH.text(hz)} · {wording.note(hz)}"}
    slow = stream.recent(_SLOW_SECONDS) if resonance else None
    if slow and (percent := slow.resonance_percent) is not None:
        readings["resonance"] = {"value": percent, "text": f"{signed(percent, 0)}%"}
    if slow and (decibels := slow.weight_db) is not None:
        readings["weight"] = {"value": decibels, "text": f"{signed(decibels, 0)} dB"}
    return readings
