"""The library's public methods, which add, find, change and remove takes."""

import datetime
import json
import os
import re
import uuid
import warnings
from functools import cache
from pathlib import Path, PurePath
from typing import Any, BinaryIO, Self

from femcore.audio import Source
from femcore.audio.sources import source_name
from femcore.errors import AudioError, NoSpeechError
from femcore.history.analysis import analyse
from femcore.history.contents import Contents, merge
from femcore.history.drills import Drills
from femcore.history.export import export_files, missing_notice, write_export
from femcore.history.figures import Figures
from femcore.history.flac import to_flac
from femcore.history.importing import open_export
from femcore.history.listening import ListeningTests
from femcore.history.models import Models
from femcore.history.people import DEFAULT_PERSON, People, Who
from femcore.history.reader import analysis_columns, read_take
from femcore.history.records import Analysis, LibraryError, Take, time_columns
from femcore.history.saved_scores import read_saved
from femcore.history.store import Store
from femcore.history.tasks import ASSESSMENT, DEFAULT_TASK, Tasks
from femcore.models.model import Model, ModelSource, load_model

When = datetime.datetime | datetime.date | str

_TAKES = "SELECT *, (SELECT name FROM people WHERE id = person) AS person_name FROM takes"


class Library:
    """People's takes, in files that only their owner can read. Threads may share it.

    Args:
        folder: It is made if need be, and may hold other files. None keeps takes in memory only.
        model: The model to use from now on. By default, the one that the library last used. Takes
            that another model or release scored are scored again when they are read.

    Raises:
        LibraryError: The folder cannot be used. Every method may raise it too.
    """

    def __init__(
        self, folder: str | os.PathLike[str] | None, *, model: ModelSource | None = None
    ) -> None:
        given = None if model is None else load_model(model)
        self.store = Store(None if folder is None else Path(folder).expanduser().absolute())
        self.drills = Drills(self.store)
        self.figures = Figures(self.store)
        self.people = People(self.store)
        self.tasks = Tasks(self.store, self.people)
        self.listening_tests = ListeningTests(self.store)
        self.models = Models(self.store, self.people, given)

    @property
    def model(self) -> Model:
        """The model of everyone who has no personal one."""
        return self.models.of()

    def close(self) -> None:
        """Release the database. Every change is already saved."""
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def add(
        self,
        audio: Source,
        *,
        person: Who = DEFAULT_PERSON,
        task: str = DEFAULT_TASK,
        when: When | None = None,
        sample_rate: float | None = None,
        name: str | None = None,
        note: str = "",
        voice: str | None = None,
        id: str | None = None,
        device: str = "",
    ) -> Take:
        """Score a recording and keep it. Once this returns, a crash cannot lose it.

        Args:
            audio, sample_rate: As for `femcore.score`.
            person, task: Names. A task that the library does not know is taken to be speech.
            when: The time of recording, or by default now. Text is read as ISO 8601.
            name: Shown beside the take. By default, the file's name.
            voice: The voice to score, or "all". Where one must be chosen and is not, the take has
                a `problem` and no score until `update` chooses. "all" also accepts a vowel or a
                glide that was not recognised as a voice.
            id: 32 hexadecimal digits. Adding under the same id again adds nothing.
            device: The microphone's name. Weight gets no verdict across different ones.

        Raises:
            AudioError, NoSpeechError: As for `femcore.score`. Nothing is added.
        """
        if id is not None and not re.fullmatch("[0-9a-f]{32}", id):
            raise LibraryError("an id is 32 hexadecimal digits")
        if name is None:
            is_path = isinstance(audio, str | os.PathLike)
            name = PurePath(source_name(audio)).name if is_path else ""
        row = self._task_columns(task, person) | time_columns(when or datetime.datetime.now())
        flac, model = to_flac(audio, sample_rate), self.models.of(self.people.id_of(person))
        try:
            analysis = analyse(flac.data, row["kind"], voice, model)
        except (AudioError, NoSpeechError) as error:
            # An assessment needs no speech, since its vowels and glides have measures.
            if (row["task"], error.reason) != (ASSESSMENT, "sustained"):
                source = source_name(audio)
                raise type(error)(error.cause, source=source, reason=error.reason) from None
            analysis = Analysis(problem=error.cause, reason=error.reason)
        row |= {"id": id or uuid.uuid4().hex, "name": name, "note": note, "voice": voice}
        row |= {"seconds": flac.seconds, "damage": json.dumps(flac.damage), "device": device}
        row["person"] = self.people.find_or_add(person).id
        self.store.add(row | analysis_columns(analysis, model), flac.data)
        return self.take(row["id"])

    def takes(
        self,
        person: Who | None = None,
        task: str | None = None,
        *,
        id: str | None = None,
        baseline: bool = False,
        limit: int = -1,
        newest_first: bool = False,
    ) -> list[Take]:
        """The takes in order of recording: all, or those of one person, task or baseline."""
        given = {"id": id, "person": person and self.people.id_of(person)}
        if task:
            given["task"] = self.tasks.named(task, person or DEFAULT_PERSON).name
        wanted = {column: value for column, value in given.items() if value is not None}
        where = "".join(f" AND {column} = ?" for column in wanted) + " AND baseline = 1" * baseline
        order = "instant DESC, number DESC" if newest_first else "instant, number"
        query = f"{_TAKES} WHERE true {where} ORDER BY {order} LIMIT ?"
        rows = self.store.select(query, *wanted.values(), limit)
        model_of = cache(self.models.of)
        return [read_take(row, self.store, model_of(row["person"])) for row in rows]

    def take(self, id: str) -> Take:
        """The take with that id."""
        for take in self.takes(id=id):
            return take
        raise LibraryError("that take is no longer in the library", reason="no_take")

    def audio(self, take: Take) -> bytes:
        """The take's recording, as the content of a FLAC file."""
        return self.store.audio(take.id)

    def update(self, take: Take, **changes: Any) -> Take:
        """Change a take's `person`, `task`, `when`, `name`, `note`, `baseline` or `voice`."""
        person, task = changes.pop("person", take.owner), changes.pop("task", take.task)
        columns = time_columns(changes.pop("when")) if "when" in changes else {}
        for unknown in changes.keys() - {"name", "note", "baseline", "voice"}:
            raise TypeError(f"a take has no {unknown} to change")
        columns |= changes
        if task != take.task:
            columns |= self._task_columns(task, person)
        if columns.get("kind", take.kind) != take.kind and take.imported:
            raise LibraryError("an imported score can belong only to a task of speech")
        if not take.imported and (
            columns.get("kind", take.kind) != take.kind or "voice" in columns
        ):
            columns["analysed_with"] = None
        with self.store.writing():
            if (owner := self.people.find_or_add(person).id) != take.person_id:
                columns["person"] = owner
            if "person" in columns or columns.get("task", take.task) != take.task:
                columns.setdefault("baseline", False)
            self.store.update_take(take.id, columns)
            self.people.remove_bare_names()
        return self.take(take.id)

    def remove(self, *takes: Take | str) -> None:
        """Erase takes, given as they are or by id, at once. No trace stays in the folder."""
        ids = [take if isinstance(take, str) else take.id for take in takes]
        self.store.remove_takes([id for id in ids if self.store.has_take(id)])
        self.people.remove_bare_names()
        self.store.scrub()

    def export(self, folder: str | os.PathLike[str], *, person: Who | None = None) -> Path:
        """Write everyone's records, or one person's, as plain files that `import_takes` reads.

        It gives the path of the table that `femcore report` reads. It replaces nothing, and a
        failure leaves nothing behind. If recordings are missing from the library, it warns, and
        lists their takes in `missing-recordings.csv`.
        """
        if person is not None and not self.people.find(person):
            raise LibraryError(f"there is nobody called {person}")
        takes = self.takes(person)
        table = write_export(Path(folder), export_files(takes, person, self.store, self.people))
        if notice := missing_notice(takes, self.store):
            warnings.warn(notice, stacklevel=2)
        return table

    def import_takes(self, source: str | os.PathLike[str] | BinaryIO) -> list[Take]:
        """Add an export, as a folder or a zip file, and give those of its takes that are new.

        A person in it joins the one who has their id, their takes or else their name. Nothing that
        the library has is changed, not even a score, and a damaged export adds nothing.
        """
        with open_export(source) as contents:
            return [*map(self.take, merge(contents, self.store, self.people))]

    def import_scores(
        self,
        path: str | os.PathLike[str] | BinaryIO,
        *,
        person: Who = DEFAULT_PERSON,
        task: str = DEFAULT_TASK,
    ) -> list[Take]:
        """Add a file of saved scores, and give those of its takes that the person did not have.

        They have no audio, so they keep the score of their own model. The file's goal is used if
        the person has none, and a hidden score stays hidden. It hides names only if the library
        has nobody else.
        """
        saved = read_saved(path)
        found = self.tasks.named(task, person)
        if found.kind != "speech":
            raise LibraryError("saved scores can belong only to a task of speech")
        with self.store.writing():
            tables = saved.to_tables(vars(self.people.find_or_add(person)), found.name)
            return [*map(self.take, merge(Contents(tables), self.store, self.people))]

    def _task_columns(self, task: str, person: Who) -> dict[str, Any]:
        found = self.tasks.named(task, person)
        return {"task": found.name, "kind": found.kind}
