"""Melodies, chords and drums on made-up instruments."""

import numpy as np

from screening_sounds.parts import (
    RATE,
    equaliser,
    faded,
    filtered,
    harmonics,
    log_uniform,
    mixed,
    noise,
    pick,
    tone,
    unit,
    wander,
)

SCALES = [(0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 10), (0, 2, 4, 7, 9), tuple(range(12))]


def tune(rng, root, count):
    """The frequencies of `count` notes."""
    scale = np.array(pick(rng, SCALES))
    steps = np.cumsum(rng.integers(-3, 4, count)) % 20
    degrees = np.abs(steps - 10) - 3
    return root * 2 ** (degrees // len(scale) + scale[degrees % len(scale)] / 12)


def instrument(rng):
    """A function from a note's frequency and seconds to its samples."""
    timbre = harmonics(rng)
    mellow = timbre * np.arange(1, len(timbre) + 1) ** -rng.uniform(0, 2)
    struck = rng.random() < 0.5
    decay = log_uniform(rng, 1, 15) if struck else 0
    rise = 0.004 if struck else log_uniform(rng, 0.005, 0.15)
    ring = pick(rng, [0.6, 0.9, 1, 1.1, 1.5, 3 if struck else 1])
    vibrato = 0 if struck else pick(rng, [0, 0.004, 0.01, 0.025])
    scoop = pick(rng, [0, 0, 0, rng.normal(0, 0.05)])
    partner = pick(rng, [0, 0, 0, 1.004, 2.01, rng.uniform(1.2, 4)])
    speed = rng.uniform(4, 7)

    def play(hz, seconds):
        t = np.arange(int(seconds * ring * RATE), dtype=np.float32) / RATE
        f0 = hz * (1 + vibrato * np.sin(2 * np.pi * speed * t) + scoop * np.exp(-25 * t))
        bright = np.exp(-6 * t) if struck else np.minimum(6 * t, rng.uniform(0.3, 1))
        note = bright * tone(f0, timbre) + (1 - bright) * tone(f0, mellow)
        if partner:
            note += 0.6 * tone(f0 * partner, mellow)
        return faded(note * np.exp(-decay * t), rise, 0.03) * rng.uniform(0.5, 1)

    return play


def line(rng, seconds, root, beat, intervals=(0,)):
    play, total, now = instrument(rng), np.zeros(int(seconds * RATE), dtype=np.float32), 0.0
    lengths = pick(rng, [[1], [1, 1, 2], [0.5, 0.5, 1, 1, 2, 3]])
    rests = pick(rng, [0, 0.1, 0.3])
    for hz in tune(rng, root, 200):
        length = beat * pick(rng, lengths)
        if now == 0 or rng.random() >= rests:
            for interval in intervals:
                note = play(hz * 2 ** (interval / 12), length)
                place = total[int(now * RATE) :][: len(note)]
                place += note[: len(place)]
        now += length
        if now >= seconds:
            break
    return unit(total)


def drums(rng, seconds, beat):
    t = np.arange(RATE // 4) / RATE
    kick = tone(rng.uniform(45, 160) * (1 + 1.5 * np.exp(-30 * t)), np.ones(1)) * np.exp(-15 * t)
    kit = [2 * kick, *(noise(rng, len(t)) * np.exp(-log_uniform(rng, 10, 80) * t) for _ in "ab")]
    total = np.zeros(int((seconds + 1) * RATE), dtype=np.float32)
    for start in np.arange(0, seconds, beat):
        total[int(start * RATE) :][: len(t)] += pick(rng, kit)
    return total[: int(seconds * RATE)]


def melody(rng, seconds):
    x = line(rng, seconds, log_uniform(rng, 80, 700), log_uniform(rng, 0.12, 0.7))
    return filtered(x, equaliser(rng, 6))


def band(rng, seconds):
    root, beat = log_uniform(rng, 110, 330), log_uniform(rng, 0.15, 0.5)
    chord = pick(rng, [(0, 4, 7), (0, 3, 7), (0, 7, 12), (0, 4, 7, 10)])
    x = line(rng, seconds, root, beat * pick(rng, [1, 2, 4]), chord)
    if rng.random() < 0.3:
        x = np.tanh(x * rng.uniform(1, 8))
    for octave in (0.5 ** rng.integers(1, 3), 2):
        if rng.random() < 0.6:
            x = mixed(x, line(rng, seconds, root * octave, beat), rng.uniform(-8, 8))
    if rng.random() < 0.6:
        x = mixed(x, drums(rng, seconds, beat), rng.uniform(-3, 12))
    return unit(x * (1 + 0.15 * wander(rng, len(x), 1)))
