import numpy as np
import pytest

import femcore
from femcore import _core
from femcore.audio import SAMPLE_RATE as RATE
from femcore.audio import read_audio
from femcore.features import FrontEnd
from femcore.features.degradations.effects import automatic_gain, hum, mixed
from frames import NATIVE, frames_of, joined

REFERENCE = FrontEnd("reference", NATIVE.window, NATIVE.filterbank)


def score(samples):
    return femcore.score(samples, sample_rate=RATE)


def screened_by_reference(samples):
    return _core.Passage(femcore.load_model().core, frames_of(samples, REFERENCE))


def with_pauses(samples, seconds=2):
    return np.concatenate(
        [np.pad(part, (0, seconds * RATE)) for part in np.array_split(samples, 4)]
    )


@pytest.mark.parametrize("gain", [np.asarray, automatic_gain])
@pytest.mark.parametrize(("hz", "db_down"), [(50, 8), (60.03, 8), (99.9, 10), (120, 18)])
def test_hum_moves_neither_pitch_nor_score(high_samples, gain, hz, db_down):
    take = with_pauses(high_samples)
    found, clean = score(gain(mixed(take, hum(len(take), hz), db_down))), score(gain(take))
    assert found.f0_median_hz == pytest.approx(clean.f0_median_hz, rel=0.02)
    assert found.femininity == pytest.approx(clean.femininity, abs=0.15)
    assert found.speech_seconds == pytest.approx(clean.speech_seconds, abs=1.2)


def test_a_voice_at_the_hums_own_pitch_is_kept(low_samples):
    take = with_pauses(low_samples)
    found, clean = score(mixed(take, hum(len(take), 100), 10)), score(take)
    assert found.f0_median_hz == pytest.approx(clean.f0_median_hz, rel=0.02)
    assert found.speech_seconds == pytest.approx(clean.speech_seconds, abs=0.5)


def test_the_reference_front_end_ignores_hum_too(high_samples):
    take = with_pauses(high_samples[: 4 * RATE], 1)
    passage = screened_by_reference(mixed(take, hum(len(take), 60, 1), 10))
    speech = passage.speech
    assert passage.screening.usable
    expected = np.nanmedian(frames_of(take).f0)
    assert np.median(speech.frames.f0[speech.voiced]) == pytest.approx(expected, rel=0.03)


def test_recorded_hum_does_not_get_a_reader_refused(data):
    samples = read_audio(data / "readers/natural/103.opus")
    assert screened_by_reference(samples).screening.usable


def test_the_size_of_the_blocks_changes_nothing(high_samples):
    take = with_pauses(high_samples, 5)
    take = mixed(take, hum(len(take), 100), 10).astype(np.float32)
    stream = NATIVE.stream()
    parts = [stream.push(block, last=False) for block in np.array_split(take, 23)]
    in_blocks = joined([*parts, stream.push(take[:0], last=True)])
    np.testing.assert_equal(in_blocks, joined([frames_of(take)]))


def test_a_lone_steady_tone_keeps_its_pitch():
    f0 = frames_of(np.pad(hum(3 * RATE, 120), RATE)).f0
    np.testing.assert_allclose(f0[110:390], 120, rtol=0.01)
