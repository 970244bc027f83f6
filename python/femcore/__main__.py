"""Starts the `femcore` command. It imports next to nothing until Ctrl-C is handled."""

import gc
import os
import signal
import sys


def _interrupt(*_: object) -> None:
    # A library that is interrupted while it loads may raise some other error, or swallow ours.
    sys.excepthook = lambda *_: sys.exit(130)
    sys.unraisablehook = lambda _: os._exit(130)
    raise KeyboardInterrupt


def main() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
    gc.disable()  # imports make many objects and no garbage
    from femcore import cli

    gc.freeze()
    gc.enable()
    cli.main()


if __name__ == "__main__":
    main()
