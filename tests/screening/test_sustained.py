import numpy as np
import pytest

import femcore
from femcore._core import sustained
from femcore.audio import read_audio
from phonation import glide, vowel, with_pauses


def found(samples):
    """The spans of held sound, in seconds."""
    frames = femcore.load_model("default").front_end.stream().push(samples, last=True)
    edges = np.flatnonzero(np.diff(sustained(frames), prepend=False, append=False))
    return (edges / 100).tolist()


@pytest.fixture(scope="module")
def speech(examples):
    return read_audio(examples["ljspeech"])


def test_vowels_and_glides_are_found_among_speech(speech):
    sounds = vowel(200), glide([100, 1000], 2), speech[:64_000], vowel(110, 1.2, vowel="i")
    assert found(with_pauses(*sounds)) == pytest.approx([0.5, 2.5, 3, 5, 10, 11.2], abs=0.06)


def test_a_vowel_ends_where_speech_follows_with_no_pause(speech):
    start, end = found(np.concatenate([vowel(200), speech[3200:]]))
    assert start == 0 and end == pytest.approx(2, abs=0.2)


def test_a_vowel_needs_no_pitch():
    assert found(with_pauses(vowel(150, noise_db=15))) == pytest.approx([0.5, 2.5], abs=0.06)


@pytest.mark.parametrize("noise_db", [-60, -20, -5])
def test_speech_is_not_held_sound_even_in_noise(speech, noise_db):
    noise = np.random.default_rng(0).standard_normal(len(speech)) * 10 ** (noise_db / 20)
    noisy = (speech + speech.std() * noise).astype(np.float32)
    assert found(np.pad(noisy, 32_000)) == []


@pytest.mark.parametrize("length", [0, 100, 48_000])
def test_silence_holds_nothing(length):
    assert found(np.zeros(length, dtype=np.float32)) == []


def test_a_short_vowel_is_found_only_on_request():
    frames = femcore.load_model().front_end.stream().push(with_pauses(vowel(200, 0.7)), last=True)
    assert not sustained(frames).any()
    assert sustained(frames, 50).sum() == pytest.approx(70, abs=8)
