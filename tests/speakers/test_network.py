"""The core's points and network against plain NumPy."""

import numpy as np
import pytest

import femcore
from femcore import _core


def test_points_average_runs_of_voiced_frames_in_fours(low_samples):
    frames = femcore.load_model().front_end.stream().push(low_samples, last=True)
    frames = frames[frames.f0 > 0][:16]
    voiced = np.array([1, 1, 1, 1, 1, 0, 1, 0, 1, 1, 1, 1, 1, 1, 0, 0], dtype=bool)
    points, rows = _core.voice_points(frames.levels, frames.f0, frames.periodicity, voiced)
    assert rows.tolist() == [0, 8, 12]
    for point, own in zip(points, (frames[0:4], frames[8:12], frames[12:14]), strict=True):
        expected = [*own.levels.mean(axis=0), np.log(own.f0.mean()), own.periodicity.mean()]
        np.testing.assert_allclose(point, expected, rtol=1e-5)


@pytest.mark.parametrize("count", [0, 1, 25, 100])
def test_directions_match_the_reference(count):
    rng = np.random.default_rng(0)
    shapes = [(42, 96), (96, 128), (128, 32)]
    layers = [(rng.normal(0, 0.1, shape), rng.normal(size=shape[1])) for shape in shapes]
    points = rng.normal(-30, 25, (count, 42))
    values = points.copy()
    values[:, :40] = np.maximum(points[:, :40] - points[:, 4:28].mean(axis=1, keepdims=True), -35)
    for weights, biases in layers[:-1]:
        values = np.maximum(values @ weights + biases, 0)
    values = values @ layers[-1][0] + layers[-1][1]
    expected = values / np.linalg.norm(values, axis=1, keepdims=True)
    found = _core.VoiceNetwork([np.vstack(layer) for layer in layers]).directions(points)
    np.testing.assert_allclose(found, expected, atol=3e-4)  # of 16-bit products


@pytest.mark.parametrize("shapes", [[], [(41, 32)], [(42, 40), (41, 32)], [(42, 64)]])
def test_a_network_of_the_wrong_shape_is_refused(shapes):
    with pytest.raises(ValueError, match=r"layer|weights"):
        _core.VoiceNetwork([np.ones((inputs + 1, units)) for inputs, units in shapes])
