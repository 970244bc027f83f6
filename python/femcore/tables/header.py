"""Finds the header row among titles and notes, however its names are spelled."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from femcore.errors import TableError

Cells = Sequence[str]
NumberedRow = tuple[int, Cells]
# A column is asked for by its name, or by several names in order of preference.
Name = str | tuple[str, ...]

HEADER_SEARCH_ROWS = 100

_SECONDS_SUFFIX = re.compile(r"[(\[](?:s|secs?|seconds)[)\]]$")
_GAPS = re.compile(r"[\s_\ufeff\u200b]+")


def column_key(header: str) -> str:
    """The form in which names are compared: `Start (s)` and ` START` are both `start`."""
    text = unicodedata.normalize("NFKC", header).casefold().strip()
    return _GAPS.sub(" ", _SECONDS_SUFFIX.sub("", text)).strip()


def quoted(text: str) -> str:
    """Quote a user's text for a message, shortened and with control characters escaped."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def find_header(table_name: str, headers: Cells, name: str) -> int | None:
    """The position of the column with this name, if there is one. Two are refused."""
    found = [at for at, header in enumerate(headers) if column_key(header) == column_key(name)]
    if len(found) > 1:
        raise TableError(f"two columns are headed {quoted(name)}; rename one", source=table_name)
    return found[0] if found else None


def spellings(name: Name) -> tuple[str, ...]:
    return (name,) if isinstance(name, str) else name


class Wanted(NamedTuple):
    """The columns that a caller asks for."""

    required: Sequence[Name]
    optional: Sequence[Name]
    is_header: Callable[[Cells], bool] = any
    others: bool = True

    def keeps(self, header: str) -> bool:
        names = (one for name in (*self.required, *self.optional) for one in spellings(name))
        return self.others or column_key(header) in map(column_key, names)

    def missing_from(self, cells: Cells) -> list[str]:
        keys = set(map(column_key, set(cells)))
        required = map(spellings, self.required)
        return [names[0] for names in required if keys.isdisjoint(map(column_key, names))]

    def find_headers(
        self, table_name: str, top_rows: dict[str, list[NumberedRow]]
    ) -> dict[str, NumberedRow]:
        """Find the first row that names every required column, for each sheet or delimiter.

        A sheet or delimiter with no such row is left out. If none has one, the table is refused.
        """
        headers: dict[str, NumberedRow] = {}
        for key, rows in top_rows.items():
            for number, cells in rows:
                if key not in headers and self.is_header(cells) and not self.missing_from(cells):
                    headers[key] = number, cells
        if not headers:
            seen = (cells for rows in top_rows.values() for _, cells in rows)
            raise self.no_header_error(table_name, seen)
        return headers

    def no_header_error(self, table_name: str, rows: Iterable[Cells]) -> TableError:
        """Say what the likeliest header among `rows` lacks."""
        filled = [[cell for cell in cells if cell.strip()] for cells in rows]
        if not any(filled):
            return TableError("the table is empty", source=table_name)
        best = max(filled, key=lambda cells: (-len(self.missing_from(cells)), len(cells)))
        missing = " or ".join(map(quoted, self.missing_from(best)))
        found = ", ".join(map(quoted, best[:10])) + (", ..." if len(best) > 10 else "")
        lack = f"no column is headed {missing}" if missing else "no row has the expected headers"
        return TableError(f"{lack}; found {found}", source=table_name, reason="no_header")


class Grid(NamedTuple):
    """A header and the rows below it, as text. The reader of each format returns one."""

    header: Cells
    rows: Iterable[NumberedRow]
    delimiter: str | None = None
