"""Gathers the evidence of each voice in a take, in one pass and in flat memory."""

from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from numbers import Integral
from operator import add
from typing import NamedTuple

from femcore._util.arrays import Integers, Pcm
from femcore._util.segment import Segment
from femcore.audio import SAMPLE_RATE, AudioStream, Outcome
from femcore.features import FRAME_RATE, Frames, PassageCutter, PassageStream
from femcore.features.frames import HOP
from femcore.models.model import Model
from femcore.scoring.evidence import Evidence, Inspector, Passage
from femcore.scoring.pooling import Pools
from femcore.screening import LEAST_VOICED_SECONDS
from femcore.speakers.finder import MOST_VOICES, VoiceFinder, voice_name
from femcore.speakers.sides import SidePassages
from femcore.speakers.turns import NOBODY, GivenTurns, Runs, Span, join_runs, speech_runs

_WHOLE = -2  # the track that has all the speech, as one voice


class VoiceEvidence(NamedTuple):
    name: str
    evidence: Evidence
    turns: list[Span]

    @property
    def scorable(self) -> bool:
        return self.evidence.pitch.frames >= LEAST_VOICED_SECONDS * FRAME_RATE


class VoiceStream:
    """Push blocks from `read_segments(sides=True)`, then finish.

    A passage with several voices is taken apart, and each voice's frames wait until they fill a
    passage of their own, so that no voice is normalised on another's speech.

    Args:
        voices: Their number, if known.
        turns: Who speaks when, if known.
        start: Where the take begins, in the recording's seconds.
        embed: A kind of embedding to gather statistics for.
    """

    def __init__(
        self,
        model: Model,
        *inspectors: Inspector,
        voices: int | None = None,
        turns: Iterable[Segment] | None = None,
        start: float = 0.0,
        embed: str | None = None,
    ) -> None:
        check_voices(voices, turns)
        self._model, self._inspectors, self._start = model, inspectors, start
        self._embed = embed
        self._given = None if turns is None else GivenTurns(turns, start)
        self._finder = VoiceFinder(voices) if turns is None and voices != 1 else None
        self._passages = PassageStream(model.front_end)
        self._sides: SidePassages | None = None
        self._evidence: Pools[int] = Pools()
        self._runs: dict[int, Runs] = defaultdict(list)
        self._waiting: dict[int, PassageCutter] = defaultdict(PassageCutter)
        self._samples = 0

    def push(self, block: Pcm) -> None:
        if block.ndim == 2 and self._finder:
            self._sides = self._sides or SidePassages(self._model.front_end, self._samples // HOP)
            for side, frames in self._sides.push(block[1:]):
                self._share(frames, side=side)
        self._samples += block.shape[-1]
        for frames in self._passages.push(block if block.ndim == 1 else block[0]):
            self._add(frames)

    def finish(self, audio: AudioStream | Outcome) -> list[VoiceEvidence]:
        """The voices, the most spoken first. Only given turns can leave none.

        `audio` says what reading the take found.
        """
        for frames in self._passages.finish():
            self._add(frames)
        for side, frames in self._sides.finish() if self._sides else ():
            self._share(frames, side=side)
        voices = self._given_voices(self._given) if self._given else self._found_voices()
        for _, evidence, _ in voices:
            evidence.samples = self._samples
            evidence.clipped_samples = audio.clipped_fraction * self._samples
            evidence.audio_warnings = tuple(audio.warnings)
        return voices

    def _add(self, frames: Frames) -> None:
        if self._given:
            self._part(frames, self._given.label(frames))
            return
        passage = Passage(frames, self._model)
        found = self._examine(passage)
        self._keep(_WHOLE, *found)
        if self._sides and len(frames) and frames.index[-1] >= self._sides.first_frame:
            self._share(frames[frames.index < self._sides.first_frame])
        else:
            self._share(frames, passage, found)

    def _share(
        self,
        frames: Frames,
        passage: Passage | None = None,
        found: tuple[Evidence, Runs] | None = None,
        side: int | None = None,
    ) -> None:
        """Finds whose the frames are. `passage` and `found` spare work that is already done."""
        passage = passage or Passage(frames, self._model)
        if self._finder and passage.screening.usable:
            labels = self._finder.label(passage.speech, side)
            if isinstance(labels, int):
                self._keep(labels, *(found or self._examine(passage)))
            elif labels is not None:
                self._part(frames, labels)

    def _part(self, frames: Frames, labels: Integers) -> None:
        for track in sorted(set(labels.tolist()) - {NOBODY}):
            self._fill(track, self._waiting[track].push(frames[labels == track]))

    def _fill(self, track: int, passages: list[Frames]) -> None:
        for frames in passages:
            self._keep(track, *self._examine(Passage(frames, self._model)))

    def _examine(self, passage: Passage) -> tuple[Evidence, Runs]:
        evidence = passage.evidence()
        if self._inspectors:
            evidence.findings = tuple(one(passage) for one in self._inspectors)
        if not passage.screening.usable:
            return evidence, []
        if self._embed:
            from femcore.estimators.ivector import bundled

            collect = bundled().analyse(passage.speech)
            evidence.embedding = collect(passage.speech.speaking)
        return evidence, speech_runs(passage.speech)

    def _keep(self, track: int, evidence: Evidence, runs: Runs) -> None:
        self._evidence.add(track, evidence)
        self._runs[track] += runs

    def _flush(self) -> None:
        for track, cutter in self._waiting.items():
            self._fill(track, cutter.finish())

    def _given_voices(self, given: GivenTurns) -> list[VoiceEvidence]:
        self._flush()
        end = self._start + self._samples / SAMPLE_RATE
        return _most_spoken_first(
            VoiceEvidence(given.names[track], evidence, given.spans(track, end))
            for track, evidence in self._evidence.items()
        )

    def _found_voices(self) -> list[VoiceEvidence]:
        if self._finder and (count := self._finder.track_count) > 1:
            self._flush()
            heard = {track: one for track, one in self._evidence.items() if one.pitch.frames}
            shifts = [heard[n].resonance.shift if n in heard else 0.0 for n in range(count)]
            groups = ([n for n in group if n in heard] for group in self._finder.voices(shifts))
            voices = (self._voice(tracks) for tracks in groups if tracks)
            kept = _most_spoken_first(voice for voice in voices if voice.scorable)
            if len(kept) > 1:
                return [one._replace(name=voice_name(rank)) for rank, one in enumerate(kept)]
        return [self._voice([_WHOLE])]

    def _voice(self, tracks: list[int]) -> VoiceEvidence:
        evidence = reduce(add, map(self._evidence.__getitem__, tracks))
        turns = join_runs(reduce(add, map(self._runs.__getitem__, tracks)), self._start)
        return VoiceEvidence(voice_name(0), evidence, turns)


def _most_spoken_first(voices: Iterable[VoiceEvidence]) -> list[VoiceEvidence]:
    return sorted(voices, key=lambda voice: -voice.evidence.speech_frames)


def check_voices(voices: int | None, turns: object) -> None:
    if voices is None:
        return
    if not (isinstance(voices, Integral) and 1 <= voices <= MOST_VOICES):
        raise ValueError(f"voices must be a whole number from 1 to {MOST_VOICES}, not {voices!r}")
    if turns is not None:
        raise ValueError("turns already say how many voices there are: give turns or voices")
