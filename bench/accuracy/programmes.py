"""Builds broadcasts from recordings of single speakers, and measures how their voices are found."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

import femcore
from conversations import speakers, speech_level
from femcore.audio import SAMPLE_RATE, read_audio
from femcore.features import FRAME_RATE, track_pitch
from femcore.features.degradations.effects import telephone

NOBODY = -1


def score(samples, **options):
    return femcore.score(samples, sample_rate=SAMPLE_RATE, **options)


@dataclass
class Programme:
    samples: np.ndarray
    speech: np.ndarray
    """The same, without music."""
    turns: list
    """(first sample, end, the speaker's number)"""

    @cached_property
    def truth(self):
        """Each frame's speaker, where it is voiced."""
        voiced = track_pitch(self.speech, SAMPLE_RATE)[1] > 0
        spans = [(a / SAMPLE_RATE, b / SAMPLE_RATE, who) for a, b, who in self.turns]
        return np.where(voiced, frame_labels(spans, len(voiced)), NOBODY)

    @cached_property
    def true_scores(self):
        """Of each speaker alone, or NaN for one who is refused."""
        scores = np.full(self.truth.max() + 1, np.nan)
        for speaker in range(len(scores)):
            own = [self.speech[a:b] for a, b, who in self.turns if who == speaker]
            with suppress(femcore.NoSpeechError):
                scores[speaker] = float(score(np.concatenate(own), voices=1))
        return scores

    def measure(self):
        """The share that is scored rightly, the share on the right voice, and the count's ratio."""
        voices = score(self.samples).voices
        spoken = self.truth != NOBODY
        truth, found = self.truth[spoken], labels_of(voices, len(spoken))[spoken]
        scores = np.array([*map(float, voices), np.nan])
        rightly = np.abs(scores[found] - self.true_scores[truth]) <= 0.5
        return rightly.mean(), matched_share(truth, found), len(voices) / len(self.true_scores)

    def moved_by_a_cut(self, milliseconds=3):
        """The share of the voiced time that goes to another voice if the start is cut off."""
        spoken = self.truth != NOBODY
        whole, cut = (
            labels_of(score(self.samples[first:]).voices, len(spoken))[spoken]
            for first in (0, milliseconds * SAMPLE_RATE // 1000)
        )
        heard = (whole != NOBODY) & (cut != NOBODY)
        return (1 - matched_share(whole[heard], cut[heard])) * heard.mean()


def frame_labels(spans, count):
    """From (start, end, label) in seconds. A short turn within a long one is laid over it."""
    labels = np.full(count, NOBODY)
    for start, end, label in sorted(spans, key=lambda span: span[0] - span[1]):
        labels[round(start * FRAME_RATE) : round(end * FRAME_RATE) + 1] = label
    return labels


def labels_of(voices, count):
    return frame_labels([(*turn, n) for n, one in enumerate(voices) for turn in one.turns], count)


def matched_share(truth, found):
    """After the best one-to-one matching. What is nobody's counts as wrong."""
    shared = pd.crosstab(truth[found != NOBODY], found[found != NOBODY]).to_numpy()
    return shared[linear_sum_assignment(-shared)].sum() / len(truth)


class Broadcaster:
    """Makes programmes from one split's speakers and music."""

    def __init__(self, data, split, seed=0):
        self.rng = np.random.default_rng(seed)
        natural = f"split == '{split}' and source == 'natural'"
        self.readers = [one for _, one in speakers(data / "readers", f"{natural} and seconds >= 6")]
        self.presenters = [one for _, one in speakers(data / "long", f"split == '{split}'")]
        if split == "test":
            self.presenters += [one for _, one in speakers(data / "phones-en", "path == path")]
        clips = pd.read_csv(data / "nonspeech/index.csv").query("split == @split")
        paths = clips.path[clips.label.str.startswith("music")]
        self._music = [read_audio(data / "nonspeech" / path) for path in paths]

    def each_once(self):
        """10 to 30 speakers who each speak once, for 6 to 15 s."""
        people = self._cast(self.readers, self.rng.integers(10, 31))
        return self._mix([(who, self._part(one, 6, 15)) for who, one in enumerate(people)])

    def in_turns(self, *, produced=False):
        """6 to 10 speakers in turns of 1 to 10 s. Two have 40 s, and the others 6 to 15."""
        people = [self._part(one, 40, 40) for one in self._cast(self.presenters, 2)]
        people += self._cast(self.readers, self.rng.integers(4, 9))
        if produced:
            people[-2:] = map(telephone, people[-2:])
        return self._mix(self._alternate(people, 1, 10), produced=produced)

    def news_item(self):
        """100 s of a presenter, a reporter and seven others, of whom three have 2 s in all."""
        people = [self._part(one, 28, 28) for one in self._cast(self.presenters, 2)]
        lengths = [(2, 2)] * 3 + [(4, 6), (6, 10), (8, 12), (10, 14)]
        guests = self._cast(self.readers, len(lengths))
        people += [self._part(one, *own) for one, own in zip(guests, lengths, strict=True)]
        people[-1] = telephone(people[-1])
        return self._mix(self._alternate(people, 2, 10))

    def _cast(self, people, count):
        return [people[at] for at in self.rng.choice(len(people), count, replace=False)]

    def _part(self, samples, least, most):
        length = min(round(self.rng.uniform(least, most) * SAMPLE_RATE), len(samples))
        return samples[self.rng.integers(len(samples) - length + 1) :][:length]

    def _alternate(self, people, least, most):
        """Turns in a random order, until everyone's speech is used up."""
        left, turns = dict(enumerate(people)), []
        while left:
            others = [who for who in left if not turns or who != turns[-1][0]] or list(left)
            lengths = np.array([len(left[who]) for who in others])
            who = self.rng.choice(others, p=lengths / lengths.sum())
            length = round(self.rng.uniform(least, most) * SAMPLE_RATE)
            if len(left[who]) < length + least * SAMPLE_RATE:
                turns.append((who, left.pop(who)))
            else:
                turns.append((who, left[who][:length]))
                left[who] = left[who][length:]
        return turns

    def _mix(self, turns, *, produced=False):
        """Speakers lie within 3 dB of one level. A produced programme has jingles between some
        turns, and music 12 dB down under a third of its length or more."""
        gains = {}
        for who in dict(turns):
            own = np.concatenate([samples for speaker, samples in turns if speaker == who])
            gains[who] = 10 ** (self.rng.uniform(-3, 3) / 20) / speech_level(own)
        parts, spans, jingles, now = [], [], [], 0
        for number, (who, samples) in enumerate(turns):
            gap = round(self.rng.uniform(0, 0.5) * SAMPLE_RATE)
            if produced and (number == 0 or self.rng.random() < 0.12):
                gap = round(self.rng.uniform(2, 6) * SAMPLE_RATE)
                jingles.append((now, gap, 0))
            parts.append(np.pad(samples * gains[who], (gap, 0)))
            spans.append((now + gap, now + len(parts[-1]), who))
            now += len(parts[-1])
        speech = np.concatenate(parts) + self.rng.normal(0, 0.001, now)
        samples, bed = speech.copy(), round(self.rng.uniform(1 / 3, 1) * now)
        for first, length, down in [
            *jingles,
            (self.rng.integers(now - bed + 1), bed, 12),
        ] * produced:
            (piece,) = self._cast(self._music, 1)
            music = np.resize(np.roll(piece, self.rng.integers(len(piece))), length)
            samples[first : first + length] += (
                music * speech.std() / piece.std() / 10 ** (down / 20)
            )
        return Programme(*((0.05 * one).astype(np.float32) for one in (samples, speech)), spans)
