"""Trains the network that tells speech from held vowels, whispers and other sounds.

Usage: python recipes/screening.py DATA_FOLDER, with femcore installed by `pip install -e .`

It reads no `test` recording and no "measure only" set. See docs/internals/screening.md.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from screening_network import fit
from screening_sounds.library import Library

from femcore._core import screening_cues
from femcore.audio import SAMPLE_RATE, read_audio
from femcore.features import Frames, FrontEnd, find_speech
from femcore.features.frames import BANDS
from femcore.features.reference import define_filters
from femcore.screening.network import BUNDLED_FILE, SOUNDS, encode

SEED = 0
EXAMPLES_PER_SHARE = 100
SAMPLED_FRAMES = 40
# Speech with less voice than this is never judged.
LEAST_VOICED_FRAMES = 30


def recordings(folder, query):
    rows = pd.read_csv(folder / "index.csv").query(f"split != 'test' & ({query})")
    return [read_audio(folder / path) for path in rows.path]


def stock(data):
    # Weighted toward takes like those that users record.
    takes = recordings(data / "readers", "source == 'restored'")
    takes += 3 * recordings(data / "readers", "source == 'natural'")
    takes += 5 * recordings(data / "languages", "split == 'background'")
    clips = recordings(data / "nonspeech", "split == 'train'")
    return Library(np.random.default_rng(SEED), takes, clips)


def passages(share, make):
    """Mostly from the native front end, and some from the slower reference."""
    front_end = FrontEnd("native", *define_filters())
    for number in range(int(share * EXAMPLES_PER_SHARE)):
        samples = make()
        slowly = number % 12 == 0 and len(samples) < 10 * SAMPLE_RATE
        own = replace(front_end, kind="reference") if slowly else front_end
        yield own.stream().push(samples, last=True)


def varied(rng, frames):
    """A further example at next to no cost: a part of the passage, through an equaliser."""
    kept = int(len(frames) * rng.uniform(0.5, 1))
    if kept >= 100 and len(frames) < 900:
        frames = frames[rng.integers(len(frames) - kept + 1) :][:kept]
    curve = np.interp(np.arange(BANDS), np.linspace(0, BANDS - 1, 7), rng.normal(0, 3, 7))
    return Frames(frames.index, frames.levels + curve, frames.power, frames.f0, frames.periodicity)


def train(labelled):
    """From pairs of one of SOUNDS and a passage's frames."""
    rng, examples = np.random.default_rng(SEED), []
    for sound, frames in labelled:
        for version in (frames, varied(rng, frames), varied(rng, frames)):
            speech = find_speech(version)
            judged = sound == "whisper" or speech.voiced.sum() >= LEAST_VOICED_FRAMES
            if judged or sound == "other":
                cues = screening_cues(speech, SAMPLED_FRAMES)
                examples.append((cues, SOUNDS.index(sound), 1 if judged else 0.3))
    return fit(*map(np.array, zip(*examples, strict=True)), rng, epochs=30)


def main(data):
    kinds = stock(data).kinds()
    layers = train(
        (sound, frames) for sound, share, make in kinds for frames in passages(share, make)
    )
    BUNDLED_FILE.write_bytes(encode(layers))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
