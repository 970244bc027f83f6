"""A file that one process at a time appends to or replaces.

The lock is the system's own, on the file itself, so it ends with the process however that ends.
Some file systems have no locks, and editors heed none, so writing also checks that the file is as
this process left it.
"""

import errno
import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from io import FileIO
from typing import BinaryIO
from zlib import crc32

from femcore.errors import FemcoreError

_SYNC_SECONDS = 10
_HELD = (errno.EAGAIN, errno.EACCES)


class OutputError(FemcoreError):
    """The output is not ours to write to, and was left as it was."""


class _NamedErrors:
    """Gives an OSError the file's name. As a generator, it would cost more than a row's writing."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, OSError):
            raise OSError(error.errno, error.strerror, self._name) from error


class LockedFile:
    def __init__(self, name: str) -> None:
        self.name = name
        self._named_errors = _NamedErrors(name)
        self._path = os.path.realpath(name)
        folder, base = os.path.split(self._path)
        self._draft = os.path.join(folder, f".femcore-{crc32(os.fsencode(base)):08x}.tmp")
        self._synced = time.monotonic()
        if os.path.exists(name) and not os.path.isfile(name):
            raise OutputError(f"{name}: is not a regular file; name a file for the output")
        with self._named_errors:
            self._file = self._acquire(self._path)
        self.size = self._file.seek(0, os.SEEK_END)
        with suppress(OSError):  # of a run that was killed while it replaced the file
            os.unlink(self._draft)

    def reader(self) -> BinaryIO:
        self._file.seek(0)
        return open(self._file.fileno(), "rb", closefd=False)

    def truncate(self, size: int) -> None:
        with self._named_errors:
            self._check_unchanged()
            self.size = self._file.truncate(size)

    def append(self, data: bytes) -> None:
        """All of it or, as far as the system allows, none."""
        with self._named_errors:
            if self._file.seek(0, os.SEEK_END) != self.size:  # the rest is checked at each sync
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
        if time.monotonic() - self._synced > _SYNC_SECONDS:
            self.sync()

    def sync(self) -> None:
        with self._named_errors:
            self._check_unchanged()
            os.fsync(self._file.fileno())
        self._synced = time.monotonic()

    @contextmanager
    def replacement(self) -> Iterator[BinaryIO]:
        """A new file, which is locked before it takes this one's place, atomically."""
        with self._named_errors:
            draft = self._acquire(self._draft, os.O_EXCL)
            try:
                with suppress(OSError):  # some network and FAT volumes have no permissions to set
                    os.chmod(self._draft, stat.S_IMODE(os.fstat(self._file.fileno()).st_mode))
                with open(draft.fileno(), "wb", closefd=False) as writer:
                    yield writer
                os.fsync(draft.fileno())
                self._check_unchanged()
                if sys.platform == "win32":  # it renames no file that anyone has open
                    draft.close()
                    self._file.close()
                os.replace(self._draft, self._path)
            except BaseException:
                draft.close()
                with suppress(OSError):
                    os.unlink(self._draft)
                raise
            self._file.close()
            self._file = self._acquire(self._path) if draft.closed else draft
            self.size = self._file.seek(0, os.SEEK_END)

    def close(self) -> None:
        self._file.close()

    def _check_unchanged(self) -> None:
        same_file = os.path.samestat(os.fstat(self._file.fileno()), os.stat(self._path))
        if not same_file or self._file.seek(0, os.SEEK_END) != self.size:
            raise OutputError(f"{self.name}: another program changed it during the run")

    def _acquire(self, path: str, flags: int = 0) -> FileIO:
        flags |= os.O_RDWR | os.O_CREAT | getattr(os, "O_BINARY", 0)
        while True:
            file = FileIO(os.open(path, flags, 0o666), "r+")
            try:
                if not _lock(file):
                    raise OutputError(f"{self.name}: another femcore batch is writing to it")
                # Its last holder may have replaced it between our opening and locking.
                if os.path.samestat(os.fstat(file.fileno()), os.stat(path)):
                    return file
            except BaseException:
                file.close()
                raise
            file.close()


def _lock(file: FileIO) -> bool:
    """False only if someone else holds the lock."""
    if sys.platform == "win32":
        import msvcrt

        file.seek(2**40)  # far past the rows, since Windows keeps readers out of a locked range
        ways = [partial(msvcrt.locking, file.fileno(), msvcrt.LK_NBLCK, 1)]
    else:
        import fcntl

        mode = fcntl.LOCK_EX | fcntl.LOCK_NB
        ways = [partial(fcntl.flock, file, mode), partial(fcntl.lockf, file, mode)]
    for lock in ways:
        try:
            lock()
        except OSError as error:
            if error.errno in _HELD:
                return False
        else:
            break
    return True
