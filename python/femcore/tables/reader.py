"""Turns a file or a data frame into a `Table`."""

import os
from array import array
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, Union

from femcore._util.extras import require_extra
from femcore.errors import TableError, one_line
from femcore.tables import limits
from femcore.tables.delimited import read_delimited
from femcore.tables.header import Cells, Grid, Name, Wanted, column_key, find_header, spellings
from femcore.tables.numerals import parse_number
from femcore.tables.table import Table
from femcore.tables.text import decode, peek, read_bytes

if TYPE_CHECKING:
    from narwhals.typing import IntoFrame


class Upload(NamedTuple):
    """A table's file that is only in memory."""

    name: str
    content: bytes


TableSource: TypeAlias = Union[str, os.PathLike[str], Upload, "IntoFrame"]

_ZIP_SIGNATURE = b"PK\x03\x04"
_PARQUET_SIGNATURE = b"PAR1\x15"


def read_table(
    source: TableSource,
    *,
    required: Sequence[Name],
    optional: Sequence[Name] = (),
    header: Callable[[Cells], bool] = any,
    others: bool = True,
) -> Table:
    """Read a CSV, TSV, xlsx or Parquet file, or a data frame, with every cell as text.

    The header is the first row that names all the `required` columns, and whose cells `header`
    accepts. Those and the `optional` columns can be looked up by name; the rest are the table's
    `other_headers`. A tuple gives several names for one column: the first that the table has is
    read, and is looked up by the tuple's first name. A header with no rows gives an empty table.
    With `others=False`, the other columns may be left out, which saves memory.
    """
    wanted = Wanted(required, optional, header, others)
    # Narwhals, pyarrow and openpyxl are slow to import.
    if not isinstance(source, str | os.PathLike | Upload):
        from femcore.tables.frame import read_frame

        return tabulate("data frame", Path.cwd(), read_frame("data frame", source, wanted), wanted)
    source, content = source if isinstance(source, Upload) else (source, None)
    name = one_line(source)
    if content is None and peek(Path(source)).startswith(_PARQUET_SIGNATURE):
        require_extra("parquet", "reading Parquet", source=name)
        from femcore.tables.parquet import read_parquet

        grid = read_parquet(name, os.fspath(source), wanted)
        return tabulate(name, Path(source).absolute().parent, grid, wanted)
    content = read_bytes(source) if content is None else content
    if content.startswith(_ZIP_SIGNATURE):
        from femcore.tables.workbook import read_workbook

        grid = read_workbook(name, content, wanted)
    else:
        grid = read_delimited(name, decode(content, name).encode(), wanted)
    return tabulate(name, Path(source).absolute().parent, grid, wanted)


def tabulate(name: str, folder: Path, grid: Grid, wanted: Wanted) -> Table:
    """Make a table of the grid, without its blank rows, empty columns and repeated headers."""
    limits.check_limit(name, len(grid.header), limits.MAX_COLUMNS, "columns")
    numbers, rows = _data_rows(name, grid, wanted)

    # Spreadsheets save the empty columns around a table too.
    width = max(len(grid.header), max(map(len, rows), default=0))
    limits.check_limit(name, width * len(rows), limits.MAX_CELLS, "cells")
    headers = [*grid.header, *[""] * (width - len(grid.header))]
    kept = [
        position
        for position, header in enumerate(headers)
        if header.strip() or any(position < len(row) and row[position].strip() for row in rows)
    ]
    for index, row in enumerate(rows):
        if len(row) < width or len(kept) < width:
            rows[index] = tuple(row[position] if position < len(row) else "" for position in kept)
    headers = [headers[position] for position in kept]

    positions = _positions(name, headers, wanted)
    return Table(name, folder, tuple(headers), positions, numbers, rows, grid.delimiter)


def _positions(name: str, headers: Cells, wanted: Wanted) -> dict[str, int | None]:
    positions: dict[str, int | None] = {}
    for names in map(spellings, (*wanted.required, *wanted.optional)):
        found = (find_header(name, headers, spelling) for spelling in names)
        positions[names[0]] = next((at for at in found if at is not None), None)
    return positions


def _data_rows(
    name: str, grid: Grid, wanted: Wanted
) -> tuple[Sequence[int], list[tuple[str, ...]]]:
    """The rows that hold data, and their numbers."""
    keys = [column_key(header) for header in grid.header]
    width = len(keys)
    places = _positions(name, grid.header, Wanted(wanted.required, ())).values()
    required = [keys[place] for place in places if place is not None]
    first_key = required[0] if required else None
    numbers = array("q")
    kept = list(map(wanted.keeps, grid.header))
    rows = []
    for number, cells in grid.rows:
        joined = "".join(cells)
        if not joined.strip():
            continue
        if len(cells) > width and grid.delimiter:
            if "".join(cells[width:]).strip():
                raise TableError(
                    f"{len(cells)} cells under a header of {width}; "
                    f"put quotation marks around a cell that holds {grid.delimiter!r}",
                    source=f"{name}, row {number}",
                )
            cells = cells[:width]
        # Files that were joined repeat their header. The first two tests only save time.
        if first_key and first_key in joined.lower() and first_key in map(_plain, cells):
            row_keys = [column_key(cell) for cell in cells]
            if row_keys == keys:
                continue
            in_place = {key for key, above in zip(row_keys, keys, strict=False) if key == above}
            # One name alone is just a word, if it is in another column or beside a number.
            alone = in_place if all(parse_number(cell) is None for cell in cells) else set()
            if set(required) <= (set(row_keys) if len(required) > 1 else alone):
                raise TableError(
                    "a second header, unlike the first; keep one table",
                    source=f"{name}, row {number}",
                )
        numbers.append(number)
        if not wanted.others:
            cells = [cell if keep else "" for cell, keep in zip(cells, kept, strict=False)]
        rows.append(tuple(cells))
    return numbers, rows


def _plain(cell: str) -> str:
    return cell.strip("\ufeff ").lower()
