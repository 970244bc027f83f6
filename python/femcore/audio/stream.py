"""One take, as a stream of blocks or as a whole."""

import math
from collections.abc import Generator
from contextlib import closing
from typing import NamedTuple

import numpy as np

from femcore._util.arrays import Floats, Pcm
from femcore._util.segment import Segment
from femcore.audio.channels import ChannelReader
from femcore.audio.chunks import as_floats
from femcore.audio.segments import Outcome, cut_segments
from femcore.audio.sources import Source
from femcore.errors import AudioError


class AudioStream:
    """Iterates over a take in blocks: contiguous, finite float32 mono at 16 kHz, up to 20 s each.

    `source` is a path, a binary file, or an array with its `sample_rate` in Hz. `start` and `end`
    are seconds. `channel` counts from 0; without it the channels are mixed. `audio_track` counts
    the sound tracks from 0; without it the default one is read, unless that is silent.
    `own_rate` keeps the recording's rate. For `sides` and `as_stored`, see `read_segments`.

    A wrong call raises ValueError or TypeError at once, and bad audio raises AudioError during
    iteration. `rate` and `lossy` are set with the first block, and `warnings` and
    `clipped_fraction` when iteration ends.
    """

    def __init__(
        self,
        source: Source,
        *,
        sample_rate: float | None = None,
        start: float | None = None,
        end: float | None = None,
        channel: int | None = None,
        audio_track: int | None = None,
        own_rate: bool = False,
        sides: bool = False,
        as_stored: bool = False,
    ) -> None:
        self._reader = ChannelReader(
            source,
            [channel],
            sample_rate,
            audio_track=audio_track,
            own_rate=own_rate,
            sides=sides,
            as_stored=as_stored,
        )
        self._segment = Segment(start=start, end=end, channel=channel)
        self.name = self._reader.name
        self.rate, self.lossy = self._reader.rate, self._reader.lossy
        self.warnings: list[str] = []
        self.clipped_fraction = 0.0

    def __iter__(self) -> Generator[Floats, None, None]:
        with closing(self.blocks()) as blocks:
            yield from map(as_floats, blocks)

    def blocks(self) -> Generator[Pcm, None, None]:
        """With `as_stored`, these may be of 16 bits."""
        with closing(cut_segments(self._reader, {0: self._segment})) as items:
            for _, item in items:
                if not isinstance(item, Outcome):
                    self.rate, self.lossy = self._reader.rate, self._reader.lossy
                    yield item
                elif item.error:
                    raise item.error
                else:
                    self.warnings, self.clipped_fraction = item.warnings, item.clipped_fraction


def read_audio(
    source: Source,
    *,
    sample_rate: float | None = None,
    start: float | None = None,
    end: float | None = None,
    channel: int | None = None,
    audio_track: int | None = None,
) -> Floats:
    """The whole take as float32 mono at 16 kHz, (samples,). Arguments are as for `AudioStream`."""
    stream = AudioStream(
        source,
        sample_rate=sample_rate,
        start=start,
        end=end,
        channel=channel,
        audio_track=audio_track,
    )
    blocks = list(stream)
    return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)


class Recording(NamedTuple):
    """A whole take as float32 mono, at its own `rate` in Hz."""

    samples: Floats
    rate: float
    lossy: bool
    clipped_fraction: float
    warnings: list[str]
    name: str


def read_recording(
    source: Source,
    *,
    sample_rate: float | None = None,
    start: float | None = None,
    end: float | None = None,
    channel: int | None = None,
    audio_track: int | None = None,
    longest: float = math.inf,
) -> Recording:
    """The whole take at its own rate. Arguments are as for `AudioStream`.

    Raises:
        AudioError: Also, with the reason "too_long", once the take passes `longest` seconds.
    """
    stream = AudioStream(
        source,
        sample_rate=sample_rate,
        start=start,
        end=end,
        channel=channel,
        audio_track=audio_track,
        own_rate=True,
    )
    blocks, count = [], 0
    with closing(iter(stream)) as incoming:
        for block in incoming:
            blocks.append(block)
            count += len(block)
            if count > longest * stream.rate + 1:
                cause = f"it is longer than {longest:g} s: choose a part with start and end"
                raise AudioError(cause, source=stream.name, reason="too_long")
    samples = np.concatenate(blocks)
    return Recording(
        samples, stream.rate, stream.lossy, stream.clipped_fraction, stream.warnings, stream.name
    )
