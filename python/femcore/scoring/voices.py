"""Gathers the evidence of each voice in a take: the core's, and what Python adds from passages."""

from collections.abc import Iterable
from numbers import Integral
from typing import NamedTuple

from femcore import _core
from femcore._util.arrays import Doubles, Pcm
from femcore._util.segment import Segment
from femcore.audio import SAMPLE_RATE, AudioStream, Outcome
from femcore.models.model import Model
from femcore.scorer import Scorer
from femcore.scoring.evidence import Evidence, Inspector, Passage
from femcore.speakers.names import voice_name
from femcore.speakers.turns import GivenTurns, Span, in_seconds, total_seconds


class VoiceEvidence(NamedTuple):
    name: str
    evidence: Evidence
    turns: list[Span]

    @property
    def scorable(self) -> bool:
        return self.evidence.sums.suffices


class _Examined(NamedTuple):
    """What Python adds to the evidence of one passage."""

    statistics: Doubles | float
    findings: tuple[object, ...]
    embedding: Doubles | float


class VoiceStream:
    """Push blocks from `read_segments(sides=True)`, then finish.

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
        self._model, self._inspectors, self._start, self._embed = model, inspectors, start, embed
        self._given = None if turns is None else GivenTurns(turns, start)
        self._examined: list[_Examined] = []
        self._scorer = Scorer(
            model.front_end,
            model.core,
            voices,
            self._given.in_frames() if self._given else (),
            bool(inspectors or embed or model.python_method),
        )

    def push(self, block: Pcm) -> None:
        self._examined += map(self._examine, self._scorer.push(block))

    def finish(self, audio: AudioStream | Outcome) -> list[VoiceEvidence]:
        """The voices, the most spoken first. Only given turns can leave none.

        `audio` says what reading the take found.
        """
        passages, found = self._scorer.finish(audio.clipped_fraction)
        self._examined += map(self._examine, passages)
        voices = []
        for number, (sums, frames, own) in enumerate(found):
            if self._given:
                end = self._start + sums.samples / SAMPLE_RATE
                name, turns = self._given.names[number], self._given.spans(number, end)
            else:
                name, turns = voice_name(number), in_seconds(frames, self._start)
            evidence = Evidence(sums, 0.0, total_seconds(turns), tuple(audio.warnings))
            for statistics, findings, embedding in map(self._examined.__getitem__, own):
                evidence.statistics += statistics
                evidence.findings += findings
                evidence.embedding += embedding
            voices.append(VoiceEvidence(name, evidence, turns))
        if not self._given:
            return voices
        heard = (voice for voice in voices if voice.turns)
        return sorted(heard, key=lambda voice: -voice.evidence.sums.speech_frames)

    def _examine(self, found: _core.Passage) -> _Examined:
        passage = Passage(found, self._model)
        speaking = passage.speech.speaking
        embedding: Doubles | float = 0.0
        if self._embed:
            from femcore.estimators.ivector import bundled

            embedding = bundled().analyse(passage.speech)(speaking)
        findings = tuple(inspect(passage) for inspect in self._inspectors)
        return _Examined(passage.statistics(speaking), findings, embedding)


def named_turns(voices: Iterable[VoiceEvidence]) -> list[tuple[float, float, str]]:
    """The start, the end and the name of every turn of the voices that can be scored."""
    scored = (voice for voice in voices if voice.scorable)
    return [(start, end, one.name) for one in scored for start, end in one.turns if end > start]


def check_voices(voices: int | None, turns: object) -> None:
    if voices is None:
        return
    if not (isinstance(voices, Integral) and voices >= 1):
        raise ValueError(f"voices must be a whole number from 1 up, not {voices!r}")
    if turns is not None:
        raise ValueError("turns already say how many voices there are: give turns or voices")
