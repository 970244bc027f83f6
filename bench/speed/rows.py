"""What is timed beside what, and the targets."""

import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from . import calls, kaldi
from .commands import KEEP_MEMORY, ONE_THREAD, Commands, finish
from .corpora import FULL_SIZE, KINDS, TAKE_SECONDS, Corpora, Corpus
from .report import Row, duration, faster, table, within

NAMES = [
    *["wav", "kaldi", *KINDS, "tar"],
    *["cores", "threads", "files", "length", "voices", "memory", "live", "start", "em", "svr"],
]
_SCRIPTS = Path(__file__).resolve().parent
_BASELINE = "the baseline"
_COPIES = 5


class Bench:
    def __init__(
        self,
        corpora: Corpora,
        commands: Commands,
        *,
        baseline: Path | None,
        kaldi_programs: Path | None,
    ) -> None:
        self._corpora = corpora
        self._commands = commands
        self._baseline = baseline
        self._kaldi_programs = kaldi_programs
        self._timed: dict[str, tuple[Corpus, float]] = {}

    def measure(self, name: str) -> list[Row]:
        """The rows for one of NAMES."""
        return self._long_files(name) if name in KINDS else getattr(self, f"_{name}")()

    def stages(self) -> str:
        """Where the time went in the corpora that were timed, or nothing if none was."""
        columns = {label: self._stages(*timed) for label, timed in self._timed.items()}
        if not columns:
            return ""
        stages = next(iter(columns.values()))
        rows = [[stage, *(f"{one[stage]:.1f}" for one in columns.values())] for stage in stages]
        speeds = [f"{60_000 / one['whole command']:,.0f}" for one in columns.values()]
        return table(["ms per minute of audio", *columns], [*rows, ["× real time", *speeds]])

    def _stages(self, corpus: Corpus, total: float) -> dict[str, float]:
        command = [sys.executable, _SCRIPTS / "stages.py", corpus.path]
        stages = json.loads(
            finish(self._commands.start(command, environment=KEEP_MEMORY | ONE_THREAD))
        )
        total *= 60_000 / corpus.seconds
        return stages | {"whole command": total}

    def _batch(self, corpus: Corpus, **options) -> Callable[[], float]:
        return partial(self._commands.time_batch, corpus, **options)

    def _beside_baseline(
        self, label: str, corpus: Corpus, least: float, *peers: Callable[[], float]
    ) -> tuple[list[Row], list[float]]:
        """The baseline's row, if there is one, and our time followed by the peers'."""
        old = [self._batch(corpus, python=self._baseline)] if self._baseline else []
        times = self._commands.race(self._batch(corpus), *peers, *old)
        self._timed[label] = corpus, times[0]
        rows = [faster(corpus.work, times[0], _BASELINE, times.pop(), least)] if old else []
        return rows, times

    def _wav(self) -> list[Row]:
        return self._beside_baseline("10 s WAV", self._corpora.copies(_COPIES), 1.25)[0]

    def _kaldi(self) -> list[Row]:
        corpus = self._corpora.short()
        chain = kaldi.KaldiChain(self._kaldi_programs, self._commands, corpus.path)
        ours, theirs = self._commands.race(self._batch(corpus), chain.time)
        return [faster(corpus.work, ours, "Kaldi's chain", theirs, 50)]

    def _long_files(self, kind: str) -> list[Row]:
        corpus, label = self._corpora.long(kind), KINDS[kind].name
        if kind == "stereo-wav":
            return self._beside_baseline(label, corpus, 1)[0]
        pyav = [sys.executable, _SCRIPTS / "pyav_alone.py", corpus.path]
        rows, (ours, decoding) = self._beside_baseline(
            label, corpus, 1, partial(self._commands.time, pyav)
        )
        return [*rows, within(corpus.work, ours, "PyAV decoding alone", decoding, 1.5)]

    def _tar(self) -> list[Row]:
        shards, loose = self._corpora.shards(), self._corpora.short()
        ours, theirs = self._commands.race(self._batch(shards), self._batch(loose))
        return [within(shards.work, ours, "loose files", theirs, 1.1)]

    def _cores(self) -> list[Row]:
        corpus, rows = self._corpora.copies(_COPIES), []
        for python in filter(None, [sys.executable, self._baseline]):
            one, two = self._commands.race(
                *(self._batch(corpus, python=python, jobs=jobs) for jobs in (1, 2))
            )
            work = f"{corpus.work}, `--jobs 2` on two cores"
            row = faster(work, two, "one core", one, None if rows else 1.8)
            rows.append(row._replace(work=f"the same for {_BASELINE}") if rows else row)
        return rows

    def _threads(self) -> list[Row]:
        rows, takes = [], self._corpora.takes
        for repeats in (1, 6):
            arrays = [np.tile(take, repeats) for take in takes] * (12 // repeats)
            one, two = self._commands.race(
                *(partial(calls.time_threads, arrays, threads) for threads in (1, 2))
            )
            work = f"`score` on {len(arrays):,} arrays of {repeats * TAKE_SECONDS} s, two threads"
            rows.append(faster(work, two, "one thread", one, 1.8))
        return rows

    def _live(self) -> list[Row]:
        takes = self._corpora.takes[:30]
        (ours,) = self._commands.race(partial(calls.time_live, np.concatenate(takes)))
        seconds = len(takes) * TAKE_SECONDS
        work = f"`Stream` at 48 kHz, read every 40 ms for {duration(seconds)}"
        row = within(work, ours, "the sound", seconds, 0.02)
        return [row._replace(result=f"{ours / seconds:.2%} of a core", target="< 2%")]

    def _voices(self) -> list[Row]:
        seconds = self._corpora.files * TAKE_SECONDS // 2
        one, many = self._corpora.single(seconds), self._corpora.programme(seconds)
        long = self._corpora.programme(10 * seconds)
        times = self._commands.race(*map(self._batch, (one, many, long)))
        return [
            within(many.work, times[1], "one speaker", times[0], 2),
            within(long.work, times[2], duration(seconds), times[1], 10),
        ]

    def _files(self) -> list[Row]:
        many, few = self._corpora.copies(_COPIES), self._corpora.short()
        ours, theirs = self._commands.race(self._batch(many), self._batch(few), rounds=1)
        return [
            within(f"{many.files:,} files", ours, f"{few.files:,} files", theirs, 1.1 * _COPIES)
        ]

    def _length(self) -> list[Row]:
        seconds = 2 * self._corpora.files * TAKE_SECONDS
        long, short = self._corpora.single(seconds), self._corpora.single(seconds // 10)
        old = [self._batch(long, python=self._baseline)] if self._baseline else []
        ours, theirs, *before = self._commands.race(self._batch(long), self._batch(short), *old)
        rows = [faster(long.work, ours, _BASELINE, seconds, 1) for seconds in before]
        return [*rows, within(long.work, ours, short.work, theirs, 11)]

    def _memory(self) -> list[Row]:
        seconds, megabytes = 2 * self._corpora.files * TAKE_SECONDS, self._commands.batch_megabytes
        short, rows = self._corpora.single(60), []
        least = megabytes(short)
        for long in (self._corpora.single(seconds), self._corpora.programme(seconds)):
            ours, work = megabytes(long), f"peak memory of `batch` and its worker, {long.work}"
            figures = f"{ours:.0f} MB", f"{short.work}: {least:.0f} MB", f"{ours - least:+.0f} MB"
            rows.append(Row(work, *figures, "≤ 150 MB", ours - least <= 150))
        return rows

    def _start(self) -> list[Row]:
        imports = "import numpy, av, rich.console, typer"
        takes = {"16 kHz WAV": self._corpora.take(), "stereo MP3": self._corpora.take("mp3")}
        commands = [[sys.executable, "-m", "femcore", "score", take] for take in takes.values()]
        commands.append([sys.executable, "-c", imports])
        *ours, theirs = self._commands.race(
            *(partial(self._commands.time, command) for command in commands),
            rounds=3 * self._commands.rounds,
        )
        return [
            within(f"cold `score`, 10 s of {label}", seconds, f"`{imports}`", theirs, 2)
            for label, seconds in zip(takes, ours, strict=True)
        ]

    def _em(self) -> list[Row]:
        from . import em, features

        frames = features.real_frames(self._corpora.takes, 100_000)
        ours, theirs = em.measure(frames, self._commands.rounds)
        size = f"{em.COMPONENTS} × {frames.shape[1]}, {len(frames):,} frames"
        work = f"EM, {size}, {em.ITERATIONS} iterations"
        return [faster(work, ours, "scikit-learn in float32", theirs, 6)]

    def _svr(self) -> list[Row]:
        from . import features, svr

        count = svr.FIT_ROWS * self._corpora.files // FULL_SIZE
        measured = svr.measure(*features.real_supervectors(self._corpora.data, count))
        return [
            faster(work, ours, "scikit-learn", theirs, least)
            for (work, ours, theirs), least in zip(measured, [5, 1, 1, 20], strict=True)
        ]
