"""The inputs of a batch: each recording, and each row of a table, is one entry."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from femcore.batch.folders import find_recordings

if TYPE_CHECKING:
    from femcore.tables import TableSource

Bounds = tuple[float | None, float | None, int | None]
"""Start and end in seconds, and the channel. None means all."""

# Formats that cannot be read are listed too, so that the table reader says how to save them.
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
_PATH_HEADER = re.compile(rb'(?im)(^|[\t,;|])(\xef\xbb\xbf)?[" ]*path[" ]*($|[\r\t,;|])')


class Entry(NamedTuple):
    path: str
    """As the user wrote it."""
    file: str
    """Absolute."""
    bounds: Bounds = (None, None, None)
    columns: tuple[tuple[str, str], ...] = ()
    """The table's other cells, each with the name of its column in the output."""
    table: str = ""
    """The absolute path of the table that lists it."""
    problem: str = ""
    """Why the row cannot be scored."""
    group: str = ""
    """Its cell in the column that rows are pooled by."""

    def message(self, cause: str) -> str:
        return f"{one_line(self.path)}: {cause}" if cause and self.path else cause


def one_line(name: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in name)


def expand(
    source: "TableSource", *, by: str | None, tell: Callable[[str], None]
) -> tuple[list[Entry], list[str]]:
    """The entries of a recording, a folder or a table, and the folders that cannot be listed.

    `tell` hears what a folder holds besides recordings.
    """
    if isinstance(source, str | os.PathLike):
        path = os.fsdecode(source)
        is_folder = os.path.isdir(path)
        if is_folder or not _is_table(path):
            if by is not None:
                raise ValueError(f"{one_line(path)}: pooling by {by!r} needs a table")
            paths, closed = [path], []
            if is_folder:
                found = find_recordings(path)
                paths, closed = found.recordings, found.closed
                if skipped := found.describe_skipped():
                    tell(one_line(f"{path}: skipped {skipped}"))
            here = "" if os.path.isabs(path) else os.getcwd()
            shown = [one.removeprefix(f".{os.sep}") for one in paths] if path == "." else paths
            return [Entry(one, os.path.join(here, one)) for one in shown], closed
    from femcore.batch.table import table_entries

    return list(table_entries(source, by)), []


def by_recording(entries: list[Entry]) -> Iterator[list[int]]:
    """The positions of each recording's entries, in order of first mention."""
    positions: dict[str, list[int]] = {}
    for position, entry in enumerate(entries):
        positions.setdefault(entry.file, []).append(position)
    return iter(positions.values())


def _is_table(path: str) -> bool:
    name = path.lower()
    if name.endswith(".txt") and os.path.isfile(path):  # a spreadsheet's export, or just notes
        with suppress(OSError), open(path, "rb") as file:
            return bool(_PATH_HEADER.search(file.read(2**16)))
    return name.endswith(_TABLE_SUFFIXES)
