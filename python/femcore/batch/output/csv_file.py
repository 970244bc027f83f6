"""Rows in a CSV file, which its user may have sorted, annotated and saved again."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import zip_longest
from types import SimpleNamespace

from femcore._util.spreadsheet_text import as_text_cell, from_text_cell
from femcore.batch.columns import LEADING, OPTIONS, STAMP_PREFIX, STAMPS
from femcore.batch.output.locked_file import LockedFile, OutputError
from femcore.batch.output.rows import Row, read_header, refusal
from femcore.batch.output.stamps import STAMP_TEXT

_ROW_END = re.compile(rf"{STAMP_TEXT.pattern}.*\n".encode())
_LONGEST_RECORD = 2**26
_SAVE_AGAIN = 'save it as "CSV UTF-8" with commas, or name another output'


class CsvFile(LockedFile):
    """Stored cells are passed on as they stand, so that a user's formula stays one."""

    def __init__(self, name: str, types: Mapping[str, type]) -> None:
        super().__init__(name)
        self.columns: list[str] = []
        """They are known once `read` has begun. A new file has none."""
        self.needs_rewrite = False
        """Whether it does not end with a whole line. This is known once `read` has ended."""
        # `writerow` returns what `write` does, which is here the line itself.
        self._line = csv.writer(SimpleNamespace(write=str)).writerow
        self._mark = b""

    def read(self) -> Iterator[Row]:
        """Yields every whole row, and changes nothing."""
        for number, (cells, raw) in enumerate(self._records(), 1):
            if number == 1:
                if not (self.needs_rewrite and _is_torn_header(raw)):
                    self._read_header(cells or [], raw)
            elif cells and _has_stamp(row := self._row(cells)):
                self.columns = list(row)
                yield row
            elif (cells is None or any(cells)) and not (self.needs_rewrite and self._is_torn(raw)):
                raise self._row_error(number, cells, raw)

    def append(self, rows: list[Row]) -> None:
        """Once this returns, the rows outlive the process, however it ends."""
        self.write(b"".join([self._encode(_guarded(map(row.get, self.columns))) for row in rows]))

    def rewrite(self, columns: list[str], rows: Iterable[Row]) -> None:
        """Replaces the file atomically. The rows may come from `read`."""
        with self.replacement() as writer:
            header = [as_text_cell(name.partition("\0")[0]) for name in columns]
            writer.write(self._mark + self._encode(header))
            writer.writelines(self._encode(map(row.get, columns)) for row in rows)
        self.columns, self.needs_rewrite = columns, False

    def _encode(self, cells: Iterable[object]) -> bytes:
        return str(self._line(cells)).encode("utf-8", "backslashreplace")

    def _records(self) -> Iterator[tuple[list[str] | None, bytes]]:
        """The cells and the bytes of each. One that is malformed has no cells, and is the last."""
        raw = bytearray()

        def lines() -> Iterator[str]:
            encoding = "utf-8-sig"
            # Lines are bounded, because a foreign file may have no line ends at all.
            while line := reader.readline(_LONGEST_RECORD):
                raw.extend(line)
                yield line.decode(encoding)
                encoding = "utf-8"

        limit = csv.field_size_limit(_LONGEST_RECORD)  # A message can quote a cell at the limit.
        with self.reader() as reader:
            try:
                for cells in csv.reader(lines(), strict=True):
                    self.needs_rewrite = not raw.endswith(b"\n") and not reader.peek(1)
                    yield cells, bytes(raw)
                    raw.clear()
            except (csv.Error, UnicodeDecodeError):
                self.needs_rewrite = not reader.peek(1)
                yield None, bytes(raw)
            finally:
                csv.field_size_limit(limit)

    def _read_header(self, cells: list[str], raw: bytes) -> None:
        self._mark = codecs.BOM_UTF8 if raw.startswith(codecs.BOM_UTF8) else b""
        if holds_our_csv(raw) and not any(cell.startswith(STAMP_PREFIX) for cell in cells):
            cause = "it was saved again with another separator, encoding or line end"
            raise OutputError(f"{cause}; {_SAVE_AGAIN}", source=self.name)
        self.columns = read_header(self.name, _told_apart(map(from_text_cell, cells)))

    def _row(self, cells: list[str]) -> Row:
        """Cells beyond the header get columns without a name."""
        unnamed = [""] * (len(cells) - len(self.columns))
        columns = _told_apart(self.columns + unnamed) if unnamed else self.columns
        return dict(zip_longest(columns, cells, fillvalue=""))

    def _is_torn(self, raw: bytes) -> bool:
        """Whether the last record could be the start of a row of ours."""
        cells = next(csv.reader(io.StringIO(raw.decode(errors="replace"), newline="")))
        whole = _ROW_END.search(raw) or _has_stamp(self._row(cells))
        return len(cells) <= len(self.columns) and not whole

    def _row_error(self, number: int, cells: list[str] | None, raw: bytes) -> OutputError:
        if raw.decode(errors="ignore").encode() != raw:
            cause = f"it was saved again in another encoding (row {number}); {_SAVE_AGAIN}"
        elif cells is None:
            cause = f"row {number} has a misplaced quotation mark; correct it"
        elif any(map(STAMP_TEXT.fullmatch, cells)):
            cause = f"row {number} does not line up with the header; correct it"
        else:
            return refusal(self.name, f"row {number} was not written by femcore batch")
        return OutputError(cause, source=self.name)


def holds_our_csv(head: bytes) -> bool:
    """Whether a file that starts so has our header, in any separator and encoding."""
    header = head.replace(b"\0", b"").partition(b"\n")[0]
    return OPTIONS.encode() in header and STAMP_PREFIX.encode() in header


def _has_stamp(row: Row) -> bool:
    return any(STAMP_TEXT.fullmatch(row.get(name, "")) for name in STAMPS)


def _told_apart(headers: Iterable[str]) -> list[str]:
    """A header that repeats gets a NUL and its position."""
    names: list[str] = []
    for name in headers:
        names.append(f"{name}\0{len(names)}" if name in names else name)
    return names


def _is_torn_header(raw: bytes) -> bool:
    """Earlier releases did not write the header atomically."""
    ours = ",".join(LEADING).encode().partition(b"model_hash")[0]
    whole = re.search(rf"{STAMP_PREFIX}\d".encode(), raw)
    return not whole and b"\r" not in raw and raw[: len(ours)] == ours[: len(raw)]


def _guarded(cells: Iterable[object]) -> list[object]:
    return [as_text_cell(cell) if type(cell) is str and cell else cell for cell in cells]
