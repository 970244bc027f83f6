"""Measures every speed target beside its peer, and prints the results as Markdown. Linux only.

Run it alone on the machine. Commands are timed whole, by the wall clock, and pinned to one core
unless the row says two. Ours and the peers take turns, and the mean of the rounds counts. Fits are
timed in CPU seconds on one thread, and the best round counts.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from . import kaldi
from .commands import CORES, Commands
from .corpora import FULL_SIZE, Corpora
from .report import hardware, results_table
from .rows import NAMES, Bench


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m bench.speed", description=__doc__)
    add = parser.add_argument
    add("data", type=Path, metavar="DATA_FOLDER")
    add("--baseline", type=Path, metavar="PYTHON", help="a Python with another femcore to race")
    add("--kaldi", type=Path, metavar="BIN_FOLDER", help="if not on the PATH")
    add("--only", nargs="+", choices=NAMES, default=NAMES, metavar="NAME", help=", ".join(NAMES))
    add("--keep", type=Path, metavar="FOLDER", help="keep the corpora for reuse")
    add("--files", type=int, default=FULL_SIZE, help="fewer, for a smoke test")
    add("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    if "kaldi" in arguments.only and not kaldi.is_installed(arguments.kaldi):
        parser.error("kaldi needs Kaldi: micromamba install -c conda-forge 'kaldi=*=cpu*'")
    if {"cores", "threads"} & {*arguments.only} and len(CORES) < 2:
        parser.error("cores and threads need two cores")
    return arguments


def main() -> None:
    arguments, begun = parse_arguments(), time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        bench = Bench(
            Corpora(arguments.data, folder, arguments.files),
            Commands(Path(scratch), arguments.rounds),
            # Not resolved: a virtual environment's Python is a link to the system's.
            baseline=arguments.baseline and arguments.baseline.absolute(),
            kaldi_programs=arguments.kaldi and arguments.kaldi.resolve(),
        )
        rows = []
        for name in arguments.only:
            for row in bench.measure(name):
                print(f"{time.monotonic() - begun:3.0f} s", *row[:4], sep=" | ", file=sys.stderr)
                rows.append(row)
        print(hardware(), results_table(rows), bench.stages(), sep="\n\n")
    if arguments.files != FULL_SIZE:
        print(f"\nThe targets are for {FULL_SIZE} files, and this run had {arguments.files}.")


if __name__ == "__main__":
    main()
