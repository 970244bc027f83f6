"""Tells which rows of a table name the same recording."""

import os
from dataclasses import dataclass
from pathlib import Path

from femcore.tables.table import Table


@dataclass(frozen=True)
class Takes:
    paths: list[Path]
    """Each distinct recording, in table order."""
    of_row: list[int]
    """For each row, its index in `paths`."""


def find_takes(table: Table) -> Takes:
    """Group the rows by the file in `path`, however each row spells it."""
    if not len(table):
        raise table.error("no rows below the header")
    paths: list[Path] = []
    of_row = []
    by_text: dict[str, int] = {}
    by_file: dict[str, int] = {}
    for row in table:
        text = row.text("path")
        if text not in by_text:
            path = row.path()
            if "\0" in text:
                raise row.error("path", "is not a path")
            by_text[text] = by_file.setdefault(os.path.normcase(os.path.realpath(path)), len(paths))
            if by_text[text] == len(paths):
                paths.append(path)
        of_row.append(by_text[text])
    return Takes(paths, of_row)
