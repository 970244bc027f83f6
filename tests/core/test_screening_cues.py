import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from femcore import _core
from frames import made_frames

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


def speech_of(voiced, level, **columns):
    return _core.Speech(made_frames(len(columns["power"]), **columns), level, voiced)


def describe(frames, count):
    return _core.screening_cues(speech_of(**frames), count)


@given(seeds, st.integers(1, 400), st.sampled_from([0, 0.02, 0.5, 1]), st.integers(1, 200))
def test_any_passage_gives_bounded_cues(seed, frames, voiced_share, count):
    frames = passage(seed, frames, voiced_share)
    cues = describe(frames, count)
    assert cues.shape == (count, 100)
    assert np.abs(cues).max() < 100


@given(seeds, st.integers(1, 400), st.sampled_from([0, 0.5]), st.integers(-90, 90))
def test_cues_ignore_the_level(seed, frames, voiced_share, gain):
    quiet = passage(seed, frames, voiced_share)
    loud = quiet | {name: quiet[name] + gain for name in ("levels", "power", "level")}
    before, after = (describe(each, 16) for each in (quiet, loud))
    np.testing.assert_array_equal(before, after)


@given(seeds)
def test_sampled_frames_fall_on_the_loud_voice(seed):
    frames = passage(seed, 3000, voiced_share=1)
    frames["power"][:], frames["periodicity"][:] = -30, 0
    frames["power"][1000:1300], frames["periodicity"][1000:1300] = -3, 1
    cues = describe(frames, 50)
    own_periodicity = cues[:, -2]
    assert own_periodicity.mean() > 0.95


@given(seeds, st.integers(0, 200), st.integers(20, 90))
def test_a_still_sound_is_held_if_it_is_long_enough(seed, frames, shortest):
    still = passage(seed, frames, voiced_share=1)
    still["levels"][:], still["power"][:], still["periodicity"][:] = still["levels"][:1], -3, 1
    held = _core.sustained(speech_of(**still).frames, shortest)
    assert held.tolist() == [frames >= shortest] * frames


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"voiced": np.ones(9, dtype=bool)}, "must have shape"),
        ({"f0": np.full(10, np.nan)}, "must have a pitch"),
        ({"level": np.inf}, "level must be"),
        ({"count": 0}, "count"),
        (passage(0, 0), "at least one frame"),
    ],
)
def test_bad_arguments_are_named(fault, message):
    arguments = passage(0, 10, 1) | {"count": 4} | fault
    count = arguments.pop("count")
    with pytest.raises(ValueError, match=message):
        describe(arguments, count)
