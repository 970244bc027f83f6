"""From inputs to results: the one path behind `femcore batch` and `score_many`."""

import math
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain, count

from femcore.batch.inputs.entries import Entry
from femcore.batch.pooling import Pooling
from femcore.batch.workers.dispatch import Dispatcher
from femcore.batch.workers.executors import Executors
from femcore.batch.workers.tasks import Part, Task
from femcore.errors import TableError

_Numbered = tuple[int, Entry]
_Results = Generator[tuple[int, Entry, list[Part]], None, None]


def conduct(lists: Iterable[list[Entry]], executors: Executors, *, ordered: bool) -> _Results:
    """Yields each input's number, the entry that describes it, and its parts.

    An input is an entry or, with `by`, a pool, and they are numbered in order of first mention.
    The lists are drawn as they are needed. Within a list, a recording is decoded once.
    """
    if not executors.options.by:
        numbers = count()
        numbered = ([(next(numbers), entry) for entry in entries] for entries in lists)
        yield from _score_entries(numbered, executors, ordered)
        return
    pooling = Pooling(executors.model, executors.options)
    # Evidence is added in order, so that the sums do not depend on the number of workers.
    members = pooling.members(chain.from_iterable(lists))
    with closing(_score_entries(members, executors, ordered=True)) as results:
        yield from pooling.results(results)


def _score_entries(
    lists: Iterable[list[_Numbered]], executors: Executors, ordered: bool
) -> _Results:
    pooled = bool(executors.options.by)
    tasks = (_task(members, pooled) for entries in lists for members in _by_recording(entries))
    with closing(Dispatcher(tasks, executors, ordered=ordered).answers()) as answers:
        for members, answer in answers:
            segments = iter(answer)
            for number, entry in members:
                if entry.problem:
                    parts = [Part("unreadable", entry.problem, "bad_input")]
                else:
                    parts = next(segments)
                if any(part.cause for part in parts):
                    parts = [part._replace(cause=entry.message(part.cause)) for part in parts]
                yield number, entry, parts


def _by_recording(entries: list[_Numbered]) -> Iterator[list[_Numbered]]:
    """An archive's members come in their stored order, since some can only be read forwards."""
    files: dict[str, dict[object, list[_Numbered]]] = {}
    for number, entry in entries:
        files.setdefault(entry.file, {}).setdefault(entry.inside, []).append((number, entry))
    for recordings in files.values():
        for inside in sorted(recordings, key=lambda member: getattr(member, "position", math.inf)):
            yield recordings[inside]


def _task(members: list[_Numbered], pooled: bool) -> tuple[list[_Numbered], Task]:
    """The task for the entries of one recording, labelled with those entries."""
    _, first = next((member for member in members if not member[1].problem), members[0])
    turns = None
    if first.turns:
        from femcore.batch.inputs.turns import turns_of

        try:
            turns = turns_of(first)
        except TableError as error:
            members = [(n, e._replace(problem=e.problem or str(error))) for n, e in members]
    valid = [(number, entry.segment) for number, entry in members if not entry.problem]
    pools = [number for number, _ in valid] if pooled else None
    segments = [segment for _, segment in valid]
    return members, Task(first.file, first.inside, segments, turns, pools)
