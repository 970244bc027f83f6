import numpy as np
import pytest
import soundfile

import femcore
from phonation import vowel, with_pauses
from praat_by_hand import differences


def test_the_manuals_script_gives_the_same_figures(assessment, assessment_path):
    gaps = [gap for part in assessment.parts for gap in differences(assessment_path, part).values()]
    assert len(gaps) == 24 and max(gaps) < 1


def test_a_part_of_a_file_is_measured_at_its_own_rate_and_times(tmp_path):
    path = tmp_path / "vowels.wav"
    soundfile.write(
        path, with_pauses(*(vowel(f0, 1.2, 44_100) for f0 in (150, 220)), rate=44_100), 44_100
    )
    measures = femcore.measure(path, start=1.913)
    [part], (times, tracks) = measures.parts, measures.formant_tracks
    assert (part.start, part.f0_mean_hz) == pytest.approx((2.2, 220), abs=0.1)
    assert max(differences(path, part).values()) < 1
    assert times[np.isfinite(tracks[:, 0])][[0, -1]] == pytest.approx([2.2, 3.4], abs=0.08)


def test_a_vowel_that_fills_its_file_is_the_same_by_hand(tmp_path):
    soundfile.write(tmp_path / "ah.wav", vowel(150, 1.205, noise_db=-20), 16_000)
    [part] = femcore.measure(tmp_path / "ah.wav").parts
    assert part.end <= 1.205 and max(differences(tmp_path / "ah.wav", part).values()) < 1


@pytest.mark.filterwarnings("error::parselmouth.PraatWarning")
def test_speech_whose_pauses_are_full_of_noise_raises_no_warning_of_praats(low_samples):
    speech = low_samples[:64_000]
    noisy = speech + np.random.default_rng(0).normal(0, 1.3 * speech.std(), len(speech))
    [part] = femcore.measure(noisy, sample_rate=16_000).parts
    assert part.kind == "speech" and part.cpps_db > 0


def test_noise_in_the_voice_lowers_cpps_and_hnr_and_raises_shimmer():
    clear, breathy = (
        femcore.measure(vowel(150, 1.2, noise_db=db), sample_rate=16_000).parts[0]
        for db in (-35, -12)
    )
    assert breathy.hnr_db == pytest.approx(12, abs=1.5) and clear.hnr_db > 25
    assert breathy.cpps_db < clear.cpps_db - 3
    assert breathy.shimmer_percent > 2 * clear.shimmer_percent


def test_h1_h2_is_the_difference_of_the_harmonics():
    phase = 2 * np.pi * 180 * np.arange(20_000) / 16_000
    samples = 0.2 * sum(np.sin(number * phase) / number**1.5 for number in range(1, 20))
    [part] = femcore.measure(samples, sample_rate=16_000).parts
    assert part.h1_h2_db == pytest.approx(30 * np.log10(2), abs=0.1)


def test_a_note_too_high_for_its_rate_has_a_pitch_but_no_hnr():
    samples = 0.3 * np.sin(2 * np.pi * 1100 * np.arange(6000) / 4000)
    [part] = femcore.measure(samples, sample_rate=4000).parts
    assert part.f0_mean_hz == pytest.approx(1100, rel=0.01) and part.hnr_db is None


def test_pauses_do_not_lower_cpps(high_samples):
    halves = high_samples[:24_000], high_samples[24_000:48_000]
    quick, slow = (
        femcore.measure(with_pauses(*halves, seconds=pause), sample_rate=16_000).parts[0]
        for pause in (0.4, 3)
    )
    assert slow.cpps_db == pytest.approx(quick.cpps_db, abs=0.2)
