"""The mel analyser and the pitch tracker, on signals whose answers are known."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from femcore import _core, load_model

RATE = 16_000
FRONT_END = load_model("paper").front_end
BANK = _core.MelBank(FRONT_END.window, FRONT_END.filterbank)
STREAMS = [lambda: _core.FrameAnalyser(BANK), _core.PitchTracker]


def harmonics(f0, lowest=0):
    """A buzz that follows `f0`, given for every sample, without its harmonics below `lowest` Hz."""
    phase = 2 * np.pi * np.cumsum(f0) / RATE
    numbers = [k for k in range(1, 60) if lowest <= k * f0.mean() <= 3500]
    return sum(np.sin(k * phase + k * k) / k for k in numbers).astype(np.float32) / 4


def syllables(f0, **options):
    """Bursts of 0.3 s with pauses of 0.2 s. Returns the samples, and F0 by frame or NaN."""
    times = np.arange(3 * RATE) / RATE
    contour = f0 * (1 + 0.04 * np.sin(2 * np.pi * 1.7 * times))
    sounding = times % 0.5 < 0.3
    noise = np.random.default_rng(0).normal(scale=1e-3, size=len(times)).astype(np.float32)
    truth = np.where(sounding, contour, np.nan)[::160]
    return harmonics(contour, **options) * sounding + noise, truth


@st.composite
def signals(draw):
    count = draw(st.sampled_from([0, 1, 159, 160, 161, 400, 5000, 43_519, 43_520, 44_000, 90_000]))
    noise = np.random.default_rng(count).normal(size=2 * count).astype(np.float32)
    voice = np.resize(syllables(140)[0], count)
    kinds = [voice, noise[::2], voice * 0, voice * 0 + 1, voice * 1e37, voice * 1e-40, voice[::-1]]
    return draw(st.sampled_from(kinds))


@settings(max_examples=60)
@given(signals(), st.lists(st.integers(0, 90_000), max_size=5), st.sampled_from(STREAMS))
def test_block_size_changes_nothing(samples, cuts, make):
    whole = make().push(samples, last=True)
    stream = make()
    parts = [stream.push(block, last=False) for block in np.split(samples, sorted(cuts))]
    parts.append(stream.push(samples[:0], last=True))
    for expected, pieces in zip(whole, zip(*parts, strict=True), strict=True):
        assert len(expected) == (len(samples) // 160 + 1 if len(samples) else 0)
        assert not np.isinf(expected).any()
        np.testing.assert_array_equal(np.concatenate(pieces), expected)
    assert np.isfinite(whole[-1]).all()
    # A finished stream starts afresh.
    np.testing.assert_array_equal(stream.push(samples, last=True)[0], whole[0])


@pytest.mark.parametrize("gain", [0.5, 30])
@pytest.mark.parametrize("hum", [0, 0.03])
def test_16_bit_samples_give_what_their_floats_do(low_samples, gain, hum):
    mains = np.sin(2 * np.pi * 50 * np.arange(len(low_samples)) / RATE)
    voice = low_samples / np.abs(low_samples).max() + hum * mains
    integers = (32767 * (gain * voice).clip(-1, 1)).astype(np.int16)[:-7]
    unaligned = np.frombuffer(b"\0" + integers.tobytes(), np.int16, offset=1)
    floats = integers / np.float32(32768)
    expected = _core.FrameAnalyser(BANK).push(floats, last=True)
    for samples in (integers, unaligned, integers.repeat(2)[::2]):
        np.testing.assert_equal(_core.FrameAnalyser(BANK).push(samples, last=True), expected)
        assert _core.inspect_waveform(samples) == _core.inspect_waveform(floats)
    found, _, _, clipped = _core.inspect_waveform(integers)
    assert bool(clipped) == (gain > 1)
    assert gain > 1 or bool(found) == (hum > 0)


@settings(max_examples=30)
@given(signals())
def test_every_frame_has_finite_voicing_cues(samples):
    cues = _core.voicing_cues(samples)
    assert len(cues) == len(_core.PitchTracker().push(samples, last=True)[0])
    assert np.isfinite(cues).all()


@settings(max_examples=40)
@given(signals())
def test_any_waveform_can_be_inspected(samples):
    hum, _, _, clipped = _core.inspect_waveform(samples)
    assert all(0 <= frame <= len(samples) // 160 for frame in hum)
    assert len(clipped) in (0, len(samples) // 160)
    assert all(0 <= share <= 1 for share in clipped)


@given(st.lists(st.floats(-300, 300, width=32), min_size=1, max_size=70), st.integers(1, 9))
def test_the_level_is_the_95th_percentile_and_steps_lie_in_order(powers, repeats):
    power = np.repeat(np.float32(powers), repeats)
    f0 = np.full_like(power, 100)
    level, voiced, _ = _core.mark_speech(np.arange(len(power)), power, f0)
    assert level == np.sort(power)[-1 - len(power) // 20]
    np.testing.assert_array_equal(voiced, power > np.float32(level) - np.float32(30))
    starts = [start for start, _ in _core.level_steps(power, f0)]
    assert (np.diff([*starts, len(power)]) > 0).all()


@pytest.mark.parametrize("bands", [1, 17, 40, 128])
def test_mel_levels_match_a_slow_transform(bands):
    rng = np.random.default_rng(bands)
    samples = rng.normal(size=3000).astype(np.float32) + 0.5
    window, filterbank = rng.random(400), rng.random((bands, 257))
    analyser = _core.FrameAnalyser(_core.MelBank(window, filterbank))
    _, levels, power, _, _ = analyser.push(samples, last=True)
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, 200, "edge"), 400)[::160]
    frames = (frames - frames.mean(axis=1, keepdims=True)) * window
    expected = np.abs(np.fft.rfft(frames, 512)) ** 2 @ filterbank.T
    np.testing.assert_allclose(levels, 10 * np.log10(expected), atol=1e-3)
    np.testing.assert_allclose(power, 10 * np.log10((frames**2).sum(axis=1)), atol=1e-3)


@pytest.mark.parametrize("f0", [63, 75, 100, 160, 230, 340, 450, 570])
@pytest.mark.parametrize("lowest", [0, 300])
def test_pitch_is_found_across_the_range_even_without_its_fundamental(f0, lowest):
    samples, truth = syllables(f0, lowest=lowest)
    found = _core.PitchTracker().push(samples, last=True)[0][: len(truth)]
    assert np.mean(np.isnan(found) != np.isnan(truth)) < 0.1
    error = np.abs(found / truth - 1)
    assert np.nanmedian(error) < 0.01
    assert np.nanmax(error) < 0.1


@pytest.mark.parametrize("change", [lambda x: x * 1e-3, lambda x: x * 3e4, lambda x: x + 0.4])
def test_pitch_ignores_level_and_offset(change):
    samples, _ = syllables(180)
    before, after = (_core.PitchTracker().push(x, last=True)[0] for x in (samples, change(samples)))
    np.testing.assert_allclose(after, before, rtol=1e-3)


@pytest.mark.parametrize("scale", [0, 1e-4, 0.3])
def test_noise_and_silence_have_no_pitch(scale):
    noise = np.random.default_rng(0).normal(size=10 * RATE) * scale
    assert np.isnan(_core.PitchTracker().push(noise, last=True)[0]).all()


@pytest.mark.parametrize("make", STREAMS)
def test_bad_samples_are_named(make):
    with pytest.raises(ValueError, match="NaN"):
        make().push([0, np.nan], last=True)
    with pytest.raises(ValueError, match="shape"):
        make().push(np.zeros((2, 500)), last=True)


@pytest.mark.parametrize(
    ("window", "filterbank"),
    [
        (np.ones(399), np.ones((4, 257))),
        (np.ones(400), np.ones((0, 257))),
        (np.ones(400), np.ones((129, 257))),
        (np.ones(400), np.full((4, 257), 1e30)),
    ],
)
def test_bad_filters_are_refused(window, filterbank):
    with pytest.raises(ValueError, match="must"):
        _core.MelBank(window, filterbank)


@given(st.lists(st.tuples(st.integers(1, 9), st.booleans()), max_size=40), st.integers(0, 12))
def test_frames_near_a_mark(steps, reach):
    index = np.cumsum([step for step, _ in steps], dtype=np.intp)
    marked = np.array([mark for _, mark in steps], dtype=bool)
    expected = (np.abs(index[:, None] - index[marked]) <= reach).any(axis=1)
    np.testing.assert_array_equal(_core.near_marks(index, marked, reach), expected)


@given(
    st.lists(st.sampled_from([0, 0, 1, 3, 1e12]), min_size=1, max_size=20), st.floats(0.01, 0.99)
)
def test_a_quantile_has_its_share_below_it(counts, share):
    counts = np.pad(counts, (100, 380 - len(counts))).astype(float)
    if not counts.any():
        with pytest.raises(ValueError, match="empty"):
            _core.pitch_quantiles(counts, [share])
        return
    place = 120 * np.log2(_core.pitch_quantiles(counts, [share])[0] / 50)
    below = np.interp(place, np.arange(len(counts) + 1), np.cumsum([0, *counts]))
    assert below == pytest.approx(share * counts.sum())


def test_every_pitch_is_counted_and_the_spread_is_in_semitones():
    counts, frames = _core.pitch_counts([np.nan, -1, 0, 20, np.inf, 900, 100], np.arange(7) < 6)
    assert (counts[0], counts[-1], counts.sum(), frames) == (4, 2, 6, 6)
    assert _core.pitch_spread(_core.pitch_counts([101, 202], [True, True])[0]) == pytest.approx(6)
    assert _core.count_positive([np.nan, -1, 0, 1e-9, 5]) == _core.count_marked([1, 0, 1]) == 2


@given(st.lists(st.tuples(st.integers(1, 9), st.booleans()), max_size=40), st.integers(1, 12))
def test_runs_of_marks_end_at_long_pauses(steps, longest):
    index = np.cumsum([step for step, _ in steps], dtype=np.intp)
    marked = np.array([mark for _, mark in steps], dtype=bool)
    runs = np.split(index[marked], np.flatnonzero(np.diff(index[marked]) > longest) + 1)
    expected = [(run[0], run[-1]) for run in runs if len(run)]
    assert _core.marked_runs(index, marked, longest) == expected
