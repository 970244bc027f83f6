"""Screening's cues against their slow definition. The bundled network relies on their order."""

import numpy as np
import pytest

from femcore import _core
from frames import made_frames


def squashed(x, knee):
    return x / (abs(x) + knee)


def at(values, place):
    return values[np.clip(place, 0, len(values) - 1)]


def spectrum_cues(levels, step, sampled):
    groups = levels.reshape(-1, 10, 4).mean(axis=2)
    groups -= groups.mean(axis=1, keepdims=True)
    ripples = levels[:, 1:21] - (levels[:, :20] + levels[:, 2:22]) / 2
    sizes = np.sqrt((ripples**2).sum(axis=1) + 1)
    hiss = groups @ [-1, -1, 0, 0, 0, 0, 0, 0, 1, 1]
    vowels = groups @ np.transpose([[-2, 0, 1, 1] + [0] * 6, [0, 0, -1, -1, 0, 1, 1, 0, 0, 0]])
    now, usual = groups[step], groups[sampled].mean(axis=0)

    def distance(other):
        return squashed(np.sqrt(np.mean((now - other) ** 2)), 5)

    yield from np.column_stack([now, now - usual]).ravel()
    yield from (distance(usual), squashed(sizes[step], 30), squashed(hiss[step], 60))
    for then in step + np.array([-18, -9, -4, -2, -1, 1, 2, 4, 9, 18]):
        yield distance(at(groups, then))
        yield ripples[step] @ at(ripples, then) / sizes[step] / at(sizes, then)
    yield from squashed(at(hiss, step + np.array([-8, -4, 4, 8])) - hiss[step], 30)
    yield from squashed(at(vowels, step + np.array([-6, -3, -1, 1, 3, 6])) - vowels[step], 15).flat


def loudness_cues(loudness, f0, step):
    lags, around = np.array([1, 2, 3, 5, 8, 13, 20]), step + np.arange(-24, 25, 4)
    yield loudness[step]
    yield from squashed(at(loudness, step + np.r_[-lags[::-1], lags]) - loudness[step], 10)
    sides = (at(loudness, around - 4) + at(loudness, around + 4)) / 2
    yield squashed(abs(at(loudness, around) - sides), 5).sum()
    yield sum(2 * other in f0 for other in around)


def pitch_cues(f0, usual, periodicity, t):
    own = f0.get(t, usual)

    def interval(other):
        return 2 * (other - own) / (other + own)

    yield from (t in f0, (t in f0) * interval(180), squashed(abs(interval(usual)), 0.1))
    for lag in (-20, -10, -5, -2, 2, 5, 10, 20):
        change = squashed(interval(f0.get(t + lag, own)), 0.01 + 0.002 * abs(lag))
        yield from (change, 1 - abs(change)) if {t, t + lag} <= f0.keys() else (0, 0)
    for way in (-1, 1):
        yield squashed(next((n for n in range(0, 80, 2) if t + way * n not in f0), 80), 20)
    yield from at(periodicity, t + np.array([-4, 0, 4]))


@pytest.mark.parametrize(("frames", "count"), [(1, 1), (45, 24), (700, 17), (701, 96)])
def test_the_cues_match_their_definition(frames, count):
    rng, level = np.random.default_rng(frames), -3
    levels, power = rng.uniform(-80, 0, (frames, 40)), rng.uniform(-50, 0, frames)
    hz, periodicity = rng.uniform(60, 600, frames), rng.random(frames)
    voiced = (np.arange(frames) % 150 < 110) & (np.arange(frames) != 20)
    made = made_frames(frames, levels=levels, power=power, f0=hz, periodicity=periodicity)
    found = _core.screening_cues(_core.Speech(made, level, voiced), count)

    loudness, floored = (power[::2] - level).clip(-40, 20), (levels[::2] - level).clip(-55)
    weights = (1 + (loudness + 6) / 24).clip(0.01, 1) ** 3 * np.where(voiced[::2], 1, 0.12)
    sampled = weights.cumsum().searchsorted(weights.sum() * (np.arange(count) + 0.5) / count)
    f0 = {t: hz[t] for t in np.flatnonzero(voiced)}
    usual = np.exp(np.mean([np.log(f0[t]) for t in 2 * sampled if t in f0]))
    for cues, step in zip(found, sampled, strict=True):
        expected = [
            *spectrum_cues(floored, step, sampled),
            *loudness_cues(loudness, f0, step),
            *pitch_cues(f0, usual, periodicity, 2 * step),
        ]
        np.testing.assert_allclose(cues, expected, atol=1e-4)
