"""Reads users' files, and turns their bytes into text."""

import math
import os
from contextlib import suppress
from io import BufferedIOBase, BytesIO
from pathlib import Path

from femcore._util.file_errors import system_cause
from femcore.errors import TableError
from femcore.tables import limits


def read_text(path: str | os.PathLike[str]) -> str:
    return decode(read_bytes(path), path)


def numbered_lines(text: str, source: object) -> list[tuple[int, str]]:
    """The lines that are not blank, each with its number."""
    # `splitlines` would also break a line at some of the signs that transcripts hold.
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    limits.check_limit(source, text.count("\n"), limits.MAX_ROWS, "rows")
    return [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]


def decode(content: bytes, source: object) -> str:
    """Decode UTF-8, UTF-16 or Windows-1252, and drop any byte-order mark."""
    from charset_normalizer import from_bytes

    # Names and phonetic symbols look like noise to the library, so it may not judge by looks.
    readings = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf)
    reading = min(readings, key=lambda match: match.encoding == "cp1252", default=None)
    if reading is None or "\0" in (text := str(reading)):
        raise TableError(
            "not text in UTF-8, UTF-16 or Windows-1252; "
            'from a spreadsheet, save it as "CSV UTF-8" or as an Excel workbook (.xlsx)',
            source=source,
        )
    return text


def peek(path: Path, count: int = 2**16) -> bytes:
    """The first bytes of a file. They are empty if it is not a readable file."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(count)
    return b""


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    """The content of a file, or of a pipe that something writes to."""
    file = Path(path)
    try:
        limits.check_limit(path, file.stat().st_size, limits.MAX_FILE_BYTES, "bytes")
        if file.is_file():
            return file.read_bytes()
        kind = "a folder" if file.is_dir() else "a device"
        if file.is_fifo():
            # A plain open would wait for ever for a writer.
            with os.fdopen(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
                os.set_blocking(pipe.fileno(), True)
                if content := read_to_limit(pipe, path):
                    return content
            kind = "a named pipe that nothing writes to"
    except OSError as error:
        raise TableError(f"cannot read the file: {system_cause(error)}", source=path) from error
    raise TableError(f"{kind}, not a file", source=path)


def read_to_limit(stream: BufferedIOBase, source: object) -> bytes:
    """Read a stream of unknown length, and refuse it once it passes the limit for a file."""
    content = BytesIO()
    while content.write(stream.read(2**20)):
        limits.check_limit(source, content.tell(), limits.MAX_FILE_BYTES, "bytes")
    return content.getvalue()
