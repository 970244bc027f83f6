"""The main loop of one of our own worker processes. `process` holds the other end.

The parent sends a model, and then chunks of tasks. The worker sends the model's hash or a
ModelError, and then for each chunk any number of `Interim`s and a list of the other answers.
"""

import gc
import os
import pickle
import signal
import sys
import threading
import time
from queue import SimpleQueue
from typing import IO, Any

# Long enough that the parent is all but idle, and short enough that rows appear at once.
_CHUNK_SECONDS = 0.2
_BEAT_SECONDS = 0.25
_PR_SET_PDEATHSIG = 1
_M_MXFAST, _M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = 1, -1, -3


def serve(source: int = 0, sink: int = 1) -> None:
    requests, replies = _take_pipes(source, sink)
    if sys.platform == "linux":
        _tune_linux()
    # Imports make many objects and no garbage.
    gc.disable()
    from femcore.batch.workers.scoring import answer_chunk
    from femcore.batch.workers.tasks import Answer, Interim
    from femcore.errors import ModelError
    from femcore.models.model import load_model

    gc.freeze()
    gc.enable()
    ready: list[Answer] = []
    last_sent = 0.0

    def send(message: object) -> None:
        nonlocal last_sent
        try:
            replies.write(pickle.dumps(message))
            replies.flush()
        except OSError:
            os._exit(0)
        ready.clear()
        last_sent = time.monotonic()

    def beat(patience: float = 0) -> None:
        if patience or time.monotonic() - last_sent > _BEAT_SECONDS:
            send(Interim(ready, patience))

    inbox: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    try:
        model = load_model(inbox.get())
    except ModelError as error:
        send(error)
        os._exit(0)
    send(model.hash)
    while True:
        for answer in answer_chunk(model, inbox.get(), _CHUNK_SECONDS, beat):
            ready.append(answer)
        send(ready)


def _take_pipes(source: int, sink: int) -> tuple[IO[bytes], IO[bytes]]:
    """Moves them off the standard streams, where a library's stray print would corrupt them."""
    pipes = os.fdopen(os.dup(source), "rb"), os.fdopen(os.dup(sink), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    return pipes


def _tune_linux() -> None:
    import ctypes

    libc = ctypes.CDLL(None)
    # Unlike `_listen`, this reaches a decoder that hangs while it holds the GIL.
    libc.prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL), 0, 0, 0)
    # Otherwise glibc hands each recording's buffers back to the system, and faults them in again.
    if hasattr(libc, "mallopt"):
        libc.mallopt(_M_MMAP_THRESHOLD, 2**25)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**26)
        libc.mallopt(_M_MXFAST, 0)  # each of a decoder's frames would have to sweep the fast bins


def _listen(requests: IO[bytes], inbox: SimpleQueue[Any]) -> None:
    try:
        while True:
            inbox.put(pickle.load(requests))
    finally:  # the pipe closes when the parent dies
        os._exit(0)
