"""The entries of a table or a corpus: a segment for each row, and columns to carry."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from unicodedata import normalize

from femcore._util.segment import Segment
from femcore._util.spreadsheet_text import from_text_cell
from femcore.audio.archives.members import Listed
from femcore.audio.folders import ARCHIVE_SUFFIXES
from femcore.batch.columns import STAMP_PREFIX, carried_names, own_columns
from femcore.batch.inputs.entries import GROUP_SEPARATOR, Entry
from femcore.batch.options import Options
from femcore.errors import TableError
from femcore.tables import Table, row_segments
from femcore.tables.header import Wanted, find_header

_INTO_ARCHIVE = re.compile(rf"(?i)(?:{'|'.join(map(re.escape, ARCHIVE_SUFFIXES))})[/\\]")


def table_entries(table: Table, origin: str, options: Options) -> Iterator[Entry]:
    """A row that makes no sense is still an entry, with its `problem`."""
    if any(header.startswith(STAMP_PREFIX) for header in table.headers):  # It is our output.
        table = replace(table, cells=[tuple(map(from_text_cell, row)) for row in table.cells])
    names = carried_names(table.other_headers, own_columns(options))
    pooled = [_position(table, column) for column in options.pooled_columns()]
    members = cache(_members)
    for row, segment in zip(table, row_segments(table), strict=True):
        columns = tuple(zip(names, row.other_cells, strict=True))
        entry = Entry(row.text("path"), "", columns=columns, table=origin)
        if isinstance(segment, Segment):
            entry = entry._replace(file=segment.path, segment=segment)
        else:
            entry = entry._replace(problem=str(segment))
            with suppress(TableError):  # This ties the row to its recording.
                entry = entry._replace(file=str(row.path()))
        if (blank := next((at for at in pooled if not row.text(at)), None)) is not None:
            problem = str(row.error(blank, "is blank, so the row is pooled with no other"))
            entry = entry._replace(problem=entry.problem or problem)
        elif pooled:
            group = [row.name(at) for at in pooled]
            if table.position("voice") in pooled:  # The name holds only in its recording.
                group.append(entry.file)
            entry = entry._replace(group=GROUP_SEPARATOR.join(group))
        into = _INTO_ARCHIVE.search(entry.file)
        if into and not entry.problem and os.path.isfile(archive := entry.file[: into.end() - 1]):
            name, found = entry.file[into.end() :].replace(os.sep, "/"), members(archive)
            listed = found.get(name) or found.get(normalize("NFC", name))
            if listed:
                entry = entry._replace(file=archive, inside=listed.member, problem=listed.problem)
            else:
                entry = entry._replace(problem="the archive holds no such recording")
        yield entry


def _members(archive: str) -> dict[str, Listed]:
    from femcore.audio.archives.reading import list_archive

    recordings, _ = list_archive(archive, Counter(), lambda note: None)
    stored = {listed.member.name: listed for listed in recordings}
    # macOS stores an accent apart from its letter, and tables mostly do not.
    return {normalize("NFC", name): entry for name, entry in stored.items()} | stored


def _position(table: Table, column: str) -> int:
    if (position := find_header(table.name, table.headers, column)) is None:
        raise Wanted([column], []).no_header_error(table.name, [table.headers])
    return position
