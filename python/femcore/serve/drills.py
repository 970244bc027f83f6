"""The calls of a drill, which set each try beside its item's starting point and the targets."""

from dataclasses import replace
from typing import Annotated

from pydantic import AwareDatetime, Field
from starlette.responses import Response

from femcore.audio import read_recording
from femcore.history import LibraryError, Person
from femcore.history.drills import Saying
from femcore.history.flac import to_flac
from femcore.history.records import Item
from femcore.progress.series import Session
from femcore.progress.view import View
from femcore.scoring.drills import Try, measure_try
from femcore.scoring.scales import PITCH, RESONANCE, WEIGHT, Scale
from femcore.screening.wording import not_recognised
from femcore.serve.actions import Text
from femcore.serve.series import everyday_voice, view_of
from femcore.serve.site import Site
from femcore.serve.targets import target_distances
from femcore.serve.views import render

_MOST_SECONDS = 15

Id = Annotated[str, Field(min_length=1, max_length=64)]


def add_try(
    site: Site,
    body: bytes,
    id: Id,
    drill: Id,
    person: Person,
    item: Item,
    when: AwareDatetime,
    device: Text = "",
    restart: bool = False,
    trusted: bool = False,
) -> Response:
    """An item's first saying becomes its starting point, as does one that is sent with `restart`.

    `trusted` accepts a sound that is not recognised as a voice.
    """
    library, saying = site.library, Saying(id, person.id, item, device, when.isoformat())
    sound = read_recording(body, longest=_MOST_SECONDS)
    latest = start = measure_try(sound.samples, sample_rate=sound.rate, model=library.model)
    if not (latest.sounds_human or trusted):
        raise not_recognised()
    stored = library.drills.starting_point(person.id, item, device)
    if stored and stored["id"] != id and not restart:
        start = measure_try(stored["audio"], model=library.model)
    before, now = _values(start, start), _values(latest, start)
    everyday = everyday_voice(library, person)
    aims = _targets_for_item(view_of(library, person), before, everyday)
    distances = target_distances(now.get, aims)
    if latest is start:
        library.drills.set_starting_point(saying, to_flac(sound.samples, sound.rate).data)
    else:
        inside = [distances[scale] == 0 if scale in distances else None for scale in now]
        library.drills.add_try(saying, drill, [*now.values()], inside)
    values = {"before": before, "now": now, "aims": aims, "distances": distances}
    return render("try.html", site, person, is_start=latest is start, everyday=everyday, **values)


def started_items(site: Site, person: Person, device: str) -> list[str]:
    return site.library.drills.started_items(person.id, device)


def starting_audio(site: Site, person: Person, item: str, device: str) -> Response:
    if stored := site.library.drills.starting_point(person.id, item, device):
        return Response(stored["audio"], media_type="audio/flac")
    raise LibraryError("this item has no starting point yet")


def drill_summary(site: Site, person: Person, drill: str) -> Response:
    return render("drill.html", site, person, shares=site.library.drills.shares(person.id, drill))


def erase_drills(site: Site, person: Person) -> None:
    site.library.drills.erase(person.id)


def _values(latest: Try, start: Try) -> dict[Scale, float]:
    """Resonance is reckoned from the starting point, which is steadier than a try's own figure."""
    raised = 0 if latest is start else latest.resonance_from(start)
    resonance = start.resonance_percent + raised * (1 + start.resonance_percent / 100)
    return {PITCH: latest.f0_median_hz, RESONANCE: resonance, WEIGHT: latest.weight_db}


def _targets_for_item(view: View, start: dict[Scale, float], everyday: Session | None) -> View:
    """Targets are set for running speech, but each word has a resonance and a weight of its own.

    So those two bands move by as much as the item's starting point differs from the baseline.
    """

    def band(scale: Scale) -> tuple[float, float] | None:
        target, usual = view.target(scale), everyday.mean(scale) if everyday else None
        offset = 0 if usual is None else start[scale] - usual
        return (target[0] + offset, target[1] + offset) if target else None

    return replace(view, resonance_percent=band(RESONANCE), weight_db=band(WEIGHT))
