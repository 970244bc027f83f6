"""The scoring that a worker does, wherever it runs."""

import io
import time
from contextlib import AbstractContextManager, closing, nullcontext
from typing import Any

import numpy as np

from femcore import __version__
from femcore.audio import SAMPLE_RATE, ChannelReader, Outcome, Source, read_segments
from femcore.audio.archives.members import Member
from femcore.batch.inputs.entries import Held
from femcore.batch.options import Options
from femcore.batch.workers.tasks import Answer, Heartbeat, Part, Task
from femcore.batch.workers.windows import Windows
from femcore.errors import AudioError, FemcoreError, NoSpeechError, TableError, one_line
from femcore.measures.columns import COLUMNS as MEASURES
from femcore.models.model import Model
from femcore.scoring.choice import choose_evidence
from femcore.scoring.evidence import Evidence
from femcore.scoring.pooling import Pools
from femcore.scoring.scores import Score, conclude_voices
from femcore.scoring.voices import VoiceEvidence, VoiceStream, named_turns
from femcore.speakers.names import ALL_VOICES

_NO_TURNS = "no file of turns has this recording's name, so femcore looked for the voices itself"


def answer_chunk(
    version: str,
    model: Model,
    options: Options,
    chunk: list[Task],
    seconds: float,
    heartbeat: Heartbeat = lambda patience=0: None,
) -> list[Answer]:
    """Answers tasks until `seconds` have passed, which leaves the rest free for other workers."""
    if version != __version__:
        raise FemcoreError(f"a worker has femcore {__version__}, where this machine has {version}")
    deadline = time.monotonic() + seconds
    answers = []
    for task in chunk:
        answers.append(_TaskScorer(model, options, task, heartbeat).answer())
        # Another worker may be further on in a compressed archive, and would have to start again.
        streamed = isinstance(task.inside, Member) and task.inside.streamed
        if time.monotonic() > deadline and not streamed:
            break
    return answers


def scored_part(score: Score, evidence: Evidence, seconds: float, options: Options) -> Part:
    vector = None
    if options.embed:
        from femcore.scoring.embeddings import embedding

        vector = embedding(evidence, options.embed).astype(np.float32)
    return Part("ok", "", "", seconds, score, round(evidence.turn_seconds, 3), vector)


class _TaskScorer:
    def __init__(self, model: Model, options: Options, task: Task, heartbeat: Heartbeat) -> None:
        self._model, self._options, self._task, self._heartbeat = model, options, task, heartbeat
        self._rate = task.inside.sample_rate if isinstance(task.inside, Held) else None
        self._windows = [Windows(segment, options.window) for segment in task.segments]
        self._pools: Pools[int] = Pools()

    def answer(self) -> Answer:
        if self._windows:
            self._score_recording()
        for pool, windows in zip(self._task.pools or (), self._windows, strict=False):
            if windows.parts[0].status == "ok":
                windows.parts = [Part("ok", evidence=self._pools.pop(pool, None))]
        return [windows.parts for windows in self._windows]

    def _score_recording(self) -> None:
        try:
            with self._open() as source:
                if self._task.turns:
                    from femcore.scoring.turn_checks import check_turns_fit

                    check_turns_fit(self._task.turns, ChannelReader(source, [None], self._rate))
                self._score_windows(source)
                for windows in self._windows if self._options.measures else ():
                    windows.parts = [self._measure(source, windows, p) for p in windows.parts]
        except Exception as error:
            for windows in self._windows:
                if not windows.finished:
                    windows.record([self._failure(error)])

    def _failure(self, error: Exception) -> Part:
        if not isinstance(error, AudioError | TableError):
            cause = one_line(f"scoring failed unexpectedly ({type(error).__name__}: {error})")
            return Part("unreadable", cause, "unexpected_error", accident=True)
        if isinstance(error.__cause__, OSError):
            return Part("unreadable", error.cause, "out_of_reach", unopened=(self._task.file,))
        return Part("unreadable", error.cause, error.reason or "bad_audio")

    def _open(self) -> AbstractContextManager[Any]:
        inside = self._task.inside
        if isinstance(inside, Member):
            from femcore.audio.archives.reading import open_member

            return open_member(self._task.file, inside, self._heartbeat)
        if inside is None:
            return nullcontext(self._task.file)
        return nullcontext(inside.content) if self._rate else io.BytesIO(inside.content)

    def _score_windows(self, source: Source) -> None:
        windows = self._windows
        streams: dict[int, VoiceStream] = {}
        samples = [0] * len(windows)
        items = read_segments(
            source,
            [segment.current() for segment in windows],
            sample_rate=self._rate,
            sides=self._options.voices != 1 and self._task.turns is None,
            as_stored=True,
            follow=lambda index: None if windows[index].finished else windows[index].current(),
            on_block=self._heartbeat,
        )
        with closing(items):
            for index, item in items:
                if not isinstance(item, Outcome):
                    if index not in streams:
                        streams[index], samples[index] = self._new_stream(windows[index]), 0
                    streams[index].push(item)
                    samples[index] += item.shape[-1]
                elif item.error:
                    streams.pop(index, None)
                    windows[index].record([self._failure(item.error)])
                else:
                    if self._options.turns and self._task.turns is None:
                        item = item._replace(warnings=[*item.warnings, _NO_TURNS])
                    voices, seconds = streams.pop(index).finish(item), samples[index] / SAMPLE_RATE
                    windows[index].record(self._score_voices(index, voices, seconds))
                    self._heartbeat()

    def _new_stream(self, windows: Windows) -> VoiceStream:
        as_one = windows.segment.voice == ALL_VOICES
        return VoiceStream(
            self._model,
            voices=1 if as_one else self._options.voices,
            turns=None if as_one else self._task.turns,
            start=windows.current().span[0],
            embed=self._options.embed,
        )

    def _score_voices(self, index: int, voices: list[VoiceEvidence], seconds: float) -> list[Part]:
        asked = self._task.segments[index].voice
        each = self._options.each_voice and asked is None and voices
        parts: list[Part] = []
        for name in [voice.name for voice in voices] if each else [asked]:
            try:
                if self._task.pools is not None:
                    evidence = choose_evidence(voices, self._model, name)
                    self._pools.add(self._task.pools[index], evidence)
                    return [Part("ok")]
                take = conclude_voices(voices, self._model, "", name)
                part = scored_part(take.score, take.evidence, seconds, self._options)
            except NoSpeechError as error:
                part = Part("no_speech", error.cause, error.reason, seconds)
                if each and len(voices) > 1:  # They share the audio, so say how much was refused.
                    own = voices[len(parts)].evidence.turn_seconds
                    part = part._replace(turn_seconds=round(own, 3))
            parts.append(part._replace(voice=name) if each else part)
        if self._options.save_turns:
            parts[0] = parts[0]._replace(turns=named_turns(voices))
        return parts

    def _measure(self, source: Source, windows: Windows, part: Part) -> Part:
        """Adds the clinical measures, even without a score, since a held vowel has only those."""
        from femcore.measures.measuring import measure

        if part.seconds is None:
            return part
        asked = part.within(windows.segment)
        self._heartbeat((asked["start"] or 0) + part.seconds)  # Praat does not report its progress.
        try:
            voices, turns = self._options.voices, self._task.turns
            found = measure(source, sample_rate=self._rate, voices=voices, turns=turns, **asked)
            cells = found.to_row()
        except Exception as error:  # The score is kept whatever Praat does.
            cause = error.cause if isinstance(error, FemcoreError) else one_line(repr(error))
            cells = {"measure_cautions": f"not measured: {cause}"}
        plain = {name: None if v is None else MEASURES[name](v) for name, v in cells.items()}
        return part._replace(figures=dict.fromkeys(MEASURES) | plain)
