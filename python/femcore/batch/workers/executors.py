"""Chooses the executor for each task, and the next one to try when that fails.

A caller's executor falls back on femcore's own pool, because a worker that died elsewhere, or that
lacks a file, says little about the recording. The pool falls back on a single worker that takes one
task at a time. If that worker is lost too, the recording is to blame.
"""

import os
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ThreadPoolExecutor
from enum import Enum, auto
from functools import cache, partial

import loky

from femcore import __version__
from femcore.batch.inputs.entries import Held
from femcore.batch.options import Options
from femcore.batch.workers.pool import WorkerPool
from femcore.batch.workers.scoring import answer_chunk
from femcore.batch.workers.tasks import Answer, Part, Task
from femcore.errors import FemcoreError, one_line
from femcore.models.model import Model

# A chunk is long enough to make sending it cheap, and short enough that rows appear at once.
_LOCAL_CHUNK_SECONDS = 0.2
_REMOTE_CHUNK_SECONDS = 2.0


class Route(Enum):
    CALLERS_EXECUTOR = auto()
    THREADS = auto()
    POOL = auto()
    SINGLE_WORKER = auto()


class Executors:
    """Threads and processes start when they are first needed. `tell` hears of each fallback."""

    def __init__(self, model: Model, options: Options, tell: Callable[[str], None]) -> None:
        self.model, self.options = model, options
        self._tell_once = cache(tell)
        self._callers: Executor | None = None
        cores: int = options.jobs or loky.cpu_count()
        self.count_workers: Callable[[], int] = lambda: cores
        self.pool = WorkerPool(cores, options.timeout)
        self._single_worker = WorkerPool(1, options.timeout)
        self._threads = ThreadPoolExecutor(cores)

    def use(self, executor: Executor, count_workers: Callable[[], int] | None = None) -> None:
        """Sends the work to a caller's executor, which is left running."""
        # The interface has no size, but the standard pools and their imitators all keep this one.
        size = getattr(executor, "_max_workers", self.pool.size)
        if self.options.jobs is None:
            self.count_workers = count_workers or (lambda: size)
        self._callers, self.pool.size = executor, loky.cpu_count()

    def first_route(self, task: Task) -> Route:
        if self._callers:
            return Route.CALLERS_EXECUTOR
        # An array needs no decoder that could hang or crash. Praat holds the GIL.
        is_array = isinstance(task.inside, Held) and task.inside.sample_rate
        return Route.THREADS if is_array and not self.options.measures else Route.POOL

    def submit(self, route: Route, chunk: list[Task]) -> Future[list[Answer]]:
        """The future gives the answers to the first one or more tasks of the chunk."""
        seconds = _REMOTE_CHUNK_SECONDS if route is Route.CALLERS_EXECUTOR else _LOCAL_CHUNK_SECONDS
        # Dask would search plain arguments for tasks of its own.
        work = partial(answer_chunk, __version__, self.model, self.options, chunk, seconds)
        if route in (Route.POOL, Route.SINGLE_WORKER):
            return (self.pool if route is Route.POOL else self._single_worker).submit(work)
        return (self._callers or self._threads).submit(work)

    def collect(
        self, route: Route, chunk: list[Task], future: Future[list[Answer]]
    ) -> tuple[list[Answer], Route]:
        """The answers that stand, and the route for the rest of the chunk."""
        try:
            answers = future.result()
        except FemcoreError:
            raise
        except CancelledError:
            raise FemcoreError("the work was cancelled, or its scheduler was lost") from None
        except Exception as error:
            if isinstance(error, BrokenExecutor) and route is Route.POOL:
                return [], Route.SINGLE_WORKER
            if isinstance(error, BrokenExecutor) and route is Route.SINGLE_WORKER:
                return [[[self._loss()]] * len(chunk[0].segments)], route
            if type(error).__name__ == "KilledWorker":  # Dask has given up on the chunk.
                self._tell_once("workers died; what they held is scored on this machine")
                return [], Route.POOL
            cause = one_line(f"{type(error).__name__}: {error}")
            raise FemcoreError(f"the workers failed ({cause})") from error
        for number, answer in enumerate(answers if route is Route.CALLERS_EXECUTOR else ()):
            if doubt := _doubt(answer):
                self._tell_once(doubt)
                return answers[:number], Route.POOL
        return answers, route

    def close(self, *, kill: bool) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self.pool.close(kill=kill)
        self._single_worker.close(kill=kill)

    def _loss(self) -> Part:
        if ending := self._single_worker.how_it_ended():
            cause = f"the process that was reading it crashed ({ending})"
            return Part("unreadable", cause, "worker_lost", accident=True)
        cause = f"decoding made no progress for {self.options.timeout:g} s"
        return Part("timeout", cause, "worker_lost", accident=True)


def _doubt(answer: Answer) -> str:
    """Why this machine might do better than the worker that gave the answer, if it might."""
    parts = [part for parts in answer for part in parts]
    if any(part.accident for part in parts):
        return "a worker failed unexpectedly; what it held is scored on this machine"
    if any(os.path.isfile(f) and os.access(f, os.R_OK) for part in parts for f in part.unopened):
        return (
            "a worker cannot open recordings that this machine can, so they are scored here; "
            "give every worker the same paths"
        )
    return ""
