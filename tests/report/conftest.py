import subprocess
import sys
from pathlib import Path

import pytest

import femcore
from femcore.audio import read_audio

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="session")
def low():
    return EXAMPLES / "synthetic-john.m4a"


@pytest.fixture(scope="session")
def high():
    return EXAMPLES / "synthetic-ljspeech.m4a"


@pytest.fixture(scope="session")
def low_samples(low):
    return read_audio(low)


@pytest.fixture(scope="session")
def high_samples(high):
    return read_audio(high)


@pytest.fixture(scope="session")
def low_line(low):
    return femcore.timeline(low)


@pytest.fixture(scope="session")
def command():
    def run(*arguments):
        call = [sys.executable, "-m", "femcore", *map(str, arguments)]
        return subprocess.run(call, capture_output=True, text=True, timeout=120)

    return run
