"""`femcore serve`."""

import contextlib
import errno
from typing import Annotated

import typer

from femcore.cli.shared import ModelOption, complain


def serve(
    port: Annotated[
        int, typer.Option(metavar="N", min=0, max=65535, help="0 picks a free port.")
    ] = 8750,
    model: ModelOption = "default",
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Open a practice page that records and scores takes, on this computer only."""
    import threading
    import webbrowser

    try:
        from femcore.serve import create_app, listen, run
    except ModuleNotFoundError as error:
        complain(f"serve needs {error.name}: install femcore with its extra, as femcore[serve]")
        raise typer.Exit(1) from None

    app = create_app(model)
    try:
        listener = listen(port)
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else "cannot be opened"
        complain(f"port {port} {cause}: choose another with --port")
        raise typer.Exit(1) from None
    with listener, contextlib.suppress(KeyboardInterrupt):
        address = "http://{}:{}/".format(*listener.getsockname())
        print(f"The practice page is at {address} (Ctrl-C stops it)", flush=True)
        if browser:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        run(app, listener)
