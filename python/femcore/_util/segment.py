"""The one way to name a part of a recording."""

import math
from dataclasses import dataclass
from numbers import Integral
from typing import Any


@dataclass(frozen=True, kw_only=True, slots=True)
class Segment:
    """Part of a recording. None means all of it, and a wrong call raises ValueError."""

    path: str = ""
    """The recording, where the segment does not come with it."""
    start: float | None = None
    end: float | None = None
    """With `start`: in seconds."""
    channel: int | None = None
    audio_track: int | None = None
    """With `channel`: counted from 0."""
    voice: str | None = None
    """One of the voices in it, by name."""

    def __post_init__(self) -> None:
        start, end = self.span
        if not 0 <= start < math.inf:
            raise ValueError(f"start must be 0 or more seconds, not {start:g}")
        if not end > start:
            raise ValueError(f"end ({end:g} s) must come after start ({start:g} s)")
        check_channel(self.channel)
        check_channel(self.audio_track, "audio_track")

    @property
    def span(self) -> tuple[float, float]:
        """Start and end as numbers, with infinity for the recording's end."""
        return self.start or 0.0, math.inf if self.end is None else self.end

    @property
    def bounds(self) -> dict[str, Any]:
        """The keyword arguments with which an `AudioStream` chooses this sound."""
        start, end, channel, track = self.start, self.end, self.channel, self.audio_track
        return {"start": start, "end": end, "channel": channel, "audio_track": track}


def check_channel(channel: int | None, name: str = "channel") -> None:
    if channel is not None and not (isinstance(channel, Integral) and int(channel) >= 0):
        raise ValueError(f"{name} must be a whole number, counted from 0, not {channel!r}")
