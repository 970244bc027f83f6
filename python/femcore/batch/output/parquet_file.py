"""Rows in a Parquet file.

Parquet cannot be appended to, so new rows go to a journal beside it, a line of JSON each, and are
moved over from time to time. The journal's first line names it. The Parquet file records the name
of the last journal that it took in, so a kill between the two steps doubles no row.
"""

import base64
import json
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from femcore.batch.columns import EMBEDDING, upgraded_header
from femcore.batch.output.locked_file import LockedFile
from femcore.batch.output.rows import FOREIGN, Row, read_header, refusal

_TYPES = {str: pa.string(), float: pa.float64(), int: pa.int64(), list: pa.list_(pa.float32())}
_LAST_JOURNAL = b"femcore_journal"
_LEAST_SECONDS_BETWEEN_MOVES = 10
_SECONDS_AFTER_REFUSED_MOVE = 300
_MOST_SHARE_OF_TIME = 0.02
_ROWS_IN_GROUP = 16_384
_ROWS_IN_GROUP_WITH_EMBEDDINGS = 512


class ParquetFile(LockedFile):
    """It is used as a `CsvFile` is. `types` are those of the columns that this run writes."""

    def __init__(self, name: str, types: Mapping[str, type]) -> None:
        super().__init__(name)
        self.columns: list[str] = []
        self._types = {column: _TYPES[kind] for column, kind in types.items()}
        self._stored_types: dict[str, Any] = {}
        self._has_vectors = types.get(EMBEDDING) is list
        self._journal_path = f"{os.path.realpath(name)}.journal"
        self._journal: LockedFile | None = None
        self._journal_name = b""
        self._next_move = time.monotonic() + _LEAST_SECONDS_BETWEEN_MOVES

    @property
    def needs_rewrite(self) -> bool:
        return os.path.exists(self._journal_path)

    def read(self) -> Iterator[Row]:
        if not self.size:  # It was deleted, so its journal is not wanted either.
            return
        with self.reader() as reader:
            try:
                stored = pq.ParquetFile(reader, pre_buffer=False)
                self.columns = read_header(self.name, stored.schema_arrow.names)
                self._stored_types = dict(zip(self.columns, stored.schema_arrow.types, strict=True))
                schema = self._schema(self.columns)
                for batch in stored.iter_batches(_group_size(self.columns), use_threads=False):
                    yield from self._batch_rows(batch.rename_columns(self.columns).cast(schema))
            except (pa.ArrowException, OSError) as error:
                if getattr(error, "errno", None):
                    raise
                raise refusal(self.name, FOREIGN) from error
        yield from self._journal_rows((stored.schema_arrow.metadata or {}).get(_LAST_JOURNAL))

    def append(self, rows: list[Row]) -> None:
        if self._journal is None:
            self._journal = LockedFile(self._journal_path)
            self._journal_name = b"%s %s\n" % (_LAST_JOURNAL, os.urandom(8).hex().encode())
            self._journal.write(self._journal_name)
        lines = ({name: _plain(row.get(name)) for name in self._types} for row in rows)
        self._journal.write("".join(f"{json.dumps(line)}\n" for line in lines).encode())
        if time.monotonic() > self._next_move:
            try:
                self.rewrite(self.columns, self.read())
            except PermissionError:
                if self._journal is None:
                    raise
                # Windows refuses while the user is reading the output. The rows can wait.
                self._next_move = time.monotonic() + _SECONDS_AFTER_REFUSED_MOVE

    def rewrite(self, columns: list[str], rows: Iterable[Row]) -> None:
        began, rows = time.monotonic(), iter(rows)
        schema = self._schema(columns).with_metadata({_LAST_JOURNAL: self._journal_name})
        with self.replacement() as sink, pq.ParquetWriter(sink, schema) as writer:
            while group := list(islice(rows, _group_size(columns))):
                writer.write_table(pa.Table.from_pylist(group, schema))
        self.columns = columns
        self._close_journal()
        if os.path.exists(self._journal_path):
            LockedFile(self._journal_path).close()  # This removes the lock of a killed run.
            os.unlink(self._journal_path)
        pause = (time.monotonic() - began) / _MOST_SHARE_OF_TIME
        self._next_move = time.monotonic() + max(pause, _LEAST_SECONDS_BETWEEN_MOVES)

    def close(self) -> None:
        self._close_journal()
        super().close()

    def _batch_rows(self, batch: Any) -> list[Row]:
        if not self._has_vectors or EMBEDDING not in self.columns:
            return list(batch.to_pylist())
        # As arrays, embeddings are read far sooner than as lists of floats.
        vectors = batch[EMBEDDING].to_numpy(zero_copy_only=False)
        rows = batch.drop_columns(EMBEDDING).to_pylist()
        return [row | {EMBEDDING: vector} for row, vector in zip(rows, vectors, strict=True)]

    def _close_journal(self) -> None:
        if self._journal is not None:
            self._journal.close()
            self._journal = None

    def _journal_rows(self, taken_in: bytes | None) -> Iterator[Row]:
        # Whatever follows a line that was cut short is scored again.
        with suppress(FileNotFoundError, ValueError), open(self._journal_path, "rb") as journal:
            self._journal_name = journal.readline()
            for row in map(json.loads, journal if self._journal_name != taken_in else ()):
                if self._has_vectors and row.get(EMBEDDING):
                    row[EMBEDDING] = np.frombuffer(base64.b64decode(row[EMBEDDING]), "<f4")
                yield dict(zip(upgraded_header(list(row)), row.values(), strict=True))

    def _schema(self, columns: list[str]) -> Any:
        """A column that the user added keeps its type."""
        types = self._stored_types | self._types
        return pa.schema([(name, types.get(name, pa.string())) for name in columns])


def _group_size(columns: list[str]) -> int:
    return _ROWS_IN_GROUP_WITH_EMBEDDINGS if EMBEDDING in columns else _ROWS_IN_GROUP


def _plain(cell: object) -> object:
    if isinstance(cell, np.ndarray):
        return base64.b64encode(cell.astype("<f4").tobytes()).decode()
    if isinstance(cell, str):
        return cell.encode("utf-8", "backslashreplace").decode() or None
    return cell
