"""Shows which sounds moved since the baseline, and plays them."""

from typing import Annotated

import numpy as np
from pydantic import Field
from starlette.responses import Response

from femcore.audio import SAMPLE_RATE, read_audio
from femcore.history import LibraryError
from femcore.history.flac import to_flac
from femcore.scoring.comparison import read_with_vowels
from femcore.serve.series import beside_baseline, open_recordings
from femcore.serve.site import Site
from femcore.serve.views import render

Seconds = Annotated[float, Field(ge=0, lt=10**6)]

# A vowel is hard to recognise without the edges of its neighbours, which fade in and out.
_FADE_SECONDS, _PAUSE_SECONDS = 0.08, 0.25


def sounds(site: Site, take: str) -> Response:
    found = site.library.take(take)
    session, model = beside_baseline(site.library, found), site.library.models.of(found.person_id)
    sides = session.before.takes_to_match, session.takes
    open_recordings(site, sides[0] + sides[1])
    before, after = ([own for own in side if own.timeline] for side in sides)
    for own in before + after:
        own.timeline = read_with_vowels(own.recording.open(), own.recording.segment, model)
    if not session.change or session.change.sounds is None:
        raise LibraryError("the recordings of this take and of its baseline are needed")
    values = {"change": session.change, "before": before, "after": after}
    return render("sounds.html", site, found.owner, **values)


def vowel_audio(site: Site, take: str, start: Seconds, end: Seconds) -> Response:
    if not 0 < end - start < 60:
        raise LibraryError("a vowel must end after its start, and within a minute")
    audio = site.library.audio(site.library.take(take))
    samples = read_audio(audio, start=max(start - _FADE_SECONDS, 0), end=end + _FADE_SECONDS)
    rising = np.minimum(np.arange(len(samples), dtype=np.float32) / SAMPLE_RATE / _FADE_SECONDS, 1)
    faded = np.pad(samples * rising * rising[::-1], (0, round(_PAUSE_SECONDS * SAMPLE_RATE)))
    return Response(to_flac(faded, SAMPLE_RATE).data, media_type="audio/flac")
