"""Turns takes into a page for listeners, coded audio, and a key for the clinic."""

import math
from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from femcore._util.arrays import Floats
from femcore._util.atomic import write_atomically
from femcore._util.csv_file import to_csv
from femcore._util.takes import Progress, for_each_take, no_progress, take_name
from femcore._util.templates import html_templates
from femcore.audio import SAMPLE_RATE, read_audio, read_recording
from femcore.errors import AudioError, NoSpeechError
from femcore.models.model import load_model
from femcore.panel import sound
from femcore.panel.key import Stimulus, draw_codes
from femcore.scoring.scores import read_take, require_choice
from femcore.speakers.names import ALL_VOICES
from femcore.tables.ratings.moving import portable_path

MOST_TAKES = 500
MOST_SECONDS = 300
# A longer take can be rated once this much of it has played.
HEARD_SECONDS = 20

_SECONDS_BETWEEN_TURNS = 0.3
_LEAST_SPEAKERS = 5
_SECONDS_TO_RATE = 3
_TIRING_MINUTES = 30


@dataclass(frozen=True)
class Panel:
    takes: list[Stimulus]
    files: dict[str, bytes]
    """The contents of `key.csv`, `listen.html` and each `audio/CODE.mp3`, by name."""
    notices: list[str]
    """Warnings for whoever runs the test."""
    minutes: int
    """About how long it takes a listener."""

    def save(self, folder: Path) -> None:
        check_folder(folder)
        (folder / "audio").mkdir(parents=True)
        # The key can hold relative paths only now that its folder is known.
        key = to_csv(
            take.to_row() | portable_path(take.segment.path, folder, full=True)
            for take in self.takes
        )
        for name, content in (self.files | {"key.csv": key}).items():
            write_atomically(folder / name, content)


def check_folder(folder: Path) -> None:
    """Refuse a folder that holds a test, whose answers could not be read without its key."""
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder}: is a file; name a folder")
    for name in ("key.csv", "listen.html", "audio"):
        if (folder / name).exists():
            raise ValueError(f"{folder / name} exists; give each test a folder of its own")


def make_panel(
    stimuli: Sequence[Stimulus],
    *,
    trials: int = 2,
    codes: Sequence[str] = (),
    progress: Progress = no_progress,
) -> Panel:
    """Make a blinded test, in memory, in which each take is rated `trials` times.

    With the `codes` of an earlier test, it makes that test again.
    """
    if trials < 1:
        raise ValueError(f"each take is rated at least once, not {trials} times")
    if not 1 <= len(stimuli) <= MOST_TAKES:
        raise ValueError(f"a test holds 1 to {MOST_TAKES} takes, not {len(stimuli):,}")
    sounds = for_each_take(_encode, stimuli, progress, "Coding")
    codes = codes or draw_codes(len(stimuli))
    coded = [replace(take, code=code) for code, take in zip(codes, stimuli, strict=True)]
    files = {"key.csv": to_csv(take.to_row() for take in coded)}
    groups: dict[str, int] = {}
    takes = []
    # Everything that listeners get is in the order of the codes, which is random.
    for code, take, (mp3, _) in sorted(zip(codes, coded, sounds, strict=True)):
        group = groups.setdefault(take.speaker, len(groups))
        takes.append({"code": code, "group": group, "sound": b64encode(mp3).decode()})
        files[f"audio/{code}.mp3"] = mp3
    seconds = sum(min(length, HEARD_SECONDS) + _SECONDS_TO_RATE for _, length in sounds)
    minutes = math.ceil(trials * seconds / 60)
    chime = b64encode(sound.chime()).decode()
    test = {"takes": takes, "trials": trials, "heardSeconds": HEARD_SECONDS, "chime": chime}
    page = html_templates(__name__, "page").get_template("listen.html")
    page_file = {"listen.html": page.render(test=test, minutes=minutes).encode()}
    return Panel(coded, page_file | files, _notices(stimuli, minutes), minutes)


def _encode(stimulus: Stimulus) -> tuple[bytes, float]:
    """Return the take as an MP3, and its length in seconds."""
    name = take_name(stimulus.segment)
    try:
        samples = _read(stimulus)
    except (AudioError, NoSpeechError) as error:
        raise type(error)(error.cause, source=name, reason=error.reason) from error
    level = sound.loudness(samples)
    if level is None:
        raise AudioError("it is silent, or too short to rate", source=name)
    return sound.to_mp3(samples, level), len(samples) / SAMPLE_RATE


def _read(stimulus: Stimulus) -> Floats:
    """Return the take's samples at 16 kHz. If it names a voice, keep only that voice's turns."""
    part = stimulus.segment
    source = part.path if stimulus.audio is None else stimulus.audio
    whole = read_recording(source, **part.bounds, longest=MOST_SECONDS)
    samples = read_audio(whole.samples, sample_rate=whole.rate)
    try:
        score = read_take(source, part, load_model()).score
    except NoSpeechError:
        if part.voice not in (None, ALL_VOICES):
            raise
        return samples  # Listeners can rate what has no score, such as a held vowel.
    require_choice(score, part.path)
    if part.voice is None or score.voice_count == 1:
        return samples
    turns = {voice.name.casefold(): voice.turns for voice in score.voices}[part.voice.casefold()]
    bounds = np.rint((np.array(turns) - part.span[0]) * SAMPLE_RATE).clip(0).astype(int)
    pause = np.zeros(round(_SECONDS_BETWEEN_TURNS * SAMPLE_RATE), np.float32)
    return np.concatenate([piece for a, b in bounds for piece in (samples[a:b], pause)])


def _notices(stimuli: Sequence[Stimulus], minutes: int) -> list[str]:
    notices = []
    counts = Counter(take.speaker for take in stimuli)
    if len(counts) < _LEAST_SPEAKERS:
        notices.append(
            f"Warning: too few speakers ({len(counts)}) for listeners to stay blind. They will "
            f"know a voice again, and may guess the purpose. Use {_LEAST_SPEAKERS} or more."
        )
    elif 2 * max(counts.values()) > len(stimuli):
        notices.append(
            "Warning: one speaker has over half of the takes, so listeners will hear that voice "
            "twice in a row and may not stay blind. Add takes of other speakers."
        )
    if minutes > _TIRING_MINUTES:
        notices.append("Warning: listeners tire in a test this long. Use fewer or shorter takes.")
    return notices
