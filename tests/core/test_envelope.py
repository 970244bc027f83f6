"""The steady method's kernels against their slow definitions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from femcore import _core, load_model
from femcore.features.envelope import EnvelopeSettings

SETTINGS = EnvelopeSettings.define(load_model("paper").front_end.filterbank)
OPTIONS = {"first_band": 2, "hz_per_row": 20.0, "floor_db": 13.0}
OPTIONS |= {"full_weight_db": 7.0, "no_weight_db": 21.0}
ENVELOPE = _core.Envelope(SETTINGS.smoothing, SETTINGS.basis, **OPTIONS)


def features(levels, f0, weights):
    """Each frame's power is that which gives it its weight."""
    weights = np.asarray(weights, dtype=float)
    used, found, own, _ = ENVELOPE.analyse(levels, 14 * weights - 21, f0, weights > 0, 0)
    np.testing.assert_array_equal(used, np.flatnonzero(weights > 0))
    np.testing.assert_allclose(own, weights[used].clip(0.01, 1), atol=1e-6)
    return found


def slow_features(levels, f0, weights):
    levels, f0, weights = (values[weights > 0].astype(float) for values in (levels, f0, weights))
    padded = np.pad(10 ** (levels / 10), ((0, 0), (2, 0)))
    taps = SETTINGS.smoothing[np.minimum(f0 / 20 + 0.5, 30).astype(int)]
    powers = sum(taps[:, k] * padded[:, k : k + 32] for k in range(9))
    typical = np.average(np.sqrt(powers), axis=0, weights=weights) ** 2
    floored = np.maximum(10 * np.log10(powers / typical), -13)
    return (floored - np.average(floored, axis=0, weights=weights)) @ SETTINGS.basis


@st.composite
def passages(draw):
    count = draw(st.integers(1, 100))
    rng = np.random.default_rng(count)
    levels = rng.normal(-30, 12, (count, 40)).astype(np.float32)
    kinds = [levels, levels * 0, levels + 250, np.asfortranarray(levels), levels[[0] * count]]
    weights = rng.uniform(0.01, 1, count) * (np.arange(count) % 3 != 1)
    return draw(st.sampled_from(kinds)), rng.uniform(55, 700, count).astype(np.float32), weights


@given(passages())
def test_features_match_their_definition(passage):
    np.testing.assert_allclose(features(*passage), slow_features(*passage), atol=2e-3)


def test_extreme_and_empty_passages_give_finite_features():
    levels = np.float32([[-3e38] * 40, [3e38] * 40, [0] * 40])
    assert np.isfinite(features(levels, [np.nan, -1, np.inf], [1, 1e-9, 1])).all()
    assert np.isfinite(features(levels * np.nan, np.ones(3), np.ones(3))).all()
    assert features(levels, np.ones(3), np.zeros(3)).shape == (0, 20)
    assert features(levels[:0], [], []).shape == (0, 20)
    assert features(levels[:, :1], np.ones(3), np.ones(3)).shape == (3, 20)


@pytest.mark.parametrize(
    "call",
    [
        lambda: features(np.zeros((3, 40)), np.ones(2), np.ones(3)),
        lambda: features(np.zeros((3, 40)), np.ones(3), [1, np.nan, 1]),
        lambda: _core.syllable_sums([1, 1], [1, 1], [0, 2], [True, True]),
        lambda: _core.syllable_sums([1, 1], [1, 1], [0, -1], [True, True]),
        lambda: _core.syllable_unevenness(np.ones(11), [1, 1]),
        lambda: _core.syllable_unevenness(np.zeros(6), [1]),
        lambda: _core.Envelope(SETTINGS.smoothing[:0], SETTINGS.basis, **OPTIONS),
        lambda: _core.Envelope(SETTINGS.smoothing, np.zeros((32, 33)), **OPTIONS),
        lambda: _core.Mixture([1], [[0]], [[1]]).project([[1]], [[1]]),
    ],
)
def test_bad_calls_are_refused(call):
    with pytest.raises(ValueError, match=r"must|NaN"):
        call()


@given(st.integers(1, 70), st.integers(1, 22), st.sampled_from([0, 1, 7, 96, 203]))
def test_projected_frames_sum_to_the_linear_function_of_the_statistics(components, size, count):
    rng = np.random.default_rng(components)
    shape = (components, size)
    mixture = _core.Mixture(
        np.full(components, 1 / components), rng.normal(size=shape), np.ones(shape)
    )
    frames, linear = rng.normal(size=(size, count)).T, rng.normal(size=(components, size + 1))
    shares = mixture.project(frames, linear)
    expected = (mixture.posteriors(frames) * (linear[:, 0] + frames @ linear[:, 1:].T)).sum(axis=1)
    np.testing.assert_allclose(shares, expected, atol=1e-4)
    counts, sums, _ = mixture.statistics(frames)
    assert shares.sum() == pytest.approx((np.c_[counts, sums] * linear).sum(), abs=1e-2)


@pytest.mark.parametrize("count", [0, 1, 25, 26, 203])
def test_syllable_sums_match_their_definition(count):
    weights, values, f0 = np.random.default_rng(count).random((3, count), dtype=np.float32)
    f0, used, chosen = 100 + 100 * f0, 2 * np.arange(count), np.arange(2 * count) % 3 > 0
    kept = weights * chosen[used]
    terms = kept * np.array([np.ones(count), values, np.log(f0)])
    syllables = np.pad(terms, ((0, 0), (0, -count % 25))).reshape(3, -(-count // 25), 25).sum(2)

    def sums(rows):
        return np.r_[rows.sum(axis=1), (rows @ rows.T).ravel()]

    frames = values, weights, used, chosen
    np.testing.assert_allclose(_core.syllable_sums(*frames), sums(syllables[:2]), rtol=1e-6)
    found = _core.syllable_sums(*frames, f0)
    np.testing.assert_allclose(found[:12], sums(syllables), rtol=1e-6)
    histogram = np.bincount((120 * np.log2(f0 / 50)).astype(int), kept, 480)
    np.testing.assert_allclose(found[12:], histogram, rtol=1e-6)
    with pytest.raises(ValueError, match="must have shape"):
        _core.syllable_sums(np.zeros(count + 1), *frames[1:])


def test_unevenness_is_that_of_the_syllables_sums():
    values, f0 = np.random.default_rng(0).uniform(100, 200, (2, 8))
    frames = values.repeat(25), np.ones(200), np.arange(200), np.ones(200, bool), f0.repeat(25)
    found = _core.syllable_unevenness(_core.syllable_sums(*frames), [2, -300])
    assert found == pytest.approx((8, np.var(2 * values - 300 * np.log(f0))), rel=1e-4)
