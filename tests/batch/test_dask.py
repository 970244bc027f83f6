import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import femcore
from batches import cells, read_rows, wait_until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


def test_a_cluster_that_loses_a_worker_gives_every_score(spawn, takes, opened, tmp_path):
    pytest.importorskip("distributed")
    names = takes(*(f"{kind}{number}.wav" for kind in ("a", "gate", "z") for number in range(8)))
    local = {
        "stderr": subprocess.DEVNULL,
        "env": os.environ | {"DASK_TEMPORARY_DIRECTORY": str(tmp_path)},
    }
    quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    announced = Path("scheduler.json")
    spawn("-m", "dask", "scheduler", *quiet, "--port", "0", "--scheduler-file", announced, **local)
    wait_until(lambda: announced.exists() and announced.read_text().strip().endswith("}"))
    address = json.loads(announced.read_text())["address"]
    # Elsewhere, so that a relative path would not be found.
    Path("elsewhere").mkdir()
    worker = ["-m", "dask", "worker", address, *quiet, "--nthreads", "1", "--no-nanny"]
    workers = [spawn(*worker, cwd="elsewhere", **local) for _ in range(2)]

    command = ["-m", "femcore", "batch", *names, "-o", "out.csv", "--scheduler", address]
    process = spawn(*command)
    held = wait_until(lambda: [int(pid) for name, pid, _ in opened() if name.startswith("gate")])
    wait_until(read_rows)
    (victim,) = (one for one in workers if one.pid == held[0])
    victim.kill()
    Path("gate-open").touch()
    messages = process.communicate(timeout=300)[1]

    assert process.returncode == 0, messages
    assert cells(read_rows(), "path", "femininity") == [
        (name, repr(femcore.score(name).femininity)) for name in names
    ]
    assert {int(pid) for _, pid, _ in opened()} == {one.pid for one in workers}
