"""Shows which sounds moved since the baseline, and plays them."""

import math
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field
from starlette.responses import Response

from femcore.audio import SAMPLE_RATE, read_audio
from femcore.history import LibraryError
from femcore.history.flac import to_flac
from femcore.progress.takes import SeriesTake
from femcore.scoring.scores import read_take
from femcore.scoring.sounds import compare_sounds
from femcore.scoring.vowel_tokens import VowelFinder, VowelToken
from femcore.serve.series import beside_baseline, open_recordings
from femcore.serve.site import Site
from femcore.serve.views import render

Seconds = Annotated[float, Field(ge=0, lt=10**6)]

# A vowel is hard to recognise without the edges of its neighbours, which fade in and out.
_FADE_SECONDS, _PAUSE_SECONDS = 0.08, 0.25


def sounds(site: Site, take: str) -> Response:
    found = site.library.take(take)
    session, model = beside_baseline(site.library, found), site.library.models.of(found.person_id)
    sides = session.baseline.takes_to_match if session.baseline else [], session.takes
    open_recordings(site, sides[0] + sides[1])
    before, after = ([own for own in side if own.timeline] for side in sides)
    change, timeline = session.change, session.takes[0].timeline
    if not (timeline and change and change.resonance) or change.resonance.matched_percent is None:
        raise LibraryError("the recordings of this take and of its baseline are needed")

    def vowels(own: SeriesTake) -> list[VowelToken]:
        finder = VowelFinder(model, 0)
        scored = read_take(own.recording.open(), own.recording.segment, model, finder.inspect)
        return finder.tokens(scored.evidence)

    whole, centres = math.log1p(change.resonance.matched_percent / 100), timeline.envelopes.centres
    moved = compare_sounds([*map(vowels, before)], [*map(vowels, after)], centres, whole)
    values = {"change": replace(change, sounds=moved), "before": before, "after": after}
    return render("sounds.html", site, found.owner, **values)


def vowel_audio(site: Site, take: str, start: Seconds, end: Seconds) -> Response:
    if not 0 < end - start < 60:
        raise LibraryError("a vowel must end after its start, and within a minute")
    audio = site.library.audio(site.library.take(take))
    samples = read_audio(audio, start=max(start - _FADE_SECONDS, 0), end=end + _FADE_SECONDS)
    rising = np.minimum(np.arange(len(samples), dtype=np.float32) / SAMPLE_RATE / _FADE_SECONDS, 1)
    faded = np.pad(samples * rising * rising[::-1], (0, round(_PAUSE_SECONDS * SAMPLE_RATE)))
    return Response(to_flac(faded, SAMPLE_RATE).data, media_type="audio/flac")
