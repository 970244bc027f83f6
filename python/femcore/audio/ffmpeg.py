"""Everything but plain WAV, decoded by FFmpeg through PyAV."""

from collections.abc import Iterator
from typing import IO, cast

import av
import numpy as np
from av.audio.plane import AudioPlane
from av.audio.stream import AudioStream
from av.container import InputContainer

from femcore.audio.chunks import Chunk, Damage, Samples, UnreadableError, chunk_frames
from femcore.audio.container import choose_track, open_container, promised_seconds
from femcore.audio.headers import is_cut_short

# Rounded time stamps and codec padding stay under this.
_SLACK_SECONDS = 0.2
# Gaps become silence so that later times stay true, but a wild time stamp must not invent hours.
_FREE_SILENCE_SECONDS = 600
_MAX_FAILURES_IN_A_ROW = 10_000

_DTYPES = {"u8": "u1", "s16": "i2", "s32": "i4", "s64": "i8", "flt": "f4", "dbl": "f8"}


def ffmpeg_chunks(file: IO[bytes], head: bytes, size: int, damage: Damage) -> Iterator[Chunk]:
    cut_short = is_cut_short(file, head, size)
    file.seek(0)
    with open_container(file, head) as container:
        track = choose_track(container)
        decoder = _Decoder(container, track, damage)
        yield from decoder.chunks()
        missing = promised_seconds(container, track) - decoder.seconds
        damage.truncated |= cut_short or missing > _SLACK_SECONDS


class _Decoder:
    """Gathers a track's small frames into chunks, with silence in place of what is lost."""

    def __init__(self, container: InputContainer, track: AudioStream, damage: Damage) -> None:
        self.seconds = 0.0  # handed on so far
        self._container = container
        self._track = track
        self._damage = damage
        self._lossy = not track.codec_context.codec.lossless
        self._silence_seconds = 0.0
        self._fifo = av.AudioFifo()
        self._rate = self._channels = self._step = 0

    def chunks(self) -> Iterator[Chunk]:
        # This loop runs for every 20 ms or so of audio: keep it lean.
        decode = self._track.codec_context.decode
        tick = float(self._track.time_base or 0)
        due = float("inf")  # when the next frame should start, by the time stamps
        lost = 0.0
        failures = 0
        for packet in self._packets():
            try:
                frames = decode(packet)
            except av.FFmpegError:
                failures += 1
                if failures > _MAX_FAILURES_IN_A_ROW:
                    break
                if packet is not None:
                    lost += (packet.duration or 0) * tick
                continue
            for frame in frames:
                pts = frame.pts
                start = due if pts is None else pts * tick
                if failures or start - due > _SLACK_SECONDS:
                    yield from self._bridge(start - due if start > due else lost)
                    lost, failures = 0.0, 0
                frame.pts = None  # or the FIFO insists on exact time stamps
                try:
                    self._fifo.write(frame)
                except ValueError:  # the rate, layout or sample format has changed
                    yield from self._drain()
                    self._fifo.write(frame)
                if not self._step:
                    self._rate, self._channels = frame.sample_rate, frame.layout.nb_channels
                    self._step = chunk_frames(self._rate, self._channels)
                due = start + frame.samples / self._rate
                while self._fifo.samples >= self._step:
                    yield self._take(self._step)
        yield from self._drain()
        if failures and not self.seconds:
            raise UnreadableError("its audio is damaged throughout, or encrypted")
        # Tags after an MP3's last frame reach the decoder as one bad packet.
        self._damage.truncated |= failures > (self._container.format.name == "mp3")

    def _packets(self) -> Iterator["av.Packet[AudioStream] | None"]:
        try:
            yield from self._container.demux(self._track)
        except av.FFmpegError:
            self._damage.truncated = True
            yield None  # flushes the decoder

    def _bridge(self, seconds: float) -> Iterator[Chunk]:
        """Notes a gap and fills it with silence."""
        yield from self._drain()
        decoded = self.seconds - self._silence_seconds
        if not self._rate or self._silence_seconds + seconds > _FREE_SILENCE_SECONDS + decoded:
            seconds = 0
        self._damage.add_gap(self.seconds, self.seconds + seconds)
        self._silence_seconds += seconds
        self.seconds += seconds
        left = round(seconds * self._rate)
        while left:
            frames = min(left, chunk_frames(self._rate, self._channels))
            yield Chunk(np.zeros((self._channels, frames), np.float32), self._rate)
            left -= frames

    def _drain(self) -> Iterator[Chunk]:
        """Hands on what the FIFO holds, and readies it for any format."""
        if self._fifo.samples:
            yield self._take(self._fifo.samples)
        self._fifo = av.AudioFifo()
        self._step = 0

    def _take(self, frames: int) -> Chunk:
        frame = self._fifo.read(frames)
        assert frame is not None
        self.seconds += frames / self._rate
        return Chunk(_samples(frame, self._channels), self._rate, self._lossy)


def _samples(frame: av.AudioFrame, channels: int) -> Samples:
    """(channels, frames). PyAV's own to_ndarray miscounts the planes of eight or more channels."""
    dtype = _DTYPES[frame.format.packed.name]

    def plane(index: int, count: int) -> Samples:
        return np.frombuffer(cast(bytes, AudioPlane(frame, index)), dtype, count)

    if frame.format.is_planar and channels > 1:
        return np.stack([plane(index, frame.samples) for index in range(channels)])
    return plane(0, frame.samples * channels).reshape(-1, channels).T
