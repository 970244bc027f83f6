"""A file that one process at a time appends to or replaces.

Some file systems have no locks, and editors heed none, so writing also checks that the file is as
this process left it.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader
from pathlib import Path
from typing import BinaryIO
from zlib import crc32

from filelock import FileLock, Timeout

from femcore._util.atomic import replacing
from femcore._util.file_errors import naming_errors
from femcore.errors import FemcoreError

_SECONDS_BETWEEN_SYNCS = 10


class OutputError(FemcoreError):
    """The output is not ours to write to, and was left as it was."""


class LockedFile:
    """Every OSError that it raises names the file as the user named it."""

    def __init__(self, name: str) -> None:
        if os.path.exists(name) and not os.path.isfile(name):
            raise OutputError("is not a regular file; name a file for the output", source=name)
        self.name, self._path = name, Path(os.path.realpath(name))
        hidden = self._path.with_name(f".femcore-{crc32(os.fsencode(self._path.name)):08x}")
        self._draft = hidden.with_suffix(".tmp")
        self._synced = time.monotonic()
        self._lock = FileLock(hidden.with_suffix(".lock"), fallback_to_soft=False)
        with naming_errors(name):
            self._path.open("ab").close()  # A file that cannot be written gets no lock beside it.
            try:
                self._lock.acquire(blocking=False)
            except Timeout:
                raise OutputError("another femcore batch is writing to it", source=name) from None
            except (OSError, NotImplementedError):  # This file system has no locks.
                pass
            self._open()
        with suppress(OSError):  # A killed run may have left it.
            self._draft.unlink()

    def reader(self) -> BufferedReader:
        self._file.seek(0)
        return open(self._file.fileno(), "rb", closefd=False)

    def write(self, data: bytes) -> None:
        """Appends all of the data or, as far as the system allows, none of it."""
        with naming_errors(self.name):
            if self._file.seek(0, os.SEEK_END) != self.size:  # The rest is checked at each sync.
                self._check_unchanged()
            try:
                rest = data
                while rest:
                    rest = rest[self._file.write(rest) :]
                self.size += len(data)
            except BaseException:
                with suppress(OSError):
                    self._file.truncate(self.size)
                raise
        if time.monotonic() - self._synced > _SECONDS_BETWEEN_SYNCS:
            self.sync()

    def sync(self) -> None:
        with naming_errors(self.name):
            self._check_unchanged()
            os.fsync(self._file.fileno())
        self._synced = time.monotonic()

    @contextmanager
    def replacement(self) -> Iterator[BinaryIO]:
        """Yields a new file, which takes this one's place atomically once it is whole."""

        def let_go() -> None:
            self._check_unchanged()
            self._file.close()  # Windows replaces no file that is open.

        with naming_errors(self.name):
            try:
                with replacing(self._path, self._draft, let_go) as writer:
                    yield writer
            finally:
                if self._file.closed:
                    self._open()

    def close(self) -> None:
        self._file.close()
        with suppress(OSError):  # Windows refuses this, and filelock removes the file there.
            os.unlink(self._lock.lock_file)
        self._lock.release()

    def _open(self) -> None:
        self._file = self._path.open("a+b", buffering=0)
        self.size = self._file.seek(0, os.SEEK_END)

    def _check_unchanged(self) -> None:
        # Nothing can replace an open file on Windows, where some drives number files unsteadily.
        same_file = os.name == "nt" or os.path.samestat(
            os.fstat(self._file.fileno()), os.stat(self._path)
        )
        if not same_file or self._file.seek(0, os.SEEK_END) != self.size:
            raise OutputError("another program changed it during the run", source=self.name)
