import wave

import numpy as np
import pytest
from scipy.signal import lfilter

RATE = 16_000
FORMANTS = {"AA1": (730, 1090, 2440), "IY1": (270, 2290, 3010), "UW1": (300, 870, 2240)}
SENTENCE = ["S", "AA1", "F", "IY1", "S", "UW1", "F", "AA1", "S", "IY1"]
# Sex, F0 and the stretch of the formants. Speakers of one sex are twins.
VOICES = {
    "m1": ("M", 105, 1.0),
    "m2": ("M", 105, 1.0),
    "f1": ("F", 205, 1.18),
    "f2": ("F", 205, 1.18),
}


def synthesise(label, f0, stretch, random):
    """A vowel carries the voice. A consonant is the same noise in everyone."""
    count = RATE // 10
    if label not in FORMANTS:
        return random.normal(0, 0.02, count)
    samples = np.zeros(count)
    samples[:: round(RATE / f0 / random.uniform(0.9, 1.1))] = 1
    for formant in FORMANTS[label]:
        pole = 0.98 * np.exp(2j * np.pi * formant * stretch * random.uniform(0.97, 1.03) / RATE)
        samples = lfilter([1], np.poly([pole, pole.conjugate()]), samples)
    return 0.3 * samples / np.abs(samples).max() + random.normal(0, 1e-4, count)


@pytest.fixture(scope="session")
def index(tmp_path_factory):
    """Two men and two women say eight sentences, the first of them twice."""
    folder = tmp_path_factory.mktemp("corpus")
    random = np.random.default_rng(0)
    rows = ["path,speaker,sex,labels,sentence"]
    for speaker, (sex, f0, stretch) in VOICES.items():
        for take, sentence in enumerate([0, *range(8)]):
            name = f"{speaker}-{take}"
            samples = np.concatenate([synthesise(one, f0, stretch, random) for one in SENTENCE])
            with wave.open(str(folder / f"{name}.wav"), "wb") as file:
                file.setparams((1, 2, RATE, 0, "NONE", ""))
                file.writeframes((samples * 32767).astype("<i2").tobytes())
            # The margins keep a phone's frames clear of its neighbours.
            labels = [f"0.{i}2,0.{i}8,{one}" for i, one in enumerate(SENTENCE)]
            (folder / f"{name}.csv").write_text("\n".join(["start,end,phone", *labels]))
            rows.append(f"{name}.wav,{speaker},{sex},{name}.csv,s{sentence}")
    (folder / "index.csv").write_text("\n".join(rows) + "\n")
    return folder / "index.csv"
