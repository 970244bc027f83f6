"""What one run of the server knows."""

import io
import secrets
from functools import lru_cache
from pathlib import Path

import platformdirs

from femcore.history import Library, Take
from femcore.history.library import DEFAULT_PERSON, DEFAULT_TASK
from femcore.history.store import holds_library
from femcore.models.model import ModelSource
from femcore.scoring.live import Stream
from femcore.scoring.timelines import WINDOW_SECONDS, Timeline, timeline

_MOST_WINDOWS = 40
_MOST_MICROPHONES = 2  # in as many tabs


class Site:
    """Without `folder`, takes stay in memory unless the user agrees, or once did, to keep them."""

    def __init__(self, folder: Path | None = None, model: ModelSource = "default") -> None:
        # Not the roaming profile, which Windows copies to a server.
        usual = platformdirs.user_data_path("femcore", appauthor=False, roaming=False)
        self.folder = (folder or usual).expanduser().absolute()
        self.asked = folder is not None or holds_library(self.folder)
        self.library = Library(self.folder if self.asked else None, model=model)
        self.secret = secrets.token_urlsafe(24)
        # Other accounts can read a browser's command line, so that gets a secret which works once.
        self.ticket: str | None = secrets.token_urlsafe(24)
        self.arriving = 0
        """Takes that are being received or scored."""
        self.place = DEFAULT_PERSON, DEFAULT_TASK
        """The person and task that a reload returns to."""
        for row in self.library.store.select(
            "SELECT person, task FROM takes ORDER BY number DESC LIMIT 1"
        ):
            self.place = row["person"], row["task"]
        self.live_stream = lru_cache(_MOST_MICROPHONES)(self._new_stream)
        """The stream of one opening of the microphone, by its name and its sample rate."""
        self._timeline = lru_cache(32)(self._trace)

    def timeline(self, take: Take) -> Timeline:
        return self._timeline(take.id, take.voice, take.seconds)

    def forget(self) -> None:
        """After a removal, so that nothing of the take stays in memory."""
        self._timeline.cache_clear()
        self.live_stream.cache_clear()

    def _new_stream(self, opening: str, sample_rate: float) -> Stream:
        return Stream(sample_rate, self.library.model)

    def _trace(self, take_id: str, voice: str | None, seconds: float) -> Timeline:
        # Longer windows for a longer take: a mean of short ones would not agree with its score.
        return timeline(
            io.BytesIO(self.library.store.audio(take_id)),
            model=self.library.model,
            window=max(WINDOW_SECONDS, seconds / _MOST_WINDOWS),
            voice=voice,
        )
