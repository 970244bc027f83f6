"""The page's calls that read or change the library."""

import datetime
import io
import json
from typing import Annotated, Any

from pydantic import AwareDatetime, Field
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from femcore.audio import SAMPLE_RATE, AudioStream
from femcore.audio.sources import recorded_at
from femcore.history import Person, Settings
from femcore.history.people import DEFAULT_PERSON
from femcore.history.records import Kind
from femcore.history.tasks import DEFAULT_TASK, DRILL_LISTS
from femcore.progress import wording
from femcore.serve.hints import hints
from femcore.serve.series import first_of_baseline
from femcore.serve.site import Site

MOST_MEGABYTES = 100
MOST_MINUTES = 10

Text = Annotated[str, Field(max_length=5000)]
_Figure = Annotated[float, Field(gt=-100_000, lt=100_000)]


def state(site: Site, id: str = "", task: str = "", position: int = -1) -> dict[str, object]:
    """What the page shows outside its views. A removed person or task is replaced by the first.

    The browser's history names a task by its `position` among the person's.
    """
    library = site.library
    people = library.people.all() or [site.newcomer]
    id, task = id or site.place[0], task or site.place[1]
    person = next((person for person in people if person.id == id), people[0])
    tasks = library.tasks.of(person)
    names = [known.name for known in tasks]
    task = dict(enumerate(names)).get(position, task)
    task = task if task in names else DEFAULT_TASK
    site.place = person.id, task
    count = "SELECT count(*) FROM takes WHERE person = ?"
    return {
        "people": [*map(vars, people)],
        "person": person.id,
        "name": person.name,
        "takeCount": library.store.select(count, person.id)[0][0],
        "tasks": [*map(vars, tasks)],
        "addedTasks": [added.name for added in library.tasks.added(person)],
        "task": task,
        "settings": library.people.settings(person).model_dump(),
        "hideNames": library.people.hide_names,
        "startingPoint": _starting_point(site, person, task),
        "modelNote": library.models.problem(person.id)
        + wording.model(library.models.of(person.id), library.people.hide_names),
        "drillLists": DRILL_LISTS,
        "folder": str(site.folder),
        "kept": library.store.folder is not None,
        "asked": site.asked,
        "arriving": site.arriving,
        "undoable": [*site.undo],
        "mostMegabytes": MOST_MEGABYTES,
        "mostMinutes": MOST_MINUTES,
    }


def _starting_point(site: Site, person: Person, task: str) -> dict[str, str] | None:
    """The first take that later ones are compared with, so that the page can say if it changes."""
    first = first_of_baseline(site.library, person, task)
    if not (first and first.recording.when):
        return None
    name = f"“{first.name}”," if first.name and not site.library.people.hide_names else "the take"
    when = wording.when(first.recording)
    return {"id": first.id or when, "text": f"{name} of {when}"}


def keep(site: Site, agreed: bool) -> None:
    if agreed and site.library.store.folder is None:
        site.library.store.move_to(site.folder)
    site.asked = True


def erase(site: Site) -> None:
    site.library.store.erase()
    site.undo.clear()
    site.forget()


def add_take(
    site: Site,
    body: bytes,
    id: str,
    person: Person,
    task: str,
    when: AwareDatetime,
    name: Text = "",
    device: Text = "",
    voice: str | None = None,
) -> Response:
    # A header's duration cannot be trusted, so the sound is decoded to just past the limit.
    most_seconds = MOST_MINUTES * 60
    blocks = AudioStream(body, end=most_seconds + 1)
    if sum(map(len, blocks)) > most_seconds * SAMPLE_RATE:
        raise HTTPException(413, f"it is longer than {MOST_MINUTES} minutes")
    # Copying a file renews its date, but not the one that a phone wrote inside it.
    when = min(when, (recorded_at(io.BytesIO(body)) or when).astimezone(when.tzinfo))
    take = site.library.add(
        body,
        id=id,
        person=person,
        task=task,
        when=when,
        name=name,
        device=device,
        voice=voice,
    )
    notices = [*hints(site.library, take).values()]
    if take.turns:
        notices.append("It holds several voices, and counts only once you choose which to follow.")
    return JSONResponse(take.id, headers={"Notices": json.dumps(notices)})


def update_take(
    site: Site,
    take: str,
    person: Person | None = None,
    task: str | None = None,
    when: datetime.datetime | None = None,
    note: Text | None = None,
    baseline: bool | None = None,
    voice: str | None = None,
) -> list[str]:
    """Gives what the user should know of the change."""
    given: dict[str, Any] = {"person": person, "task": task, "when": when, "note": note}
    given |= {"baseline": baseline, "voice": voice}
    changes = {key: value for key, value in given.items() if value is not None}
    if voice == "":  # The user is to be asked again.
        changes["voice"] = None
    before = site.library.take(take)
    after = site.library.update(before, **changes)
    notices = [*hints(site.library, after).values()] if when else []
    if before.baseline and not after.baseline and baseline is None:
        notices.append("The take has moved, so it is no longer part of a baseline.")
    return notices


def remaining_takes(site: Site, takes: str) -> list[str]:
    """Those of the ids, which are joined by commas, whose takes are still in the library."""
    return [id for id in takes.split(",") if site.library.store.has_take(id)]


def set_settings(site: Site, person: Person, changes: dict[str, Any]) -> None:
    people = site.library.people
    with site.library.store.writing():
        settings = Settings.model_validate(people.settings(person).model_dump() | changes)
        people.set_settings(person, settings)


def hide_names(site: Site, hidden: bool) -> None:
    site.library.people.hide_names = hidden


def add_person(site: Site, name: str) -> str:
    return site.library.people.add(name).id


def rename_person(site: Site, person: Person, name: str) -> str:
    site.library.people.rename(person, name)
    return person.id


def restore_person(site: Site, id: str, name: str, settings: Settings, hidden: bool) -> str:
    """Gives the id that a tab's person has after a restart, so that a waiting take can be saved.

    Only a library in memory has forgotten anyone. One on disk lacks a person because they were
    removed, or were the newcomer of an empty library.
    """
    people = site.library.people
    if site.library.store.folder:
        return site.newcomer.id if name == DEFAULT_PERSON and not people.all() else id
    is_newcomer = name == DEFAULT_PERSON
    person = (
        site.person(site.newcomer.id, writing=True) if is_newcomer else people.find_or_add(name)
    )
    people.set_settings(person, settings)
    people.hide_names |= hidden
    return person.id


def add_task(
    site: Site, person: Person, name: str, text: Text, kind: Kind, shared: bool = False
) -> str:
    return site.library.tasks.add(person, name, text, kind, shared=shared).name


def remove_task(site: Site, person: Person, task: str) -> None:
    site.library.tasks.remove(person, task)


def note_figure(
    site: Site, person: Person, date: datetime.date, name: str, value: _Figure | None
) -> None:
    site.library.figures.note(person.id, date, name, value)
