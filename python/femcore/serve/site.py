"""The state of one run of the server: its library, its secret and its caches."""

import secrets
import uuid
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

import platformdirs

from femcore._util.segment import Segment
from femcore.history import Library, Person
from femcore.history.folder import holds_library
from femcore.history.people import DEFAULT_PERSON
from femcore.history.tasks import DEFAULT_TASK
from femcore.models.model import Model, ModelSource
from femcore.progress.charts import MOST_WINDOWS
from femcore.scoring.live import Stream
from femcore.scoring.timelines import Timeline, read_timeline

# Each tab of the browser can have a microphone open.
_MOST_MICROPHONES = 2


class Site:
    """Without `folder`, takes stay in memory unless the user agrees, or once did, to keep them."""

    def __init__(self, folder: Path | None = None, model: ModelSource | None = None) -> None:
        # The roaming profile is avoided, since Windows copies it to a server.
        usual = platformdirs.user_data_path("femcore", appauthor=False, roaming=False)
        self.folder = (folder or usual).expanduser().absolute()
        self.asked = folder is not None or holds_library(self.folder)
        self.library = Library(self.folder if self.asked else None, model=model)
        self.secret = secrets.token_urlsafe(24)
        self.tickets: set[str] = set()
        """Those that no tab has used yet."""
        self.arriving = 0
        """How many takes are being received or scored."""
        self.newcomer = Person(uuid.uuid4().hex, DEFAULT_PERSON)
        """Whom an empty library shows. They are stored only once something is theirs."""
        self.undo: dict[str, Callable[[], None]] = {}
        """What can still be undone, by the token that the page was given."""
        self.place = "", DEFAULT_TASK
        """The id of the person, and the task, that a new tab opens with."""
        for row in self.library.store.select(
            "SELECT person, task FROM takes ORDER BY number DESC LIMIT 1"
        ):
            self.place = row["person"], row["task"]
        self.live_stream = lru_cache(_MOST_MICROPHONES)(self._new_stream)
        """The stream of one opening of the microphone, by its name and its sample rate."""
        self.timeline = lru_cache(32)(self._read_timeline)
        """The timeline of a take, by its id, its chosen voice and its model."""

    def new_ticket(self) -> str:
        """Gives a secret that works once, since other accounts can read a browser's arguments."""
        self.tickets.add(ticket := secrets.token_urlsafe(24))
        return ticket

    def person(self, id: str, *, writing: bool = False) -> Person:
        """A tab may still hold the id of someone who was removed, which is then refused."""
        people = self.library.people
        if id != self.newcomer.id:
            return people.with_id(id)
        if not writing:
            return self.newcomer
        with self.library.store.writing():
            person = people.find(DEFAULT_PERSON) or people.add(DEFAULT_PERSON, id)
        self.newcomer = Person(uuid.uuid4().hex, DEFAULT_PERSON)
        return person

    def forget(self) -> None:
        """Empties the caches, so that nothing of a removed take stays in memory."""
        self.timeline.cache_clear()
        self.live_stream.cache_clear()

    def _new_stream(self, opening: str, sample_rate: float) -> Stream:
        return Stream(sample_rate, self.library.model)

    def _read_timeline(self, take_id: str, voice: str | None, model: Model) -> Timeline:
        audio = self.library.store.audio(take_id)
        return read_timeline(audio, Segment(voice=voice), model, most_windows=MOST_WINDOWS)
