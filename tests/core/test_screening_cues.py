from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from femcore import _core

seeds = st.integers(0, 2**32)


def passage(seed, frames, voiced_share=0.5):
    rng = np.random.default_rng(seed)
    voiced = rng.random(frames) < voiced_share
    return {
        # Whole decibels, so that a gain adds no rounding.
        "levels": rng.integers(-80, 0, (frames, 40)).astype(np.float32),
        "power": rng.integers(-60, 0, frames).astype(np.float32),
        "f0": np.where(voiced, rng.uniform(60, 600, frames), np.nan).astype(np.float32),
        "periodicity": rng.random(frames).astype(np.float32),
        "voiced": voiced,
        "level": -3.0 if voiced.any() else np.nan,
    }


def describe(frames, count):
    return _core.describe_windows(**frames, count=count, edges=[0, len(frames["power"])])[0]


def channel(frames):
    return _core.measure_channel(frames["levels"], frames["voiced"])


@given(seeds, st.integers(1, 400), st.sampled_from([0, 0.02, 0.5, 1]), st.integers(1, 200))
def test_any_passage_gives_bounded_cues(seed, frames, voiced_share, count):
    frames = passage(seed, frames, voiced_share)
    cues = describe(frames, count)
    assert cues.shape == (count, 100)
    assert np.abs(cues).max() < 100
    assert np.abs(channel(frames)).max() <= 100


@given(seeds, st.integers(1, 400), st.sampled_from([0, 0.5]), st.integers(-90, 90))
def test_cues_ignore_the_level(seed, frames, voiced_share, gain):
    quiet = passage(seed, frames, voiced_share)
    loud = quiet | {name: quiet[name] + gain for name in ("levels", "power", "level")}
    before, after = (describe(each, 16) for each in (quiet, loud))
    np.testing.assert_array_equal(before, after)


@given(seeds, st.sets(st.integers(0, 400), min_size=2, max_size=5))
def test_a_window_is_described_as_if_it_were_alone(seed, edges):
    frames, edges = passage(seed, 400), sorted(edges)
    together = _core.describe_windows(**frames, count=24, edges=edges)
    for cues, span in zip(together, pairwise(edges), strict=True):
        own = {name: value[slice(*span)] for name, value in frames.items() if name != "level"}
        np.testing.assert_array_equal(cues, describe(frames | own, 24))


@given(seeds)
def test_sampled_frames_fall_on_the_loud_voice(seed):
    frames = passage(seed, 3000, voiced_share=1)
    frames["power"][:], frames["periodicity"][:] = -30, 0
    frames["power"][1000:1300], frames["periodicity"][1000:1300] = -3, 1
    cues = describe(frames, 50)
    own_periodicity = cues[:, -2]
    assert own_periodicity.mean() > 0.95


@given(seeds, st.integers(1, 12))
def test_the_channel_matches_a_plain_reference(seed, phrases):
    frames = passage(seed, 200 * phrases, voiced_share=1)
    blocks = frames["levels"][::2].reshape(phrases, 25, 4, 40).mean(axis=2)
    voice, loudest, floor = (
        pick(blocks, axis=1).mean(axis=0) for pick in (np.mean, np.max, np.min)
    )
    voice, floor, middle = (
        10 * np.log10(np.sum(10 ** (bands / 10)))
        for bands in (voice[1:30], floor[1:30], loudest[20:28])
    )
    expected = voice - floor, middle - loudest[35:39].max()
    np.testing.assert_allclose(channel(frames), expected, atol=0.01)


@given(seeds, st.integers(0, 200), st.integers(20, 90))
def test_a_still_sound_is_held_if_it_is_long_enough(seed, frames, shortest):
    still = passage(seed, frames, voiced_share=1)
    still["levels"][:], still["power"][:], still["periodicity"][:] = still["levels"][:1], -3, 1
    held = _core.mark_sustained(*list(still.values())[:4], shortest)
    assert held.tolist() == [frames >= shortest] * frames


@given(seeds, st.integers(1, 100), st.integers(1, 8))
def test_the_network_matches_a_plain_reference(seed, count, windows):
    rng = np.random.default_rng(seed)
    cues = rng.normal(size=(windows, count, 100))
    first, second, last = (rng.normal(size=size) / 5 for size in [(101, 64), (65, 32), (33, 4)])
    pooled = (cues @ first[:-1] + first[-1]).clip(0).mean(axis=1)
    expected = (pooled @ second[:-1] + second[-1]).clip(0) @ last[:-1] + last[-1]
    found = _core.SoundNetwork([first, second, last]).log_odds(cues)
    np.testing.assert_allclose(found, expected, atol=3e-3)  # of 16-bit products, in odds up to 10


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"levels": np.zeros((10, 39))}, "levels must have shape"),
        ({"power": np.full(10, np.nan)}, "power contains NaN"),
        ({"periodicity": np.zeros(9)}, "periodicity must have shape"),
        ({"voiced": np.ones(9, dtype=bool)}, "a value per frame"),
        ({"f0": np.full(10, np.nan)}, "f0 must be"),
        ({"level": np.inf}, "level must be"),
        ({"count": 0}, "count"),
        (passage(0, 0), "at least one frame"),
        *[({"edges": edges}, "window") for edges in ([], [0, 11], [-1, 5], [0, 4, 4], [6, 2])],
    ],
)
def test_bad_arguments_are_named(fault, message):
    with pytest.raises(ValueError, match=message):
        _core.describe_windows(**passage(0, 10, 1) | {"count": 4, "edges": [0, 10]} | fault)
