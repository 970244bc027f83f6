"""The resonance network against its slow definition."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from femcore import _core, load_model
from femcore.features import find_speech


def slow_read(layers, features, f0, weights):
    last = len(features) - 1
    centres = np.minimum(np.arange(last + 1) // 3 * 3 + 1, last)
    around = [features[(centres + step).clip(0, last)] for step in (-3, 0, 3)]
    values = np.column_stack([*around, np.log(f0[centres])])
    for layer in layers:
        outputs = values @ layer[:-1] + layer[-1]
        values = outputs.clip(0)
    return outputs[:, 0], (np.logaddexp(0, outputs[:, 1]) + 0.02) * weights


@given(
    st.integers(1, 32),
    st.lists(st.sampled_from([1, 15, 16, 48, 65, 192]), max_size=3),
    st.sampled_from([0, 1, 2, 4, 71, 72, 73, 200]),
)
def test_the_network_matches_its_definition(dimensions, widths, count):
    rng = np.random.default_rng(count)
    sizes = pairwise([3 * dimensions + 1, *widths, 2])
    layers = [rng.normal(0, inputs**-0.5, (inputs + 1, units)) for inputs, units in sizes]
    frames = rng.normal(size=(count, dimensions)), rng.uniform(60, 600, count), rng.random(count)
    found = _core.ResonanceNetwork(layers).read(*frames)
    np.testing.assert_allclose(found, slow_read(layers, *frames), atol=1e-3)  # 16-bit products


def test_an_input_of_another_scale_loses_no_digits():
    rng = np.random.default_rng(0)
    layers = [rng.normal(0, 0.3, shape) for shape in [(11, 64), (65, 2)]]
    features, f0, weights = rng.normal(size=(50, 3)), np.full(50, 100), np.ones(50)
    expected = slow_read(layers, features, f0, weights)
    scales = np.array([1e-4, 1, 1e4])
    layers[0][:9] /= np.tile(scales, 3)[:, np.newaxis]
    found = _core.ResonanceNetwork(layers).read(features * scales, f0, weights)
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_the_bundled_meter_reads_the_shift_of_its_definition_in_floats(low_samples):
    model = load_model()
    speech = find_speech(model.front_end.stream().push(low_samples, last=True))
    found = model.meter.settings.envelopes(speech)
    shifts, weights = slow_read(model.meter.layers, found.features, found.f0, found.weights)
    shift = model.meter.analyse(speech)(speech.voiced).shift
    assert shift == pytest.approx(np.average(shifts, weights=weights), abs=1e-4)


def test_huge_weights_and_impossible_frames_give_finite_values():
    network = _core.ResonanceNetwork([np.full((5, 3), 1e30), np.full((4, 2), 1e30)])
    frames = np.float32([[3e38], [-3e38], [np.nan], [0]] * 2), [0, -1, np.nan, 9] * 2, np.ones(8)
    assert np.isfinite(network.read(*frames)).all()


@pytest.mark.parametrize(
    "shapes", [[], [(5, 3)], [(6, 2)], [(5, 4), (4, 2)], [(5, 0), (1, 2)], [(5, 2000), (2001, 2)]]
)
def test_layers_that_do_not_fit_are_refused(shapes):
    with pytest.raises(ValueError, match="must"):
        _core.ResonanceNetwork([np.zeros(shape) for shape in shapes])


def test_frames_that_do_not_fit_are_refused():
    network = _core.ResonanceNetwork([np.zeros((5, 2))])
    for shapes in [((3, 2), 3, 3), ((3, 1), 2, 3), ((3, 1), 3, 2)]:
        with pytest.raises(ValueError, match="must have shape"):
            network.read(*map(np.ones, shapes))
