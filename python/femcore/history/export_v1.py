"""Reads an export of version 1, which has only tables, audio and saved scores."""

import datetime
import io
import re
import uuid
from collections.abc import Iterator

import numpy as np

from femcore.audio import ChannelReader
from femcore.errors import FemcoreError, NoSpeechError
from femcore.features import track_pitch
from femcore.history.contents import ID_DIGITS, Contents, Row
from femcore.history.manifest import MANIFEST, Files
from femcore.history.records import Kind, LibraryError, clean_name, time_columns
from femcore.history.saved_scores import read_saved
from femcore.history.tasks import DEFAULT_TASK, STANDARD_TASKS
from femcore.scoring.differences import semitones
from femcore.scoring.scores import score
from femcore.speakers.names import ALL_VOICES
from femcore.tables import Row as TableRow
from femcore.tables import from_text_cell, read_table
from femcore.tables.dates import read_dates, read_time
from femcore.tables.reader import Upload

LISTINGS = re.compile(r"takes\.csv|vowels-and-glides\.csv|saved-scores-\d+\.json")

_AUDIO_NAME = re.compile(rf"audio/[\d-]+-([0-9a-f]{{{ID_DIGITS}}})\.flac")
_COLUMNS = ("path", "date", "client", "task", "baseline", "voice", "note", "original_name")
_LEAST_GLIDE_SEMITONES = 7


def read_version_1(files: Files) -> Contents:
    contents = Contents({"people": [], "takes": [], "preferences": []})
    kinds: dict[str, Kind] = {task.name: task.kind for task in STANDARD_TASKS}
    for name in sorted(filter(LISTINGS.fullmatch, files)):
        if name.endswith(".json"):
            saved = read_saved(io.BytesIO(files[name]()))
            person = {"id": uuid.uuid4().hex, "name": clean_name(saved.person)}
            for table, rows in saved.to_tables(person, DEFAULT_TASK).items():
                contents.tables[table] += rows
            continue
        for row, when in _dated_rows(Upload(name, files[name]())):
            take = _take(row, files) | time_columns(when)
            audio = contents.audio[take["id"]] = files[row.text("path")]
            # The table of vowels and glides does not say which of the two an added task is.
            if name != "takes.csv" and take["task"] not in kinds:
                kinds[take["task"]] = _vowel_or_glide(audio())
            take["kind"] = "speech" if name == "takes.csv" else kinds[take["task"]]
            take["person"] = _person_id(contents.tables["people"], row)
            contents.tables["takes"].append(take)
    return contents


def _dated_rows(file: Upload) -> Iterator[tuple[TableRow, datetime.datetime]]:
    table = read_table(file, required=_COLUMNS, optional=["f0_median_hz", "device"])
    if table.has("device"):  # Only a later export has this, and its tables alone would lose much.
        raise LibraryError(f"{MANIFEST} is missing from it: copy or export it again")
    rows = list(table)
    for row, date in zip(rows, read_dates(rows, "date"), strict=True):
        yield row, datetime.datetime.combine(date, read_time(row.text("date")) or datetime.time())


def _take(row: TableRow, files: Files) -> Row:
    named = _AUDIO_NAME.fullmatch(row.text("path"))
    if not named:
        raise row.error("path", "is not a recording that femcore exported")
    if named[0] not in files:
        raise row.error("path", "is missing: copy it again, or remove its row if it is lost")
    audio = files[named[0]]()
    try:
        reader = ChannelReader(audio, [None], own_rate=True)
        seconds = max(blocks[0].stop for blocks in reader) / reader.rate
        is_whole = audio.startswith(b"fLaC") and not reader.damage.warnings(0, np.inf, seconds)
    except FemcoreError:
        is_whole = False
    if not is_whole:
        raise LibraryError(f"{named[0]} is damaged: copy or export it again")
    return {
        "id": named[1].ljust(32, "0"),
        "task": clean_name(from_text_cell(row.name("task"))),
        "name": from_text_cell(row.cell("original_name")),
        "note": from_text_cell(row.cell("note")),
        "baseline": row.text("baseline").lower() == "yes",
        "voice": _voice_today(audio, row),
        "seconds": seconds,
        "imported": None,
    }


def _person_id(people: list[Row], row: TableRow) -> str:
    name = clean_name(from_text_cell(row.name("client")))
    if all(person["name"] != name for person in people):
        people.append({"id": uuid.uuid4().hex, "name": name, "settings": None})
    return str(next(person["id"] for person in people if person["name"] == name))


def _voice_today(audio: bytes, row: TableRow) -> str | None:
    """A chosen voice may have another letter now, so it is found again by its pitch."""
    voice = row.text("voice")
    if voice in ("", ALL_VOICES) or not (hertz := row.optional_number("f0_median_hz", largest=999)):
        return voice or None
    try:
        voices = score(audio).voices
    except NoSpeechError:
        return None
    return min(voices, key=lambda found: abs(semitones(found.f0_median_hz, hertz))).name


def _vowel_or_glide(audio: bytes) -> Kind:
    _, f0 = track_pitch(audio)
    voiced = f0[f0 > 0]
    low, high = np.percentile(voiced, [5, 95]) if len(voiced) else (1, 1)
    return "glide" if semitones(high, low) >= _LEAST_GLIDE_SEMITONES else "vowel"
