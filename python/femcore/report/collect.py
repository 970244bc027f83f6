"""Scores and measures the takes of a report."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from femcore._util.extras import has_extra, require_extra
from femcore._util.segment import Segment
from femcore._util.takes import Progress, for_each_take, no_progress
from femcore.audio.sources import source_name
from femcore.errors import AudioError, FemcoreError, NoSpeechError, TableError
from femcore.measures.measuring import measure_together
from femcore.models.model import Model, ModelSource, load_model
from femcore.panel.listeners import Heard
from femcore.phones.labels import Labels, read_labels, recognised
from femcore.progress.charts import MOST_WINDOWS
from femcore.progress.series import Series
from femcore.progress.takes import NotedFigure, Recording, SeriesTake
from femcore.report.recordings import read_recordings
from femcore.report.vowels import vowel_formants
from femcore.scoring.labelling import label_segment
from femcore.scoring.scores import require_choice
from femcore.scoring.timelines import read_timeline
from femcore.tables import Ratings, TableSource
from femcore.tables.header import column_key


class Tested(NamedTuple):
    """The result of a library's listening test, which has its own takes before and after."""

    verdict: str
    same_takes: bool
    """Whether they are the rated takes of the report's baseline and latest session."""


@dataclass(frozen=True)
class Collection:
    """Everything that one report shows."""

    series: list[Series]
    model: Model
    heard: Heard | None = None
    tested: Tested | None = None

    @property
    def left_out(self) -> list[SeriesTake]:
        """The takes that could not be used. Each has its `error`."""
        return [take for series in self.series for take in series.left_out]

    @property
    def is_conversation(self) -> bool:
        """Whether it is one undated recording of several voices, which are then shown apart."""
        first, *others = (take for series in self.series for take in series.takes)
        return not others and first.recording.when is None and len(first.voices) > 1


def collect_takes(
    paths: Iterable[str | os.PathLike[str]], *, model: ModelSource = "default"
) -> Collection:
    """Score files, each to be compared with the first."""
    return collect(Recording.of(paths), model=model)


def collect_table(table: TableSource, *, model: ModelSource = "default") -> Collection:
    """Score the takes of a table with `path` and `date`."""
    return collect(read_recordings(table), model=model)


def collect(
    recordings: Iterable[Recording],
    *,
    model: ModelSource = "default",
    voices: int | None = None,
    measures: bool = True,
    ratings: Ratings | None = None,
    progress: Progress = no_progress,
) -> Collection:
    """Score takes, and group them by person and task.

    Args:
        voices: How many voices each recording holds, where that is known.
        measures: Measure each baseline and latest session, if the `clinic` extra is installed.
        ratings: Listeners' ratings of some of the takes.
    """
    listed, loaded = list(recordings), load_model(model)
    if loaded.personal and len({column_key(take.person) for take in listed}) > 1:
        raise TableError("a personal model holds for its own client alone; name them with --client")
    label_files = list(dict.fromkeys(take.labels for take in listed if take.labels and measures))
    if label_files:
        require_extra("clinic", "a vowel chart")
    labels = dict(zip(label_files, read_labels(label_files), strict=True)) if label_files else {}
    indices = {_identity(take): at for at, take in enumerate(ratings.takes if ratings else [])}
    takes = [SeriesTake(take, rated=indices.get(_identity(take.segment))) for take in listed]
    if ratings and all(take.rated is None for take in takes):
        raise TableError("the ratings are of other takes: none has the same path, start and end")
    for_each_take(lambda take: _score(take, loaded, voices), takes, progress, "Scoring")

    people: dict[str, dict[str, list[SeriesTake]]] = {}
    for take in takes:
        tasks = people.setdefault(column_key(take.recording.person), {})
        tasks.setdefault(column_key(take.recording.task).rstrip("."), []).append(take)
    measuring = measures and has_extra("clinic")
    found = [
        Series(own, measuring=measuring) for tasks in people.values() for own in tasks.values()
    ]
    for series in found:
        series.noted = [
            NotedFigure(take.date, *figure)
            for take in listed
            if take.date and column_key(take.person) == column_key(series.person)
            for figure in take.figures.items()
        ]
    for series in progress(found, len(found), "Measuring") if measuring else []:
        measure_ends(series, labels, voices)
    return Collection(found, loaded, Heard.of(ratings.judgements) if ratings else None)


def measure_ends(series: Series, labels: Mapping[Path, Labels], voices: int | None = None) -> None:
    """Adds Praat's measures to the baseline and the latest session, under one formant ceiling."""
    takes = [take for session in series.ends for take in session.takes + session.sustained]
    takes = [take for take in takes if take.recording.segment.path or take.recording.read_audio]
    sources = [(take.recording.open(), take.recording.segment) for take in takes]
    for take, measures in zip(takes, measure_together(sources, voices=voices), strict=True):
        if isinstance(measures, FemcoreError):
            take.notes.append(f"it was not measured: {measures.cause}")
            continue
        take.measures = measures
        take.notes += [warning for warning in measures.warnings if warning not in take.notes]
        if file := take.recording.labels:
            if take.timeline and take.recording.segment.end is None:
                labels[file].require_fit(take.timeline.windows[-1].end)
            take.vowels = vowel_formants(measures, labels[file].phones)
        elif take.score:
            found = label_segment(take.recording.open(), take.recording.segment)
            take.vowels = vowel_formants(measures, recognised(found))


def _score(take: SeriesTake, model: Model, voices: int | None) -> None:
    source, segment = take.recording.open(), take.recording.segment
    try:
        timeline = read_timeline(source, segment, model, voices=voices, most_windows=MOST_WINDOWS)
        take.voices = timeline.voices if timeline.voices and segment.voice is None else [timeline]
        take.notes = [*take.recording.unexpected(timeline.score.warnings), *take.recording.notes]
        require_choice(timeline.score, source_name(segment.path))
        take.score, take.timeline = timeline.score, timeline
    except (AudioError, NoSpeechError) as error:
        take.error = error


def _identity(segment: Segment) -> Segment:
    return replace(segment, path=os.path.realpath(segment.path), start=segment.start or None)
