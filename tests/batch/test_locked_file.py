import errno
import os
from contextlib import closing
from pathlib import Path

import pytest

from batches import cells, read_rows
from femcore.batch.output.locked_file import LockedFile, OutputError

OUT = Path("out.csv")


def test_the_lock_survives_replacing_the_file(takes):
    with closing(LockedFile("out.csv")) as file:
        for content in (b"one", b"two"):
            with file.replacement() as writer:
                writer.write(content)
            with pytest.raises(OutputError, match="another femcore batch"):
                LockedFile("out.csv")
        file.write(b" more")
    assert OUT.read_bytes() == b"two more"
    LockedFile("out.csv").close()


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_works(batch, takes, monkeypatch, code):
    def unsupported(*arguments):
        raise OSError(code, os.strerror(code))

    fcntl = pytest.importorskip("fcntl", reason="Windows has no fcntl")
    monkeypatch.setattr(fcntl, "flock", unsupported)
    batch(*takes("a.wav"))
    monkeypatch.setattr(fcntl, "lockf", unsupported)
    batch(*takes("a.wav", "b.wav"))
    assert cells(read_rows(), "path", "status") == [("a.wav", "ok"), ("b.wav", "ok")]


@pytest.mark.skipif(os.name == "nt", reason="Windows replaces no open file")
@pytest.mark.parametrize("saved_as", ["out.csv", "draft"])
def test_what_an_editor_saves_during_a_run_is_left_alone(takes, saved_as):
    with closing(LockedFile("out.csv")) as file:
        file.write(b"row")
        Path(saved_as).write_bytes(b"row, edited")
        Path(saved_as).replace(OUT)
        with pytest.raises(OutputError, match="another program changed it"):
            file.write(b"next")
            file.sync()
        with pytest.raises(OutputError), file.replacement() as writer:
            writer.write(b"tidied")
    assert OUT.read_bytes() == b"row, edited"
