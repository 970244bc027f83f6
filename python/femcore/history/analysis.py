"""Works out the figures that the library keeps for a take, from its audio."""

import json
from dataclasses import replace
from itertools import product

import numpy as np

from femcore._core import sustained
from femcore._util.arrays import Doubles, Floats
from femcore.audio import SAMPLE_RATE, read_audio
from femcore.errors import NoSpeechError
from femcore.features import FRAME_RATE, track_pitch
from femcore.history.records import Analysis, Kind, Pitch
from femcore.models.model import Model
from femcore.scoring.drills import measure_try
from femcore.scoring.scores import Voice, score
from femcore.screening.wording import REFUSALS, not_recognised
from femcore.speakers.names import ALL_VOICES

# A glide's range reaches almost to its extremes, and leaves out only stray frames.
_RANGE_PERCENTILES = {"vowel": (10, 90), "glide": (1, 99)}
_SEVERAL_VOICES = "there is more than one voice, and the figures are of the one that speaks most"
_SPOKEN = "this seems to be speech, and this task is for a held vowel or a glide"
# A short vowel can get a score, as a word does. Speech seldom holds a sound for half a second.
_LEAST_SPOKEN_SECONDS, _LEAST_HELD_FRAMES = 1, FRAME_RATE // 2


def analyse(audio: bytes, kind: Kind, voice: str | None, model: Model) -> Analysis:
    """Where a voice must be chosen, this gives each voice's turns and no score."""
    if kind != "speech":
        samples = read_audio(audio)
        if voice != ALL_VOICES and _is_only_speech(samples, model):
            raise NoSpeechError(_SPOKEN, reason="spoken")
        pitch = _pitch(track_pitch(samples, SAMPLE_RATE)[1], kind)
        sound = measure_try(samples, sample_rate=SAMPLE_RATE, model=model)
        if not sound.sounds_human and voice != ALL_VOICES:
            raise not_recognised()
        return Analysis(pitch=pitch, cues=sound.cues if kind == "vowel" else None)
    try:
        found = score(audio, model=model, voice=voice)
    except NoSpeechError as error:
        raise NoSpeechError(REFUSALS.get(error.reason, error.cause), reason=error.reason) from None
    if found.needs_choice:
        turns = {voice.name: voice.turns for voice in found.voices}
        problem = "it has several voices, and one must be chosen"
        return Analysis(problem=problem, turns=turns, voices=found.voices)
    if voice is None and found.voice_count > 1:  # The score's own warning names options.
        found = replace(found, warnings=[*found.voices[0].warnings, _SEVERAL_VOICES])
    pitch = Pitch(median=found.f0_median_hz, low=found.f0_low_hz, high=found.f0_high_hz)
    return Analysis(score=found, pitch=pitch)


def renamed_voice(audio: bytes, voice: str, before: str, model: Model) -> str:
    """What a voice that was chosen in an earlier analysis is called now, going by its turns.

    `before` is that analysis as it was stored. An earlier release's lacks fields of today's.
    """
    earlier = (json.loads(before)["score"] or {}).get("voices", [])
    chosen = next((old for old in earlier if old["name"].casefold() == voice.casefold()), None)
    if chosen is None:
        return voice

    def shared_seconds(other: Voice) -> float:
        pairs = product(chosen["turns"], other.turns)
        return sum(max(min(b, d) - max(a, c), 0) for (a, b), (c, d) in pairs)

    return max(score(audio, model=model).voices, key=shared_seconds).name


def _is_only_speech(samples: Floats, model: Model) -> bool:
    """Whether it is running speech, with no held sound beside it as an assessment has."""
    try:
        found = score(samples, sample_rate=SAMPLE_RATE, model=model, voice=ALL_VOICES)
    except NoSpeechError:
        return False
    frames = model.front_end.stream().push(samples, last=True)
    is_held = sustained(frames, _LEAST_HELD_FRAMES).any()
    return found.speech_seconds >= _LEAST_SPOKEN_SECONDS and not is_held


def _pitch(f0: Doubles, kind: Kind) -> Pitch:
    voiced = f0[f0 > 0]
    if len(voiced) < FRAME_RATE / 2:
        raise NoSpeechError("it has less than half a second of voice")
    median, low, high = np.percentile(voiced, [50, *_RANGE_PERCENTILES[kind]]).tolist()
    return Pitch(median=median, low=low, high=high)
