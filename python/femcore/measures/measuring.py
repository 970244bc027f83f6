"""From recordings to their measures."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from femcore._util.extras import require_extra
from femcore.audio import Recording, Segment, Source
from femcore.errors import AudioError, FemcoreError, NoSpeechError
from femcore.measures.reading import DecodedTake
from femcore.measures.results import Measures
from femcore.models.model import load_model
from femcore.scoring.scores import Score, Turns, read_take, require_choice
from femcore.speakers.names import ALL_VOICES

if TYPE_CHECKING:
    from femcore.measures.assessment import Assessment

_CEILINGS_HZ = (3000, 9000)
_UNCLEAR = "no clear speech could be picked out, so these measures may be of another sound"
_OWN_CEILING = "this take's resonance is far from the others', so it has its own formant settings"


def measure(
    source: Source,
    *,
    sample_rate: float | None = None,
    start: float | None = None,
    end: float | None = None,
    channel: int | None = None,
    audio_track: int | None = None,
    voices: int | None = None,
    voice: str | None = None,
    turns: Turns | None = None,
    ceiling: float | None = None,
) -> Measures:
    """Find a recording's held vowels, glides and speech, and give each its clinical measures.

    Needs the extra `clinic`. The arguments are those of `score`, and:

    Args:
        ceiling: The formant ceiling in Hz. By default it is chosen from the voice.

    Raises:
        AudioError: The audio cannot be read, or lasts over ten minutes.
        NoSpeechError: It holds no voice, or several of which none was chosen.
    """
    check_ceiling(ceiling)
    require_extra("clinic", "measuring a voice")
    segment = Segment(start=start, end=end, channel=channel, audio_track=audio_track, voice=voice)
    take = _open(source, segment, sample_rate, voices, turns)
    return take.measure(ceiling or take.own_ceiling())


def measure_together(
    takes: Sequence[tuple[Source, Segment]], *, voices: int | None = None
) -> list[Measures | FemcoreError]:
    """Measure takes of one voice under one formant ceiling, so that a change of setting cannot
    look like a change of voice. A take that cannot be measured gives its error in place."""
    require_extra("clinic", "measuring a voice")
    from femcore.measures.ceiling import shared

    opened: list[Assessment | FemcoreError] = []
    for source, segment in takes:
        try:
            opened.append(_open(source, segment, voices=voices))
        except (AudioError, NoSpeechError) as error:
            opened.append(error)
    own = {
        take: hertz
        for take in opened
        if not isinstance(take, FemcoreError) and (hertz := take.own_ceiling())
    }
    used = dict(zip(own, shared(list(own.values())), strict=True)) if own else {}
    for take, hertz in used.items():
        if len(used) > 1 and list(used.values()).count(hertz) == 1:
            take.warnings.append(_OWN_CEILING)
    return [
        take if isinstance(take, FemcoreError) else take.measure(used.get(take)) for take in opened
    ]


def check_ceiling(ceiling: float | None) -> None:
    low, high = _CEILINGS_HZ
    if ceiling is not None and not low <= ceiling <= high:
        raise ValueError(f"ceiling must be from {low} to {high} Hz, not {ceiling:g}")


def _open(
    source: Source,
    segment: Segment,
    sample_rate: float | None = None,
    voices: int | None = None,
    turns: Turns | None = None,
) -> "Assessment":
    from femcore.measures.assessment import Assessment

    undivided = voices == 1 or segment.voice == ALL_VOICES
    audio = DecodedTake(source, segment, sample_rate, sides=turns is None and not undivided)
    start, recording = segment.span[0], audio.recording
    model, voice, score, reason = load_model("default"), recording, None, ""
    try:
        score = read_take(source, segment, model, voices=voices, turns=turns, decoded=audio).score
    except NoSpeechError as refusal:
        # Vowels and glides need no score, but choosing one voice among several does.
        reason = refusal.reason
        if reason == "clipping" or (segment.voice != ALL_VOICES and (segment.voice or turns)):
            raise
    else:
        require_choice(score, recording.name)
        voice = _one_voice(recording, score, start, given=turns is not None)
    take = Assessment(audio, voice, start, score)
    if not take.parts:
        cause = "no speech was found, nor a held vowel or a glide"
        raise NoSpeechError(cause, source=recording.name, reason="no_voice")
    if reason == "not_speech":
        take.warnings.append(_UNCLEAR)
    return take


def _one_voice(recording: Recording, score: Score, start: float, *, given: bool) -> Recording:
    """Silence the other voices' turns, and whatever lies outside turns that were `given`."""
    if score.chosen_voice == ALL_VOICES or (score.voice_count == 1 and not given):
        return recording
    name = score.chosen_voice or score.voices[0].name
    kept = np.full(len(recording.samples), not given)
    for voice in score.voices:
        for turn in voice.turns:
            first, stop = (max(round((time - start) * recording.rate), 0) for time in turn)
            kept[first:stop] = voice.name == name
    doubt = (
        f"the speech is that of voice {name}, but a vowel or a glide may belong to another voice"
    )
    warnings = recording.warnings + [doubt] * (not given)
    return recording._replace(samples=recording.samples * kept, warnings=warnings)
