"""Times whole processes by the wall clock, on chosen cores."""

import csv
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import fmean

import psutil

from .corpora import Corpus

Command = Sequence[str | Path]

CORES = sorted(os.sched_getaffinity(0))
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
# As in a batch worker, freed memory is kept for the next file.
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**26)}


class Commands:
    def __init__(self, scratch: Path, rounds: int) -> None:
        self.scratch = scratch
        self.rounds = rounds
        self._output = scratch / "scores.csv"
        # As a user has it: no thread limits, and the bytecode that pip compiles on installing.
        unset = {*ONE_THREAD, "PYTHONDONTWRITEBYTECODE"}
        self._environment = {k: v for k, v in os.environ.items() if k not in unset}
        self._environment["PYTHONPYCACHEPREFIX"] = str(scratch / "bytecode")
        self._warmed: set[tuple[str | Path, str]] = set()

    def start(
        self, command: Command, *, cores: int = 1, environment: Mapping[str, str] = {}
    ) -> subprocess.Popen[str]:
        # Another Python must find its own femcore.
        own = {} if command[0] == sys.executable else {"PYTHONPATH": ""}
        os.sched_setaffinity(0, CORES[-cores:])  # the child inherits it
        try:
            return subprocess.Popen(
                command,
                env=self._environment | own | dict(environment),
                cwd=self.scratch,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
        finally:
            os.sched_setaffinity(0, CORES)

    def time(self, command: Command, **options) -> float:
        begun = time.perf_counter()
        finish(self.start(command, **options))
        return time.perf_counter() - begun

    def time_batch(
        self, corpus: Corpus, *, python: str | Path = sys.executable, jobs: int = 1
    ) -> float:
        if (python, corpus.sample.suffix) not in self._warmed:  # compiles the bytecode
            self.time(self._batch(corpus.sample, python, 1))
            self._warmed.add((python, corpus.sample.suffix))
        seconds = self.time(self._batch(corpus.path, python, jobs), cores=jobs)
        self._require_scores(corpus)
        return seconds

    def batch_megabytes(self, corpus: Corpus, python: str | Path = sys.executable) -> float:
        """The sum of the peak resident memory of the parent and its worker."""
        self.time(self._batch(corpus.sample, python, 1))  # compiling takes memory too
        process = self.start(self._batch(corpus.path, python, 1))
        parent = psutil.Process(process.pid)
        peaks = {}
        while process.poll() is None:
            with suppress(psutil.Error, OSError, IndexError):  # it may end at any moment
                for one in (parent, *parent.children()):
                    status = Path(f"/proc/{one.pid}/status").read_text()
                    peaks[one.pid] = int(status.split("VmHWM:")[1].split()[0]) * 1024
            time.sleep(0.002)
        finish(process)
        self._require_scores(corpus)
        return sum(peaks.values()) / 1e6

    def race(self, *contestants: Callable[[], float], rounds: int | None = None) -> list[float]:
        """Each one's mean time, over rounds in which they take turns.

        On a shared machine, a ratio of best times mostly says who met a quiet moment.
        """
        times = [[run() for run in contestants] for _ in range(rounds or self.rounds)]
        return [fmean(column) for column in zip(*times, strict=True)]

    def _batch(self, source: Path, python: str | Path, jobs: int) -> Command:
        self._output.unlink(missing_ok=True)
        inputs = sorted(source.glob("*.tar")) or [source]
        return [python, "-m", "femcore", "batch", *inputs, "-o", self._output, "--jobs", str(jobs)]

    def _require_scores(self, corpus: Corpus) -> None:
        """A run that skipped its work must not pass for a fast one."""
        with self._output.open(newline="", encoding="utf-8") as file:
            statuses = [row["status"] for row in csv.DictReader(file)]
        if len(statuses) != corpus.files or statuses.count("ok") < 0.98 * corpus.files:
            raise RuntimeError(f"{corpus.path}: {statuses.count('ok')} of {corpus.files} scored")


def finish(process: subprocess.Popen[str]) -> str:
    """What it printed. A failure raises RuntimeError."""
    printed, _ = process.communicate()
    if process.returncode:
        raise RuntimeError(f"{process.args} failed:\n{printed[-2000:]}")
    return printed
