"""Draws training examples from recordings, altered copies of them, and synthetic sounds."""

import numpy as np

from screening_sounds import music, others, voices
from screening_sounds.parts import (
    RATE,
    cut,
    equaliser,
    faded,
    filtered,
    gain,
    log_uniform,
    mixed,
    noise,
    pick,
    recorded,
    silence,
    sped,
    unit,
)

# Each stock of slow-to-make sounds is reused, cut and recorded differently every time.
_STOCK = 400


class Library:
    def __init__(self, rng, takes, clips):
        """`takes` are recordings of speech, and `clips` recordings of anything else."""
        self.rng, self.takes, self.clips = rng, takes, clips
        self.voices = [voices.Voice.of(cut(rng, pick(rng, takes), 5)) for _ in range(_STOCK)]
        self.voices = [voice for voice in self.voices if np.count_nonzero(voice.f0) > 80]
        self.bands = [music.band(rng, 5) for _ in range(_STOCK)]
        self.altered = [voices.altered(rng, self.voice()) for _ in range(4 * _STOCK)]
        self.altered += [
            voices.changed_by_praat(rng, cut(rng, pick(rng, takes), 4)) for _ in range(_STOCK // 4)
        ]

    def kinds(self):
        """For each kind: its class, its share of the examples, and its maker."""
        rng = self.rng

        def synthetic(make):
            return lambda: self.rerecorded(make(rng, rng.uniform(2, 5)))

        def from_voice(make):
            return lambda: self.rerecorded(make(rng, self.voice()))

        return [
            ("speech", 28, lambda: self.spoken(self.take())),
            ("speech", 20, lambda: self.spoken(pick(rng, self.altered))),
            ("vowel", 7, from_voice(voices.held_vowels)),
            ("whisper", 5, self.whisper),
            ("other", 16, lambda: self.rerecorded(self.clip())),
            ("other", 4, synthetic(music.melody)),
            ("other", 3, lambda: self.rerecorded(self.band())),
            ("other", 3, self.song),
            ("other", 3, from_voice(voices.cry)),
            ("other", 7, synthetic(others.calls)),
            ("other", 3, synthetic(others.growls)),
            ("other", 1, synthetic(others.chirps)),
            ("other", 2, synthetic(others.hum)),
            ("other", 3, synthetic(others.engine)),
            ("other", 1.5, synthetic(others.siren)),
            ("other", 1.5, synthetic(others.beeps)),
            ("other", 2, synthetic(others.weather)),
        ]

    def voice(self):
        return pick(self.rng, self.voices)

    def take(self):
        x = cut(self.rng, pick(self.rng, self.takes), 8)
        return sped(x, log_uniform(self.rng, 0.7, 1.6)) if self.rng.random() < 0.3 else x

    def band(self):
        return sped(pick(self.rng, self.bands), log_uniform(self.rng, 0.75, 1.4))

    def clip(self):
        rng = self.rng
        x = cut(rng, pick(rng, self.clips), rng.uniform(3, 6))
        x = cut(rng, sped(x, log_uniform(rng, 0.4, 1.5)), 6) if rng.random() < 0.8 else x
        x = filtered(x[:: pick(rng, [1, 1, 1, -1])], equaliser(rng, 5))
        if rng.random() < 0.2:
            x = mixed(x, cut(rng, pick(rng, self.clips), 5), rng.uniform(0, 15))
        return x

    def backdrop(self, seconds):
        rng = self.rng
        makers = [others.hum, others.hum, others.engine, music.melody]
        if rng.random() < 0.4:
            return pick(rng, makers)(rng, min(seconds, 4))
        return pick(rng, [self.clip, self.band, lambda: noise(rng, 3 * RATE)])()

    def rerecorded(self, x):
        rng = self.rng
        if rng.random() < 0.15:
            x = mixed(x, self.backdrop(len(x) / RATE), rng.uniform(12, 30))
        return recorded(rng, x, least_snr=8)

    def spoken(self, x):
        rng = self.rng
        x = cut(rng, x, log_uniform(rng, 0.9, 9))
        setting = rng.random()
        if setting < 0.1:  # a list of words
            edges = np.cumsum(rng.uniform(0.35, 0.9, 8) * RATE).astype(int)
            words = np.split(x, edges[edges < len(x)])
            parts = [(faded(word, 0.02, 0.05), silence(rng.uniform(0.1, 0.8))) for word in words]
            x = np.concatenate([part for pair in parts for part in pair])
        elif setting < 0.27:
            return recorded(rng, mixed(x, self.backdrop(4), rng.uniform(6, 25)), least_snr=15)
        elif setting < 0.33 and len(x) > 2 * RATE:  # a long wait in a room that is not silent
            wait = unit(np.resize(self.backdrop(4), len(x) + int(rng.uniform(3, 25) * RATE)))
            wait *= gain(-rng.uniform(14, 35))
            wait[rng.integers(len(wait) - len(x)) :][: len(x)] += unit(x)
            return recorded(rng, wait, least_snr=20)
        elif setting < 0.38 and len(x) > 3 * RATE:  # a jingle, a cough or a long "um" beside it
            other = pick(rng, [self.backdrop(4), voices.held_vowels(rng, self.voice())])
            other = cut(rng, other, len(x) / RATE * rng.uniform(0.2, 0.8))
            x = np.r_[unit(x), unit(other) * gain(rng.uniform(-8, 4))]
        return recorded(rng, x, least_snr=0)

    def whisper(self):
        rng = self.rng
        return self.rerecorded(cut(rng, voices.whisper(rng, self.voice()), rng.uniform(2, 7)))

    def song(self):
        rng = self.rng
        x = mixed(voices.song(rng, self.voice()), self.band(), rng.uniform(-6, 7))
        return recorded(rng, x, least_snr=25)
