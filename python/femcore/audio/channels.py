"""One pass over a recording: each channel or mix that is asked for, in 16 kHz blocks."""

from collections.abc import Generator, Sequence
from typing import NamedTuple

import numpy as np

from femcore import _core
from femcore._util.arrays import Doubles, Pcm
from femcore._util.segment import check_channel
from femcore.audio.chunks import (
    BLOCK_SECONDS,
    MAX_AMPLITUDE,
    SAMPLE_RATE,
    Chunk,
    Damage,
    as_floats,
    join_samples,
)
from femcore.audio.resample import Resampler
from femcore.audio.sources import Source, check_source, source_chunks, source_name
from femcore.errors import AudioError

_NO_SPANS: Doubles = np.empty((0, 2))


class Block(NamedTuple):
    """Samples of one channel or of the mix. Positions count samples from the start."""

    first: int
    samples: Pcm  # (n,), or (3, n) for the mix with its sides
    clipped_spans: Doubles  # (spans, 2): where the source was clipped

    @property
    def stop(self) -> int:
        return self.first + int(self.samples.shape[-1])

    def cut(self, first: int, stop: int) -> "Block":
        """The part between two positions, which may be empty. It shares this block's memory."""
        if first <= self.first and self.stop <= stop:
            return self
        first = max(first, self.first)
        samples = self.samples[..., first - self.first : max(stop, first) - self.first]
        return Block(first, samples, self.clipped_spans)

    def clipped_samples(self) -> float:
        """How much of the block was clipped in the source, in samples of the block."""
        if not len(self.clipped_spans):
            return 0.0
        spans = self.clipped_spans.clip(self.first, self.stop)
        return float((spans[:, 1] - spans[:, 0]).sum())


class ChannelReader:
    """Iterates over lists of blocks, one for each requested channel. See `read_channels`.

    With `own_rate`, the blocks keep the rate at which the recording starts. `rate` and `lossy`
    are set once the first block is out. For `sides` and `integers`, see `read_segments`.
    """

    def __init__(
        self,
        source: Source,
        channels: Sequence[int | None],
        sample_rate: float | None,
        *,
        audio_track: int | None = None,
        sides: bool = False,
        own_rate: bool = False,
        integers: bool = False,
    ) -> None:
        check_source(source, sample_rate)
        if not channels:
            raise ValueError("ask for at least one channel, or None for the mix")
        for channel in channels:
            check_channel(channel)
        check_channel(audio_track, "audio_track")
        self.channels = channels
        self.channel_count = 0  # the most that the recording has had so far
        self.rate: float = SAMPLE_RATE
        self.lossy = False
        self.damage = Damage()
        self._source = source
        self._sample_rate = sample_rate
        self._audio_track = audio_track
        self._mix_lane = _SidedLane if sides else _Lane
        self._own_rate = own_rate
        self._integers = integers

    @property
    def name(self) -> str:
        return source_name(self._source)

    def __iter__(self) -> Generator[list[Block], None, None]:
        self.damage = Damage()
        lanes: list[_Lane] = []
        seconds, size = 0.0, 0
        chunks = source_chunks(self._source, self._sample_rate, self.damage, self._audio_track)
        try:
            for chunk in chunks:
                if not lanes:
                    self.rate = chunk.rate if self._own_rate else SAMPLE_RATE
                    self.lossy, size = chunk.lossy, round(BLOCK_SECONDS * self.rate)
                    lanes = [
                        (self._mix_lane if channel is None else _Lane)(
                            channel, self.rate, self._integers
                        )
                        for channel in self.channels
                    ]
                self.channel_count = max(self.channel_count, len(chunk.rows))
                survey = chunk.survey()
                if not survey.valid:
                    raise AudioError(_impossible_values(chunk, seconds), source=self.name)
                for lane in lanes:
                    lane.push(chunk, survey, seconds)
                seconds += survey.seconds
                while lanes[0].ready >= size and all(lane.has(size) for lane in lanes):
                    yield [lane.pop(size) for lane in lanes]
        finally:
            chunks.close()
        for lane in lanes:
            lane.flush()
        if not lanes or not (lanes[0].ready or lanes[0].position):
            raise AudioError("it holds no samples", source=self.name)
        while lanes[0].ready:
            yield [lane.pop(size) for lane in lanes]


def read_channels(
    source: Source, channels: Sequence[int | None], *, sample_rate: float | None = None
) -> ChannelReader:
    """Decodes once, and yields a `Block` for each of `channels` (None is the mix), in step.

    All blocks but the last are 20 s long. A channel that the recording lacks is silent, so that
    it does not cost the others their pass: compare it with the reader's `channel_count`.
    """
    return ChannelReader(source, channels, sample_rate)


def _impossible_values(chunk: Chunk, seconds: float) -> str:
    samples = chunk.samples
    with np.errstate(over="ignore", invalid="ignore"):
        index = int((np.abs(samples.astype(np.float32)) <= MAX_AMPLITUDE).all(axis=0).argmin())
    what = "NaN" if np.isnan(samples[:, index]).any() else "infinite or impossibly large"
    return f"it has {what} samples, the first at {seconds + index / chunk.rate:.2f} s"


class _Lane:
    """Carries one channel, or the mix, from chunks to blocks."""

    def __init__(self, channel: int | None, rate: float, integers: bool = False) -> None:
        self.position = 0  # of the next block
        self.ready = 0
        self._channel = channel
        self._rate = rate
        self._integers = integers
        self._downmix: _core.Downmix | None = None
        self._resampler = Resampler(rate)
        self._pieces: list[Pcm] = []
        self._spans = _NO_SPANS

    def push(self, chunk: Chunk, survey: _core.Survey, seconds: float) -> None:
        channel, rows, resampler = self._channel or 0, chunk.rows, self._resampler
        self.queue(resampler.tune(chunk.rate))
        as_stored = self._integers and chunk.rate == self._rate and rows[0].dtype == np.int16
        if self._channel is None and len(rows) > 1:
            self._downmix = self._downmix or _core.Downmix()
            channel = self._downmix.mix(survey, resampler.inlet())
            self.queue([resampler.take()])
        elif as_stored and channel < len(rows):
            self.queue([rows[channel]])
        else:
            survey.write(channel, resampler.inlet())
            self.queue([resampler.take()])
        if channel < len(rows) and len(runs := survey.clipped_runs(channel)):
            self._spans = np.concatenate([self._spans, (seconds + runs / chunk.rate) * self._rate])

    def flush(self) -> None:
        self.queue(self._resampler.flush())

    def has(self, size: int) -> bool:
        return self.ready >= size

    def pop(self, size: int) -> Block:
        queued = join_samples(self._pieces)
        block = Block(self.position, queued[:size], self._spans)
        self.position += len(block.samples)
        self.ready -= len(block.samples)
        self._pieces = [queued[size:]] if self.ready else []
        if len(self._spans):
            self._spans = self._spans[self._spans[:, 1] > self.position]
        return block

    def queue(self, pieces: Sequence[Pcm]) -> None:
        self._pieces += pieces
        self.ready += sum(map(len, pieces))


class _SidedLane(_Lane):
    """The mix, which a stereo pair's two channels join once they hold different sound."""

    _sides: Sequence[_Lane] = ()
    _sounded: frozenset[int] = frozenset()

    def push(self, chunk: Chunk, survey: _core.Survey, seconds: float) -> None:
        if len(self._sounded) < 2 and len(chunk.rows) == 2:
            self._sounded |= {side for side in (0, 1) if survey.swing(side)}
        if not self._sides and survey.is_one_sided():
            # So far the sides were like the mix, whose resampler still holds its last samples.
            withheld = max(0, round(seconds * self._rate) - self.position - self.ready)
            self._sides = [_Lane(side, self._rate) for side in (0, 1)]
            for side in self._sides:
                side.queue([*self._pieces, np.zeros(withheld, np.float32)])
        for side in self._sides:
            side.push(chunk, survey, seconds)
        super().push(chunk, survey, seconds)

    def flush(self) -> None:
        super().flush()
        for side in self._sides:
            side.flush()
            side.queue([np.zeros(max(0, self.ready - side.ready), np.float32)])  # from rounding

    def has(self, size: int) -> bool:
        return all(lane.ready >= size for lane in (self, *self._sides))

    def pop(self, size: int) -> Block:
        block = super().pop(size)
        if not self._sides:
            return block
        sides = [side.pop(len(block.samples)).samples for side in self._sides]
        if len(self._sounded) == 2:
            return block._replace(samples=np.stack([*map(as_floats, [block.samples, *sides])]))
        return block
