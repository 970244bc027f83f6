"""Turns a library's takes into the model of progress that the page and its reports show."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from femcore._util.segment import Segment
from femcore.errors import FemcoreError, NoSpeechError
from femcore.features import track_pitch
from femcore.history import Library, Person, Take
from femcore.history.saved_scores import SavedTake
from femcore.progress.charts import Course
from femcore.progress.series import Series, Session
from femcore.progress.takes import NotedFigure, Recording, SeriesTake
from femcore.progress.view import View
from femcore.scoring.scores import PERSONAL_WARNING
from femcore.scoring.timelines import Window
from femcore.serve.site import Site


def view_of(library: Library, person: Person, *, summary: bool = False) -> View:
    shared = library.people.settings(person).model_dump(exclude={"drill_items"})
    return View(**shared, numbered=library.people.hide_names, summary=summary)


def series_take(take: Take) -> SeriesTake:
    when = take.when if take.when is None or take.when.tzinfo else take.when.astimezone()
    recording = Recording(
        Segment(voice=take.voice),
        when,
        take.person,
        take.task,
        take.baseline,
        name=take.name,
        device=take.device,
    )
    warnings = recording.unexpected(take.score.warnings) if take.score else []
    return SeriesTake(
        recording,
        id="" if take.imported else take.id,
        score=take.score,
        pitch_hz=take.pitch.median if take.pitch else None,
        error=NoSpeechError(take.problem, reason=take.reason) if take.problem else None,
        # The page and its reports name the model once, and not beside each take.
        notes=take.damage + [text for text in warnings if text != PERSONAL_WARNING],
    )


def noted_for(library: Library, person: Person) -> list[NotedFigure]:
    return [NotedFigure(*figure) for figure in library.figures.of(person.id)]


def series_by_model(
    library: Library, person: Person, takes: list[Take], *, measuring: bool = False
) -> dict[str, Series]:
    """A series for each model, by its hash. Takes without a score go with the current model."""
    current = library.models.of(person.id).hash
    by_model: dict[str, list[SeriesTake]] = {current: []}
    for take in takes:
        by_model.setdefault(take.model_hash or current, []).append(series_take(take))
    found = {model: Series(own, measuring=measuring) for model, own in by_model.items() if own}
    return {model: series for model, series in found.items() if series.sessions}


def beside_baseline(library: Library, take: Take) -> Session:
    """The take as a session of its own, with the baseline that it had when it was recorded."""
    earlier = [] if take.baseline or not take.pitch else _possible_baseline(library, take)
    shown = series_take(take)
    ends = Series([*map(series_take, earlier), shown]).ends
    return Session([shown], baseline=ends[0] if len(ends) > 1 else None)


def first_of_baseline(library: Library, person: Person, task: str) -> SeriesTake | None:
    """The first of the takes that Progress counts from."""
    for latest in library.takes(person, task, limit=8, newest_first=True):
        if latest.pitch and latest.model_hash in (None, library.models.of(person.id).hash):
            takes = [*_possible_baseline(library, latest), latest]
            return Series(map(series_take, takes)).ends[0].takes[0]
    return None


def everyday_voice(library: Library, person: Person) -> Session | None:
    """The baseline of the first task of speech that has one."""
    for task in (task for task in library.tasks.of(person) if task.kind == "speech"):
        for take in library.takes(person, task.name, limit=8, newest_first=True):
            if take.score and not take.imported:
                session = beside_baseline(library, take)
                return session.baseline or session
    return None


def _possible_baseline(library: Library, take: Take) -> list[Take]:
    """The earlier takes that are marked or of the first days. A long history stays unread."""

    def comparable(takes: list[Take]) -> dict[tuple[float, int], Take]:
        alike = (other for other in takes if other.pitch and other.model_hash == take.model_hash)
        return {other.order: other for other in alike}

    limit = 1
    while True:
        limit *= 8
        first = library.takes(take.owner, take.task, limit=limit)
        dates = {other.when and other.when.date() for other in comparable(first).values()}
        if len(dates) > 1 or len(first) < limit:
            found = comparable(first + library.takes(take.owner, take.task, baseline=True))
            return [found[order] for order in sorted(found) if order < take.order]


def open_recordings(site: Site, takes: Iterable[SeriesTake]) -> None:
    """Gives the takes their audio and timelines. One whose audio is lost keeps its figures."""
    for take in (take for take in takes if take.id):
        read_audio = partial(site.library.store.audio, take.id)
        try:
            read_audio()
            take.recording = replace(take.recording, read_audio=read_audio)
            if take.score:
                model = site.library.models.of(site.library.take(take.id).person_id)
                take.timeline = site.timeline(take.id, take.recording.segment.voice, model)
                take.voices = [take.timeline]
        except FemcoreError as error:
            take.notes.append(error.cause)


def course_of(take: Take, opened: SeriesTake) -> Course | None:
    if take.imported:
        saved = SavedTake.model_validate_json(take.imported)
        return Course(saved.contour_hz, saved.windows)
    if opened.timeline:
        return Course.of(opened.timeline.f0_hz, opened.timeline.windows)
    if take.pitch and opened.recording.read_audio:
        _, f0_hz = track_pitch(opened.recording.open())
        return Course.of(f0_hz, [Window(start=0, end=take.seconds)])
    return None
