"""Times `femcore.score` on threads and `femcore.Stream`, in this process."""

import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import soxr

import femcore
from femcore._util.arrays import Floats
from femcore.audio import SAMPLE_RATE

READING_SECONDS = 0.04
MICROPHONE_RATE = 48_000


def time_threads(takes: list[Floats], threads: int) -> float:
    """By the wall clock."""
    score = partial(femcore.score, sample_rate=SAMPLE_RATE)
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(score, takes[: 4 * threads]))
        begun = time.perf_counter()
        list(pool.map(score, takes))
        return time.perf_counter() - begun


def time_live(samples: Floats) -> float:
    """Processor seconds to push each block, and to read pitch and resonance as the page does."""
    heard = soxr.resample(samples, SAMPLE_RATE, MICROPHONE_RATE)
    size = round(READING_SECONDS * MICROPHONE_RATE)
    blocks = np.split(heard, range(size, len(heard), size))
    stream, begun = femcore.Stream(MICROPHONE_RATE), time.process_time()
    for block in blocks:
        stream.push(block)
        stream.recent(0.05)
        stream.recent(2)
    return time.process_time() - begun
