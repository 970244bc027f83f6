"""A take's score, and how score and pitch move within it, from one pass over the audio."""

import math
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from femcore._util.arrays import Floats, Integers
from femcore.audio import SAMPLE_RATE, Segment, Source
from femcore.features import FRAME_RATE
from femcore.features.warping import EnvelopeSample
from femcore.models.model import Model, ModelSource, load_model
from femcore.scoring.equipment import Equipment
from femcore.scoring.evidence import Evidence, Passage
from femcore.scoring.figures import Figures, figures_of
from femcore.scoring.pooling import Pools
from femcore.scoring.scores import Score, ScoredTake, Turns, read_take

if TYPE_CHECKING:
    from femcore.scoring.vowel_tokens import VowelToken

WINDOW_SECONDS = 3.0


@dataclass(frozen=True, kw_only=True)
class Window:
    """A part of a take. Too little voice, or a model that lacks it, leaves a field None."""

    start: float
    end: float
    """Both times are seconds from the start of the recording."""
    femininity: float | None = None
    pitch_score: float | None = None
    timbre_score: float | None = None
    f0_median_hz: float | None = None
    resonance_percent: float | None = None
    weight_db: float | None = None
    voice: str | None = None
    """The figures are those of the chosen voice, or else of the one that speaks most here."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Timeline:
    score: Score
    """The score of the whole take, as `femcore.score` gives it."""
    windows: list[Window]
    """They cover the take, in order and without overlap."""
    f0_hz: Floats = field(repr=False)
    """F0 every 10 ms from the first window's start. It is NaN where there is no voice."""
    equipment: Equipment = field(repr=False)
    envelopes: EnvelopeSample = field(repr=False)
    evidence: Evidence = field(repr=False)
    """This, `equipment` and `envelopes` belong to the same voice as `score`."""
    voices: list["Timeline"] = field(default_factory=list, repr=False)
    """If there are several voices, each has its timeline here, in the order of `score.voices`."""
    vowels: "list[VowelToken] | None" = field(default=None, repr=False)
    """Only a comparison looks for these, in the recordings that it reads."""

    def to_rows(self) -> list[dict[str, Any]]:
        """Return the windows as plain values that JSON or a data frame can hold."""
        return [dict(vars(window)) for window in self.windows]

    def to_dict(self) -> dict[str, Any]:
        """Return what the timeline adds to the score."""
        return {"timeline": self.to_rows()}

    def to_text(self) -> str:
        """Return the windows as an indented table."""
        heading = f"  {'seconds':^17}  score  F0 (Hz)  resonance  weight (dB)"
        lines = [heading + "  voice" * bool(self.voices)]
        for window in self.windows:
            score = "-" if window.femininity is None else f"{window.femininity:+.2f}"
            f0 = "-" if window.f0_median_hz is None else f"{window.f0_median_hz:.0f}"
            shift = "-" if window.resonance_percent is None else f"{window.resonance_percent:+.0f}%"
            weight = "-" if window.weight_db is None else f"{window.weight_db:+.0f}"
            times = f"{window.start:7.1f} - {window.end:<7.1f}"
            voice = f"  {window.voice}" if self.voices and window.voice else ""
            lines.append(f"  {times}  {score:>5}  {f0:>7}  {shift:>9}  {weight:>11}{voice}")
        return "\n".join(lines)


def timeline(
    source: Source,
    *,
    sample_rate: float | None = None,
    model: ModelSource = "default",
    start: float | None = None,
    end: float | None = None,
    channel: int | None = None,
    audio_track: int | None = None,
    voices: int | None = None,
    voice: str | None = None,
    turns: Turns | None = None,
    window: float = WINDOW_SECONDS,
) -> Timeline:
    """Score a take as a whole, and in windows of `window` seconds.

    A remainder of less than half a window joins the last one. The other arguments, and the
    errors, are those of `femcore.score`.
    """
    part = Segment(start=start, end=end, channel=channel, audio_track=audio_track, voice=voice)
    return read_timeline(
        source,
        part,
        load_model(model),
        sample_rate=sample_rate,
        voices=voices,
        turns=turns,
        window=window,
    )


def read_timeline(
    source: Source,
    segment: Segment,
    model: Model,
    *,
    window: float = WINDOW_SECONDS,
    most_windows: float = math.inf,
    **options: Any,
) -> Timeline:
    """Makes the timeline of a segment of `source`. The `options` are those of `read_take`."""
    tracer = Tracer(model, segment.start, window, most_windows)
    return tracer.conclude(read_take(source, segment, model, tracer.inspect, **options))


class _VoiceWindow(NamedTuple):
    """What one voice says in one window."""

    voiced_frames: int = 0
    figures: Window = Window(start=0, end=0)
    """Its times and the voice's name are filled in when the take has ended."""


class _Trace(NamedTuple):
    """One passage's part of a timeline. Windows are keyed by their first frames."""

    equipment: Equipment
    envelopes: EnvelopeSample
    frame_numbers: Integers
    f0: Floats
    finished: dict[int, _VoiceWindow]
    """These windows are scored at once, because their evidence would fill the memory."""
    unfinished: dict[int, Evidence]


class Tracer:
    """Makes a timeline: `inspect` each passage of a take, then `conclude`.

    Windows double in length until there are no more than `most_windows`.
    """

    FIELDS = ("timeline",)

    def __init__(
        self,
        model: Model,
        start: float | None,
        window: float = WINDOW_SECONDS,
        most_windows: float = math.inf,
    ) -> None:
        if not 1 <= window < math.inf:
            raise ValueError(f"window must be 1 second or more, not {window:g}")
        self._model, self._start = model, start or 0.0
        self._shortest, self._most = round(window * FRAME_RATE), most_windows
        self._by_passage: dict[int, _Trace | None] = {}

    def inspect(self, passage: Passage) -> None:
        voiced = passage.speech.voiced.any()
        self._by_passage[passage.number] = self._trace(passage) if voiced else None

    def conclude(self, take: ScoredTake) -> Timeline:
        frames = take.evidence.sums.samples * FRAME_RATE / SAMPLE_RATE
        traces = {voice.name: self._traces(voice.evidence) for voice in take.voices}
        windows = {name: self._score_voice(own, frames) for name, own in traces.items()}

        def build(score: Score, evidence: Evidence, names: list[str]) -> Timeline:
            f0 = np.full(math.floor(frames) + 1, np.nan, dtype=np.float32)
            for trace in (trace for name in reversed(names) for trace in traces[name]):
                f0.put(trace.frame_numbers, trace.f0, mode="clip")
            seconds, own = evidence.sums.samples / SAMPLE_RATE, self._traces(evidence)
            voiced_frames = [len(trace.f0) for trace in own]
            return Timeline(
                score=score,
                windows=self._lay_out({name: windows[name] for name in names}, seconds),
                f0_hz=f0,
                equipment=Equipment.join([trace.equipment for trace in own], voiced_frames),
                envelopes=EnvelopeSample.join([trace.envelopes for trace in own]),
                evidence=evidence,
            )

        chosen = take.score.chosen_voice
        whole = build(take.score, take.evidence, [chosen] if chosen in traces else list(traces))
        if len(take.voices) > 1:
            for score, voice in zip(take.score.voices, take.voices, strict=True):
                whole.voices.append(build(score, voice.evidence, [voice.name]))
        return whole

    def _trace(self, passage: Passage) -> _Trace:
        speech, frames = passage.speech, passage.speech.frames
        firsts = frames.index - frames.index % self._window_frames(frames.index[-1] - 1)
        spoken = np.unique(firsts[speech.speaking]).tolist()
        # The outer windows may go on in other passages, and the last may be a short remainder.
        inner = spoken[1:-2] if self._most == math.inf else []
        return _Trace(
            Equipment.of(speech),
            EnvelopeSample.of(speech, self._model.meter.settings, self._model.front_end.filterbank),
            frames.index[speech.voiced],
            frames.f0[speech.voiced],
            {first: self._score_window(passage.evidence(firsts == first)) for first in inner},
            {first: passage.evidence(firsts == first) for first in spoken if first not in inner},
        )

    def _traces(self, evidence: Evidence) -> list[_Trace]:
        return [trace for number in evidence.passages if (trace := self._by_passage[number])]

    def _window_frames(self, take_frames: float) -> int:
        length = self._shortest
        while _window_count(take_frames, length) > self._most:
            length *= 2
        return length

    def _score_voice(self, traces: list[_Trace], take_frames: float) -> dict[int, _VoiceWindow]:
        """Returns one voice's windows, by their numbers."""
        length = self._window_frames(take_frames)
        pools: Pools[int] = Pools()
        for trace in traces:
            for first, evidence in trace.unfinished.items():
                pools.add(min(first // length, _window_count(take_frames, length) - 1), evidence)
        windows = [(number, self._score_window(evidence)) for number, evidence in pools.items()]
        for trace in traces:
            windows += [(first // length, window) for first, window in trace.finished.items()]
        # Where two passages of a voice share a window, the larger part stands for it.
        return dict(sorted(windows, key=lambda item: item[1].voiced_frames))

    def _lay_out(self, voices: dict[str, dict[int, _VoiceWindow]], seconds: float) -> list[Window]:
        """Covers the take with windows, and gives each to the voice that speaks most in it."""
        length = self._window_frames(seconds * FRAME_RATE)
        count = _window_count(seconds * FRAME_RATE, length)
        starts = [number * length / FRAME_RATE for number in range(count)]
        edges = [round(self._start + time, 3) for time in (*starts, seconds)]
        windows = []
        for number, (start, end) in enumerate(pairwise(edges)):
            spoken = {name: own.get(number, _VoiceWindow()) for name, own in voices.items()}
            name = max(spoken, key=lambda name: spoken[name].voiced_frames)
            figures = spoken[name].figures
            voice = None if figures.femininity is None else name
            windows.append(replace(figures, start=start, end=end, voice=voice))
        return windows

    def _score_window(self, evidence: Evidence) -> _VoiceWindow:
        if not evidence.sums.suffices:
            return _VoiceWindow(evidence.sums.voiced_frames)
        found = figures_of(evidence, self._model, Figures)
        figures = Window(
            start=0,
            end=0,
            femininity=found.femininity,
            pitch_score=found.pitch_score,
            timbre_score=found.timbre_score,
            f0_median_hz=found.f0_median_hz,
            resonance_percent=found.resonance_percent,
            weight_db=found.weight_db,
        )
        return _VoiceWindow(evidence.sums.voiced_frames, figures)


def _window_count(take_frames: float, window_frames: int) -> int:
    return max(1, math.floor(take_frames / window_frames + 0.5))
