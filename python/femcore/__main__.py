"""Starts the `femcore` command. It imports next to nothing until Ctrl-C is handled."""

import atexit
import gc
import os
import signal
import sys


def _interrupt(*_: object) -> None:
    # A library that is interrupted while it loads may raise some other error, or swallow ours.
    sys.excepthook = lambda *_: sys.exit(130)
    sys.unraisablehook = lambda _: os._exit(130)
    raise KeyboardInterrupt


def _exit_at_once(codes: list[int]) -> None:
    """Freeing every module first would add 10 ms to each command."""
    if codes:
        for stream in filter(None, [sys.stdout, sys.stderr]):  # A closed one is None.
            stream.flush()
        os._exit(codes[0])


def main() -> None:
    codes: list[int] = []
    atexit.register(_exit_at_once, codes)  # The first to be registered runs last.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
    gc.disable()  # imports make many objects and no garbage
    from femcore import cli

    gc.freeze()
    gc.enable()
    try:
        cli.main()
    except SystemExit as ending:
        if isinstance(ending.code, int):
            codes.append(ending.code)
        raise


if __name__ == "__main__":
    main()
