import io

import numpy as np
import pytest

from encoding import Format, buzz, encode
from femcore.audio import read_audio

VOICE = buzz(2)


def mix(rows):
    return read_audio(np.asarray(rows), sample_rate=16_000)


def gain(mixed, voice):
    """How much of `voice` is in `mixed`, of either sign."""
    return abs(np.polyfit(voice, mixed, 1)[0])


@pytest.mark.parametrize(
    "gains",
    [
        (1, 0),
        (0, 1),
        (1, -1),
        (-0.7, 1),
        (1, -1, 0),
        (1, 1, -1, -1),
        (0, 0, 0, 1, 0, 0),
        (1, -1, 1, -1, 0, 0.5, -0.5, 0),
    ],
)
def test_silent_and_inverted_channels_cancel_nothing(gains):
    mixed = mix(np.outer(gains, VOICE))
    assert gain(mixed, VOICE) == pytest.approx(np.abs(gains).mean(), rel=1e-4)


def test_an_offset_does_not_hide_an_inverted_channel():
    quiet = VOICE / 5
    rows = np.stack([0.5 + quiet, 0.5 - quiet])
    assert gain(mix(rows), quiet) == pytest.approx(1, rel=1e-3)
    unsigned = np.round(128 + 128 * rows).astype(np.uint8)
    assert gain(mix(unsigned), quiet) == pytest.approx(1, rel=0.02)


@pytest.mark.parametrize("hum", [0, 0.01])
def test_inversion_is_found_after_minutes_of_silence_and_leaves_no_step(hum):
    lead = hum * np.sin(2 * np.pi * 50 * np.arange(190 * 16_000) / 16_000)
    mixed = mix([np.r_[lead, VOICE] + 0.2, np.r_[lead, -VOICE] + 0.2])
    assert gain(mixed[len(lead) :], VOICE) == pytest.approx(1, rel=1e-3)
    np.testing.assert_allclose(mixed.reshape(-1, 16_000).mean(axis=1), 0.2, atol=2e-3)


def test_two_speakers_on_their_own_channels_are_both_kept():
    left, right = VOICE, buzz(2, f0=220, seed=1) / 4
    np.testing.assert_allclose(mix([left, right]), (left + right) / 2, atol=1e-6)


@pytest.mark.parametrize("count", [3, 6, 8])
@pytest.mark.parametrize(
    "form",
    [Format("", "flac", "flac", 16_000), Format("", "wv", "wavpack", 16_000, sample_format="s16p")],
    ids=["flac", "wavpack"],
)
def test_each_of_many_channels_is_read_whether_interleaved_or_planar(form, count):
    rows = np.stack([buzz(0.5, seed=seed) for seed in range(count)])
    file = io.BytesIO(encode(rows, 16_000, form))
    decoded = np.stack([read_audio(file, channel=channel) for channel in range(count)])
    np.testing.assert_allclose(decoded, rows, atol=1e-4)
