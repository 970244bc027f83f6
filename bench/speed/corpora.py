"""Builds the recordings that are timed, from real speech. Each is built once, on first use."""

import shutil
import tarfile
import wave
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
import pandas as pd
import soxr

from femcore._util.arrays import Floats
from femcore.audio import SAMPLE_RATE, read_audio

from .report import duration

FULL_SIZE = 720
TAKE_SECONDS = 10
_LONG_SECONDS = 300
_DISTINCT_TAKES = 180
_SHARDS = 4
_CAST = 30


class Kind(NamedTuple):
    name: str
    suffix: str
    codec: str
    rate: int
    bit_rate: int
    files: int  # of five minutes: enough for start-up to count for little


KINDS = {
    "stereo-wav": Kind("48 kHz stereo WAV", "wav", "pcm_s16le", 48_000, 0, 36),
    "mp3": Kind("stereo MP3", "mp3", "libmp3lame", 44_100, 128_000, 8),
    "m4a": Kind("stereo M4A", "m4a", "aac", 44_100, 128_000, 8),
    "opus": Kind("stereo Opus", "opus", "libopus", 48_000, 64_000, 6),
    "flac": Kind("stereo FLAC", "flac", "flac", 44_100, 0, 8),
}


class Corpus(NamedTuple):
    path: Path
    files: int
    seconds: float  # in all
    work: str  # in words
    sample: Path  # a short take of the same kind


class Corpora:
    """Only a programme has several voices. `files` short takes are made: 720 last two hours."""

    def __init__(self, data: Path, folder: Path, files: int) -> None:
        self.data = data
        self.files = files
        self._folder = folder

    @cached_property
    def takes(self) -> list[Floats]:
        """Each from another speaker, at 16 kHz."""
        index = pd.read_csv(self.data / "readers" / "index.csv")
        index = index[index.seconds >= TAKE_SECONDS].drop_duplicates("speaker")
        paths = index.path.sample(min(self.files, _DISTINCT_TAKES), random_state=0)
        length = TAKE_SECONDS * SAMPLE_RATE
        return [np.resize(read_audio(self.data / "readers" / path), length) for path in paths]

    @cached_property
    def _readings(self) -> list[Floats]:
        """A minute or more each, by a woman and by a man."""
        index = pd.read_csv(self.data / "long" / "index.csv")
        return [
            np.concatenate(
                [read_audio(self.data / "long" / p) for p in index.path[index.speaker == speaker]]
            )
            for speaker in index.groupby("sex").speaker.first()
        ]

    def take(self, kind: str | None = None) -> Path:
        """One short take, as one of KINDS or as 16 kHz WAV."""
        if kind is None:
            return self._once("take.wav", lambda path: _write_wav(path, self.takes[:1]))
        name = f"take-{kind}.{KINDS[kind].suffix}"
        return self._once(name, lambda path: _encode(path, self.takes[0], KINDS[kind]))

    def short(self) -> Corpus:
        """A folder of short takes, as 16 kHz WAV."""

        def build(folder: Path) -> None:
            folder.mkdir()
            for number in range(self.files):
                _write_wav(folder / f"{number:05}.wav", [self.takes[number % len(self.takes)]])

        return self._of_takes(self._once(f"wav-{self.files}", build), self.files)

    def copies(self, count: int) -> Corpus:
        """So many links to every short take, so that all of them stay in the system's cache."""

        def build(folder: Path) -> None:
            for copy in range(count):
                (folder / str(copy)).mkdir(parents=True)
                for take in self.short().path.iterdir():
                    (folder / str(copy) / take.name).hardlink_to(take)

        return self._of_takes(self._once(f"wav-{count}x{self.files}", build), count * self.files)

    def shards(self) -> Corpus:
        """The short takes, in a few tar files."""

        def build(folder: Path) -> None:
            folder.mkdir()
            takes = sorted(self.short().path.iterdir())
            for shard in range(_SHARDS):
                _write_tar(folder / f"{shard}.tar", takes[shard::_SHARDS])

        corpus = self._of_takes(self._once(f"tar-{self.files}", build), self.files)
        sample = self._once("take.tar", lambda path: _write_tar(path, [self.take()]))
        return corpus._replace(work=f"{corpus.work}, in {_SHARDS} tar shards", sample=sample)

    def long(self, name: str) -> Corpus:
        """Five-minute files of one of KINDS. All but the first two are links to those."""
        kind = KINDS[name]
        files = max(1, kind.files * self.files // FULL_SIZE)

        def build(folder: Path) -> None:
            folder.mkdir()
            paths = [folder / f"{number:03}.{kind.suffix}" for number in range(files)]
            for path, reading in zip(paths, self._readings, strict=False):
                _encode(path, np.resize(reading, _LONG_SECONDS * SAMPLE_RATE), kind)
            for number, path in enumerate(paths[2:]):
                path.hardlink_to(paths[number % 2])

        seconds = files * _LONG_SECONDS
        work = f"{duration(seconds)} of 5 min {kind.name} files"
        return Corpus(self._once(f"{name}-{files}", build), files, seconds, work, self.take(name))

    def single(self, seconds: int) -> Corpus:
        """One 16 kHz WAV file, in which a reading is repeated."""

        def build(path: Path) -> None:
            reading = self._readings[0]
            whole, rest = divmod(seconds * SAMPLE_RATE, len(reading))
            _write_wav(path, [*[reading] * whole, reading[:rest]])

        path = self._once(f"single-{seconds}.wav", build)
        return Corpus(path, 1, seconds, f"one file of {duration(seconds)}", self.take())

    def programme(self, seconds: int) -> Corpus:
        """One 16 kHz WAV file, in which many speakers take turns of 1 to 10 s."""

        def turns() -> Iterator[Floats]:
            rng, left, speakers = (
                np.random.default_rng(0),
                seconds * SAMPLE_RATE,
                self.takes[:_CAST],
            )
            while left:
                take = speakers[rng.integers(len(speakers))]
                length = min(left, rng.integers(SAMPLE_RATE, len(take)))
                yield take[rng.integers(len(take) - length) :][:length]
                left -= length

        path = self._once(f"programme-{seconds}.wav", lambda path: _write_wav(path, turns()))
        work = f"one file of {duration(seconds)} with {min(self.files, _CAST)} speakers"
        return Corpus(path, 1, seconds, work, self.take())

    def _of_takes(self, path: Path, files: int) -> Corpus:
        seconds = files * TAKE_SECONDS
        work = f"{duration(seconds)} of {TAKE_SECONDS} s 16 kHz WAV files"
        return Corpus(path, files, seconds, work, self.take())

    def _once(self, name: str, build: Callable[[Path], None]) -> Path:
        path, draft = self._folder / name, self._folder / f"draft-{name}"
        if not path.exists():
            shutil.rmtree(draft, ignore_errors=True)
            build(draft)
            draft.rename(path)
        return path


def _write_wav(path: Path, takes: Iterable[Floats]) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        for samples in takes:
            file.writeframes((samples.clip(-1, 1) * 32767).astype("<i2").tobytes())


def _write_tar(path: Path, takes: Iterable[Path]) -> None:
    with tarfile.open(path, "w", format=tarfile.USTAR_FORMAT) as tar:
        for take in takes:
            tar.add(take, take.name)


def _encode(path: Path, take: Floats, kind: Kind) -> None:
    mono = soxr.resample(take, SAMPLE_RATE, kind.rate)
    # Two spaced microphones, with some hiss. Identical channels would spare a joint-stereo decoder
    # half its work, and so would an empty band above 8 kHz.
    planes = 3e-4 * np.random.default_rng(0).standard_normal((2, len(mono)), np.float32)
    planes += 0.7 * np.stack([mono, 0.8 * np.roll(mono, 10)])
    with av.open(str(path), "w") as container:
        options = {"aac_coder": "fast"} if kind.codec == "aac" else {}
        track = container.add_stream(kind.codec, kind.rate, options, layout="stereo")
        track.codec_context.bit_rate = kind.bit_rate
        for first in range(0, len(mono), kind.rate):
            part = np.ascontiguousarray(planes[:, first : first + kind.rate])
            frame = av.AudioFrame.from_ndarray(part, format="fltp", layout="stereo")
            frame.sample_rate, frame.pts = kind.rate, first
            container.mux(track.encode(frame))
        container.mux(track.encode(None))
