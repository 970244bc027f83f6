"""How far a voice lies from the user's targets, and a preview of how it would sound there."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
from pydantic import Field
from starlette.responses import Response

from femcore.audio import SAMPLE_RATE, read_audio
from femcore.history import LibraryError
from femcore.history.flac import to_flac
from femcore.progress.view import View
from femcore.scoring.preview import MOST_PERCENT, MOST_SEMITONES, shift
from femcore.scoring.scales import PITCH, RESONANCE, WEIGHT, Scale
from femcore.scoring.scores import Score
from femcore.serve.series import series_take, view_of
from femcore.serve.site import Site

# These put the cues on one footing. They are the gaps between a typical man and woman in semitones
# and in percent, and between a voice teacher's heavy and light voice in dB.
_TYPICAL_GAP = {PITCH: 8.5, RESONANCE: 17.0, WEIGHT: 10.0}
_PREVIEW_SECONDS = 30


def target_distances(value_on: Callable[[Scale], float | None], view: View) -> dict[Scale, float]:
    """How far each cue lies above its target band, with the one that is furthest first."""
    found = {}
    for scale in _TYPICAL_GAP:
        value, target = value_on(scale), view.target(scale)
        if value is not None and target:
            found[scale] = scale.shown_change(min(max(value, target[0]), target[1]), value)
    return dict(sorted(found.items(), key=lambda item: -abs(item[1]) / _TYPICAL_GAP[item[0]]))


def preview(site: Site, take: str, share: Annotated[float, Field(gt=0, le=1)]) -> Response:
    """The take, moved by that share of the way to the middle of each band that it lies outside."""
    found = site.library.take(take)
    view, readings = view_of(site.library, found.owner), series_take(found).readings
    if not isinstance(found.score, Score):
        raise LibraryError("a preview needs a recording of speech")

    def aim(scale: Scale) -> tuple[float, float]:
        value = readings[scale].value
        low, high = view.target(scale) or (value, value)
        return value, value if low <= value <= high else (low + high) / 2

    (hz, aimed_hz), (percent, aimed_percent) = aim(PITCH), aim(RESONANCE)
    semitones = share * PITCH.distance(aimed_hz, hz)
    raised = share * 100 * (aimed_percent - percent) / (100 + percent)
    start, end = _span_of_voice(found.score, found.seconds)
    samples = read_audio(site.library.audio(found), start=start, end=end)
    moved = shift(
        samples,
        float(np.clip(semitones, -MOST_SEMITONES, MOST_SEMITONES)),
        float(np.clip(raised, -MOST_PERCENT, MOST_PERCENT)),
        sample_rate=SAMPLE_RATE,
    )
    return Response(to_flac(moved, SAMPLE_RATE).data, media_type="audio/flac")


def longest_turn(turns: list[tuple[float, float]]) -> tuple[float, float]:
    return max(turns, key=lambda turn: turn[1] - turn[0])


def _span_of_voice(score: Score, seconds: float) -> tuple[float, float]:
    """Where there are several voices, only the one that is followed must be moved."""
    name = score.chosen_voice or score.voices[0].name
    turns = (voice.turns for voice in score.voices if voice.name == name and score.voice_count > 1)
    start, end = longest_turn(next(turns, [(0, seconds)]))
    return start, min(end, start + _PREVIEW_SECONDS)
