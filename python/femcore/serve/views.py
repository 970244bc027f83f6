"""Draws the page's views as HTML, in which users' text is escaped."""

import datetime
from functools import cache, partial
from typing import Annotated

import anyio.to_process
import jinja2
from pydantic import Field
from starlette.responses import HTMLResponse, Response

from femcore._util.extras import has_extra
from femcore._util.segment import Segment
from femcore.errors import FemcoreError, NoSpeechError
from femcore.history import LibraryError, Person
from femcore.measures.measuring import measure_together
from femcore.progress.figures import part_figures, praat_figures
from femcore.progress.series import Session
from femcore.progress.templating import progress_templates
from femcore.scoring.scales import readings_of
from femcore.scoring.scores import score
from femcore.serve.hints import hints
from femcore.serve.series import (
    beside_baseline,
    course_of,
    noted_for,
    open_recordings,
    series_by_model,
    series_take,
    view_of,
)
from femcore.serve.site import Site
from femcore.serve.targets import longest_turn, target_distances


def result(site: Site, person: Person, task: str, take: str = "") -> Response:
    """Shows the given take if it still belongs to that person and task, or else their latest."""
    found = site.library.takes(person, task, id=take)
    found = found or site.library.takes(person, task, limit=1, newest_first=True)
    if not found:
        return render("welcome.html", site, person, task=site.library.tasks.named(task, person))
    session = beside_baseline(site.library, found[0])
    earlier = session.before.takes_to_match
    open_recordings(site, session.takes + earlier)
    values: dict[str, object] = {"take": found[0], "session": session}
    values["course"] = course_of(found[0], *session.takes)
    values["vowels"] = [site.library.take(old.id).cues for old in earlier if not old.score]
    return render("result.html", site, person, measurable=has_extra("clinic"), **values)


def progress(site: Site, person: Person, task: str) -> Response:
    library = site.library
    takes = library.takes(person, task)
    all_series = series_by_model(library, person, takes)
    # The verdict rests on the same matching as the summary's does.
    if current := all_series.get(library.models.of(person.id).hash):
        for session in current.ends if current.ends[-1].baseline else []:
            open_recordings(site, session.takes_to_match)
    values = {
        "all_series": all_series,
        "kind": library.tasks.named(task, person).kind,
        "waiting": sum(bool(take.turns) for take in takes),
        "noted": noted_for(library, person),
        "drill_days": library.drills.daily_shares(person.id),
    }
    return render("progress.html", site, person, **values)


def takes(
    site: Site, person: Person, task: str, count: Annotated[int, Field(gt=0, lt=10**9)]
) -> Response:
    latest = site.library.takes(person, task, limit=count + 1, newest_first=True)
    return render("takes.html", site, person, takes=latest[:count], more=len(latest) > count)


def two_voices(site: Site, take: str, second_from: float | None = None) -> Response:
    """Splits a take on the user's word: by the sound, or at the second that they give."""
    found = site.library.take(take)
    audio, model = site.library.audio(found), site.library.models.of(found.person_id)
    turns = None
    if second_from is not None:
        if not 0 < second_from < found.seconds:
            raise LibraryError("that moment lies outside the take")
        turns = [
            Segment(start=0, end=second_from, voice="A"),
            Segment(start=second_from, end=found.seconds, voice="B"),
        ]
    try:
        voices = score(audio, model=model, voices=None if turns else 2, turns=turns).voices
    except NoSpeechError:  # Neither part of a short take may be enough.
        voices = []
    values = {"take": found, "voices": voices, "second_from": second_from}
    return render("two-voices.html", site, found.owner, **values)


async def measures(site: Site, take: str) -> Response:
    """Measures a take together with its baseline's first, so both get the same formant ceiling."""

    def open_pair() -> Session:
        session = beside_baseline(site.library, site.library.take(take))
        first = [old for old in session.before.takes if old.id][:1]
        open_recordings(site, first + session.takes)
        if not session.takes[0].recording.read_audio:
            raise LibraryError("the take's recording is not in the library")
        return Session(session.takes, baseline=Session(first))

    session = await anyio.to_thread.run_sync(open_pair)
    pair = [side for side in session.before.takes + session.takes if side.recording.read_audio]
    sources = [(side.recording.open(), side.recording.segment) for side in pair]
    # Praat runs in another process, since it would hold up live pitch for seconds.
    found = await anyio.to_process.run_sync(measure_together, sources)
    if isinstance(found[-1], FemcoreError):
        if found[-1].reason == "choose_voice":  # Its own message names an option of the command.
            raise LibraryError("the take holds more than one voice")
        raise found[-1]
    for side, measured in zip(pair, found, strict=True):
        side.measures = None if isinstance(measured, FemcoreError) else measured
    values = {"rows": praat_figures(session), "latest": found[-1], "compared": len(pair) > 1}
    shown = site.library.take(take)
    return render("measures.html", site, shown.owner, take=shown, **values)


def render(template: str, site: Site, person: Person, **values: object) -> Response:
    values |= {
        "view": view_of(site.library, person),
        "model_hash": site.library.models.of(person.id).hash,
        "hints": partial(hints, site.library),
    }
    return HTMLResponse(_templates().get_template(template).render(values))


@cache
def _templates() -> jinja2.Environment:
    names: dict[str, object] = {"series_take": series_take, "target_distances": target_distances}
    names |= {"readings_of": readings_of, "parse_date": datetime.date.fromisoformat}
    names["part_figures"] = part_figures
    return progress_templates("femcore.serve", longest_turn=longest_turn, **names)
