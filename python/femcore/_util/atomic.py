"""Writes a file whole or not at all."""

import os
import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from femcore._util.file_errors import naming_errors, replace_patiently


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """Replace the file at `path` with `data`, so that readers see the old file or the new one.

    A new file gets the permissions that `open` would give it, and an old one keeps its own. A
    symbolic link is written through. A failure raises an `OSError` that names `path`, and leaves
    the old file whole and no other file behind.
    """
    with naming_errors(path):
        with suppress(FileNotFoundError):
            if not stat.S_ISREG(Path(path).stat().st_mode):
                # A pipe or a device must not be renamed over. A folder fails here, as it should.
                Path(path).write_bytes(data)
                return
            # A rename would ignore that the user made the file read-only.
            os.close(os.open(path, os.O_WRONLY))
        target = Path(path).resolve()
        with replacing(target, target.with_name(f".femcore-{os.urandom(8).hex()}.tmp")) as file:
            file.write(data)


@contextmanager
def replacing(
    target: Path, draft: Path, last_step: Callable[[], None] = lambda: None
) -> Iterator[BinaryIO]:
    """Yields `draft` as a new file. Once it is whole, `last_step` runs and it becomes `target`."""
    try:
        with draft.open("xb") as file:
            # The target may be new, and some network and FAT volumes have no permissions.
            with suppress(OSError):
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        last_step()
        replace_patiently(draft, target)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise
