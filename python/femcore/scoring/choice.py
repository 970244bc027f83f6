"""Which of a take's voices is meant. Where that is open, femcore asks and does not guess."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from femcore.errors import NoSpeechError
from femcore.features import FRAME_RATE
from femcore.scoring.differences import semitones
from femcore.scoring.voices import VoiceEvidence
from femcore.speakers.names import ALL_VOICES
from femcore.speakers.turns import Span

# A name, the seconds of speech, and the turns.
Summary = tuple[str, float, list[Span]]
# The fields of a voice's `Score`, by name.
Fields = Mapping[str, Any]

# A broadcast may hold hundreds.
_MOST_LISTED = 8


def differ(one: Fields, other: Fields) -> bool:
    """Whether two voices are further apart in score or in a cue than takes of one voice are."""
    return any(abs(gap) > math.hypot(*half_widths) for gap, half_widths in _gaps(one, other))


def _gaps(one: Fields, other: Fields) -> Iterator[tuple[float, list[float]]]:
    both = one, other
    yield (
        semitones(one["f0_median_hz"], other["f0_median_hz"]),
        [voice["pitch_variation_semitones"] for voice in both],
    )
    yield (
        one["resonance_percent"] - other["resonance_percent"],
        [voice["resonance_variation_percent"] for voice in both],
    )
    if one["interval_low"] is not None:
        half_widths = [(voice["interval_high"] - voice["interval_low"]) / 2 for voice in both]
        yield one["femininity"] - other["femininity"], half_widths


def is_open(voices: Sequence[Fields]) -> bool:
    """Whether the voices that differ from the first have a fifth of what they and it say."""
    different = sum(one["speech_seconds"] for one in voices[1:] if differ(voices[0], one))
    return different > 0 and 4 * different >= voices[0]["speech_seconds"]


def open_choice(voices: Sequence[Summary], source: object) -> NoSpeechError:
    cause = (
        f"there are {len(voices)} voices, so choose one with --voice or a voice column: "
        f"{_listed(voices)}; to take them together, choose {ALL_VOICES}"
    )
    return NoSpeechError(cause, source=source, reason="choose_voice")


def pick(found: list[VoiceEvidence], name: str | None, source: object) -> VoiceEvidence:
    """The voice of that name, or else the one that speaks most."""
    if not found:
        cause = "no turn falls on the recording, outside overlaps: check that they belong to it"
        raise NoSpeechError(cause, source=source, reason="no_such_voice")
    if name is None or name == ALL_VOICES:
        return next((voice for voice in found if voice.scorable), found[0])
    alike = [voice for voice in found if voice.name.casefold() == str(name).casefold()]
    if alike:
        return next((voice for voice in alike if voice.name == name), alike[0])
    cause = f"there is no voice {name!r}, only {_listed(summaries(found))}"
    raise NoSpeechError(cause, source=source, reason="no_such_voice")


def describe_voice(seconds: float, turns: list[Span]) -> str:
    """Enough for a listener to tell which voice it is."""
    first = ", first from {:.1f} to {:.1f} s".format(*turns[0]) if turns else ""
    return f"{seconds:.1f} s of speech{first}"


def summaries(found: list[VoiceEvidence]) -> list[Summary]:
    return [(one.name, one.evidence.sums.speech_frames / FRAME_RATE, one.turns) for one in found]


def _listed(voices: Sequence[Summary]) -> str:
    first, rest = voices[:_MOST_LISTED], len(voices) - _MOST_LISTED
    named = ", ".join(
        f"{name} ({describe_voice(seconds, turns)})" for name, seconds, turns in first
    )
    return f"{named} and {rest} more" if rest > 0 else named
