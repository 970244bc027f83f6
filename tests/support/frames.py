"""Frames and models for tests of the core."""

import numpy as np

import femcore
from femcore import _core
from femcore.scorer import core_model

NATIVE = femcore.load_model().front_end
COLUMNS = ("index", "levels", "power", "f0", "periodicity", "clipped")


def frames_of(samples, front_end=NATIVE):
    return front_end.stream().push(np.float32(samples), last=True)


def made_frames(count, **given):
    """With the given columns, and plain values in the others."""
    plain = {"index": np.arange(count), "levels": np.zeros((count, 40)), "power": np.zeros(count)}
    plain |= {"f0": np.full(count, 100.0), "periodicity": np.ones(count)}
    return _core.Frames(**plain | given)


def joined(parts):
    """Each column of several runs of frames, by name."""
    return {name: np.concatenate([getattr(one, name) for one in parts]) for name in COLUMNS}


def unscreened(frames, meter=None, method=None):
    """A passage in which every sound counts as speech."""
    return _core.Passage(core_model(NATIVE, meter, method, screened=False), frames)
