"""Stores a library in a private folder, or in memory. See docs/reference/practice.md."""

import contextlib
import os
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from femcore._util.file_errors import replace_patiently
from femcore.history.folder import (
    OWN_NAME,
    connect,
    delete_library,
    holds_library,
    sync_folder,
    write_private,
)
from femcore.history.records import LibraryError, unused_name
from femcore.history.schema import columns_by_table

MOST_MEGABYTES_IN_MEMORY = 1000


@dataclass(eq=False)
class Removal:
    """Rows that have left the database, each with its table. Their audio waits as drafts."""

    rows: list[tuple[str, dict[str, Any]]] = field(default_factory=list)

    @property
    def take_ids(self) -> list[str]:
        return [row["id"] for table, row in self.rows if table == "takes"]


class Store:
    """The database and the audio. Threads may share it."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self._lock = threading.RLock()
        self._audio: dict[str, bytes] = {}
        self._unsettled: list[Removal] = []
        with self._explained():
            self._database = connect(folder)
        self._finish_interrupted_adds()

    def close(self) -> None:
        with self._lock:
            self.settle(*self._unsettled)
            self._database.close()

    def select(self, query: str, *values: object) -> list[sqlite3.Row]:
        with self.reading() as database:
            return database.execute(query, values).fetchall()

    @contextlib.contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """Several queries, between which no other thread writes."""
        with self._lock, self._explained():
            yield self._database

    @contextlib.contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, during which no other thread or process writes. It may be nested."""
        with self._lock, self._explained():
            if self._database.in_transaction:
                yield self._database
                return
            with self._database:
                self._database.execute("BEGIN IMMEDIATE")
                yield self._database

    def has_take(self, take_id: str) -> bool:
        return bool(self.select("SELECT 1 FROM takes WHERE id = ?", take_id))

    def audio_path(self, take_id: str) -> Path | None:
        return self.folder and self.folder / "audio" / f"{take_id}.flac"

    def has_audio(self, take_id: str) -> bool:
        path = self.audio_path(take_id)
        return os.access(path, os.R_OK) if path else take_id in self._audio

    def audio(self, take_id: str, most_bytes: int | None = None) -> bytes:
        try:
            with self._lock:
                if path := self.audio_path(take_id):
                    with path.open("rb") as file:
                        return file.read(most_bytes)
                return self._audio[take_id][:most_bytes]
        except (OSError, KeyError):
            raise LibraryError("the take's recording is not in the library") from None

    def add(self, row: dict[str, Any], audio: bytes) -> None:
        with self.adding_audio() as add_audio, self.writing() as database:
            if insert(database, "takes", row):
                add_audio(row["id"], audio)

    @contextlib.contextmanager
    def adding_audio(self) -> Iterator[Callable[[str, bytes], None]]:
        """Goes around the transaction that adds takes, and gives a function that stores audio.

        The audio is a draft until its row is committed, so a crash leaves no stray recording.
        """
        take_ids = []

        def add_audio(take_id: str, audio: bytes) -> None:
            take_ids.append(take_id)
            if path := self.audio_path(take_id):
                write_private(path.with_suffix(".draft"), audio)
                sync_folder(path.parent)
            elif sum(map(len, [audio, *self._audio.values()])) > MOST_MEGABYTES_IN_MEMORY * 10**6:
                cause = "the memory for takes is full: keep them on this computer, or remove some"
                raise LibraryError(cause, reason="not_saved")
            else:
                self._audio[take_id] = audio

        with self._lock, self._explained():
            try:
                yield add_audio
            finally:
                self._finish_drafts(take_ids)

    def update_take(self, take_id: str, columns: dict[str, Any]) -> None:
        if columns:
            query = f"UPDATE takes SET {' = ?, '.join(columns)} = ? WHERE id = ?"
            with self.writing() as database:
                database.execute(query, [*columns.values(), take_id])

    def remove_takes(self, take_ids: Sequence[str]) -> None:
        """Deletes the audio first, which also makes room for the journal on a full disk."""
        with self._lock, self._explained():
            for take_id in take_ids:
                if path := self.audio_path(take_id):
                    path.unlink(missing_ok=True)
            self.settle(self.withdraw("takes", take_ids))

    def withdraw(self, table: str, ids: Sequence[str]) -> Removal:
        """Deletes rows, and all that belongs to them. `restore` undoes that, until `settle`.

        A crash in between leaves only drafts without rows, which the next opening deletes.
        """
        removal = Removal()
        with self._lock, self._explained():
            try:
                with self.writing() as database, _noting_deletions(database, removal):
                    database.executemany(f"DELETE FROM {table} WHERE id = ?", zip(ids))
                    for path in filter(None, map(self.audio_path, removal.take_ids)):
                        with contextlib.suppress(FileNotFoundError):
                            replace_patiently(path, path.with_suffix(".draft"))
            except BaseException:
                self._finish_drafts(removal.take_ids)
                raise
            self._unsettled.append(removal)
        return removal

    def restore(self, removal: Removal) -> None:
        with self._lock, self._explained():
            if removal not in self._unsettled:
                raise LibraryError("it is already erased")
            with self.writing() as database:
                database.execute("PRAGMA defer_foreign_keys = ON")
                for table, row in removal.rows:
                    if table == "people":  # Someone else may have been given the name meanwhile.
                        names = (name for (name,) in database.execute("SELECT name FROM people"))
                        row["name"] = unused_name(row["name"], names)
                    insert(database, table, row)
            self.settle(removal)

    def settle(self, *removals: Removal) -> None:
        """Ends the chance to undo. Audio whose take was not restored is deleted."""
        with self._lock, self._explained():
            for removal in [removal for removal in removals if removal in self._unsettled]:
                self._unsettled.remove(removal)
                self._finish_drafts(removal.take_ids)
                removal.rows.clear()
                self.scrub()

    def may_restore_to(self, person_id: str) -> bool:
        """Whether a removal that can still be undone holds something of this person's."""
        rows = (row for removal in self._unsettled for _, row in removal.rows)
        return any(row.get("person") == person_id for row in rows)

    def scrub(self) -> None:
        """Rows that once moved between pages can leave copies that secure_delete misses."""
        self.select("VACUUM")

    def move_to(self, folder: Path) -> None:
        """Moves a library from memory to a folder. After a failure, it is still only in memory."""
        with self._lock, self._explained():
            self.settle(*self._unsettled)
            if holds_library(folder):
                raise LibraryError(f"{folder} already holds a library: start again to open it")
            try:
                with contextlib.closing(connect(folder)) as copy:
                    for take_id, audio in self._audio.items():
                        write_private(folder / "audio" / f"{take_id}.flac", audio)
                    sync_folder(folder / "audio")
                    self._database.backup(copy)
            except (OSError, sqlite3.Error):
                delete_library(folder, list(self._audio))
                raise
            self._database.close()
            self.folder, self._database, self._audio = folder, connect(folder), {}

    def erase(self) -> None:
        """Deletes the library's own files, and continues as an empty library in memory."""
        with self._lock, self._explained():
            take_ids = [row["id"] for row in self.select("SELECT id FROM takes")]
            self.close()
            folder, self.folder, self._database, self._audio = self.folder, None, connect(None), {}
            if folder:
                delete_library(folder, take_ids)

    def _finish_interrupted_adds(self) -> None:
        found = self.folder.glob("audio/*.draft") if self.folder else []
        if drafts := [path for path in found if OWN_NAME.fullmatch(path.name)]:
            # The transaction waits for a process that is still adding. A read-only disk refuses it.
            with contextlib.suppress(LibraryError), self.writing():
                self._finish_drafts([draft.stem for draft in drafts])

    def _finish_drafts(self, take_ids: Sequence[str]) -> None:
        """Keeps the audio of each take that has a row, and deletes that of the others."""
        for take_id in take_ids:
            has_row, path = self.has_take(take_id), self.audio_path(take_id)
            with contextlib.suppress(FileNotFoundError):
                if path and has_row:
                    replace_patiently(path.with_suffix(".draft"), path)
                elif path:
                    path.with_suffix(".draft").unlink()
                elif not has_row:
                    self._audio.pop(take_id, None)

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        source = self.folder or ""
        try:
            yield
        except (OSError, sqlite3.OperationalError) as error:
            cause = f"the library cannot be written or read ({getattr(error, 'strerror', error)})"
            raise LibraryError(cause, source=source, reason="not_saved") from error
        except sqlite3.IntegrityError as error:
            raise LibraryError("the library has changed meanwhile", source=source) from error
        except sqlite3.DatabaseError as error:
            raise LibraryError(f"the library is damaged ({error})", source=source) from error


def insert(database: sqlite3.Connection, table: str, row: dict[str, Any]) -> bool:
    """Adds the row and gives True, unless the table already has its key."""
    columns, marks = ", ".join(row), ", ".join("?" * len(row))
    query = f"INSERT INTO {table} ({columns}) VALUES ({marks}) ON CONFLICT DO NOTHING"
    return database.execute(query, [*row.values()]).rowcount > 0


@contextlib.contextmanager
def _noting_deletions(database: sqlite3.Connection, removal: Removal) -> Iterator[None]:
    """Triggers also see the rows that a foreign key deletes. A rollback drops the triggers too."""
    tables = columns_by_table(database)

    def note(table: str, *values: object) -> None:
        removal.rows.append((table, dict(zip(tables[table], values, strict=True))))

    database.create_function("note", -1, note)
    for table, columns in tables.items():
        call = f"SELECT note('{table}', old.{', old.'.join(columns)})"
        database.execute(
            f"CREATE TEMP TRIGGER on_{table} AFTER DELETE ON {table} BEGIN {call}; END"
        )
    yield
    for table in tables:
        database.execute(f"DROP TRIGGER on_{table}")
