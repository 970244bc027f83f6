"""`score_many`, which gives the results of a batch to Python and writes no file."""

import logging
import os
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from femcore._util.arrays import Floats
from femcore.audio.items import is_frame, is_item
from femcore.batch.columns import EMBEDDING
from femcore.batch.conductor import conduct
from femcore.batch.inputs.entries import Entry
from femcore.batch.inputs.memory import held_entry, rows_with_sound
from femcore.batch.inputs.sources import Lister
from femcore.batch.options import DEFAULT_TIMEOUT, Embedding, Options
from femcore.batch.workers.executors import Executors
from femcore.batch.workers.tasks import Part
from femcore.models.model import ModelSource, load_model
from femcore.scoring.results import Result
from femcore.tables.values import value_of

_log = logging.getLogger("femcore")


@dataclass(frozen=True)
class BatchResult(Result):
    """A `Result` that also says which segment of the recording it describes."""

    start: float | None = None
    end: float | None = None
    channel: int | None = None
    columns: dict[str, Any] = field(default_factory=dict)
    """The table's other cells, or the dictionary's other keys. Stored values keep their types."""
    audio_track: int | None = None
    voice: str | None = None
    status_reason: str = ""
    """A short name for why there is no score."""
    embedding: Floats | None = field(default=None, repr=False, compare=False)
    figures: dict[str, float | str | None] = field(default_factory=dict)
    """A pool's counts of segments, or the clinical measures, by column of the output."""
    turn_seconds: float | None = None
    """The length of the scored voice's turns, pauses included."""

    def to_dict(self) -> dict[str, Any]:
        """As a data frame's row. JSON can hold femcore's own values."""
        names = ("start", "end", "channel", "audio_track", "voice", "status_reason", "turn_seconds")
        own = {name: getattr(self, name) for name in names}
        vector = {} if self.embedding is None else {EMBEDDING: self.embedding.tolist()}
        return super().to_dict() | own | self.figures | vector | self.columns


def score_many(
    paths: Any,
    *,
    model: ModelSource = "default",
    jobs: int | None = None,
    executor: Executor | None = None,
    window: float | None = None,
    by: str | Sequence[str] | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    sample_rate: float | None = None,
    each_voice: bool = False,
    voices: int | None = None,
    turns: str | os.PathLike[str] | None = None,
    embed: Embedding | None = None,
    measures: bool = False,
) -> Generator[BatchResult, None, None]:
    """Score many recordings, lazily and in input order. A bad one is a result, not an error.

    Args:
        paths: One input, or any iterable of them. An input is the path of a recording, folder,
            archive, table or corpus; a data frame; or anything that `score` takes, such as the
            rows of a Hugging Face data set.
        model: A bundled model's name, the path of a model file, or a loaded model.
        jobs: How many recordings to score at once, by default one for each usable core. Files
            go to worker processes, and arrays to threads. With `executor`, it says how many of
            that executor's workers to keep busy.
        executor: Runs the work in place of femcore's own processes, and is left running.
        window: Gives a result for every so many seconds.
        by: Columns of the tables, or keys of the dictionaries. Gives a result for each combination.
        timeout: Seconds without progress after which one of femcore's own workers is stopped.
        sample_rate: In Hz, of the arrays that come without one.
        each_voice: Gives a result for each voice, not only for the one that speaks most.
        voices: How many voices each recording holds, if that is known.
        turns: A folder of RTTM, TextGrid or ELAN files, named like the recordings.
        embed: "ivector" or "supervector". Fills each result's `embedding`.
        measures: Adds the clinical measures to each result's `figures`.

    Raises:
        ModelError: The model cannot be loaded.
        TableError: A table or a manifest cannot be read. This is raised during iteration.
    """
    loaded = load_model(model)
    options = Options(
        jobs=jobs,
        timeout=timeout,
        window=window,
        by=(by,) if isinstance(by, str) else tuple(by or ()),
        each_voice=each_voice,
        voices=voices,
        turns=None if turns is None else os.fspath(turns),
        embed=embed,
        measures=measures,
    )
    alone = isinstance(paths, str | os.PathLike) or is_frame(paths) or is_item(paths)
    lister = Lister(options, _log.warning)

    def entries_of(source: Any) -> list[Entry]:
        if is_item(source) or isinstance(source, Mapping):
            return [held_entry(source, sample_rate, options)]
        rows = rows_with_sound(source) if is_frame(source) else []
        return [held_entry(row, sample_rate, options) for row in rows] or lister.entries(source)

    def results() -> Generator[BatchResult, None, None]:
        executors = Executors(loaded, options, _log.warning)
        if executor is not None:
            executors.use(executor)
        lists: Iterable[list[Entry]] = map(entries_of, [paths] if alone else paths)
        if turns is not None and (options.by or isinstance(paths, Sequence)):
            lists = [list(chain.from_iterable(lists))]
        with closing(conduct(map(lister.with_turns, lists), executors, ordered=True)) as done:
            yield from _in_order(done)

    return results()


def _in_order(done: Iterable[tuple[int, Entry, list[Part]]]) -> Iterator[BatchResult]:
    """A recording's rows finish together, however far apart a table lists them."""
    early: dict[int, list[BatchResult]] = {}
    due = 0
    for number, entry, parts in done:
        early[number] = [_result(entry, part) for part in parts]
        while due in early:
            yield from early.pop(due)
            due += 1


def _result(entry: Entry, part: Part) -> BatchResult:
    return BatchResult(
        entry.path,
        part.status,
        part.cause,
        part.score,
        **part.within(entry.segment),
        columns={name: value_of(cell) for name, cell in entry.columns},
        status_reason=part.reason,
        embedding=part.embedding,
        figures=dict(part.figures or {}),
        turn_seconds=part.turn_seconds,
    )
