"""The parts of the page that are drawn here, as HTML in which users' text is escaped."""

import io
from functools import cache
from typing import Annotated, Any

import anyio.to_process
import jinja2
from pydantic import Field
from starlette.responses import HTMLResponse, Response

from femcore._util.segment import Segment
from femcore._util.templates import html_templates
from femcore.errors import AudioError, FemcoreError
from femcore.history import LibraryError, Take
from femcore.measures import is_installed
from femcore.measures.columns import QUANTITIES
from femcore.measures.measuring import measure_together
from femcore.report import wording
from femcore.scoring.differences import semitones
from femcore.serve import charts
from femcore.serve.progress import line_up
from femcore.serve.result import baseline_takes, beside_baseline, charts_through, sample
from femcore.serve.site import Site


def result(site: Site, person: str, task: str, take: str = "") -> Response:
    """Of the given take while it belongs to that person and task, or else of their latest."""
    found = site.library.takes(person, task, id=take)
    found = found or site.library.takes(person, task, limit=1, newest_first=True)
    if not found:
        return _render("welcome.html", site, person, kind=site.library.task(task).kind)
    shown, baseline, through, trouble = found[0], None, [], ""
    try:
        through = charts_through(site, shown, site.library.settings(person)) if shown.pitch else []
        baseline = beside_baseline(site, shown)
    except (LibraryError, AudioError) as error:  # Its figures outlast a lost recording.
        trouble = error.cause
    values = {"take": shown, "baseline": baseline, "through": through, "trouble": trouble}
    return _render("result.html", site, person, measurable=is_installed(), **values)


def progress(site: Site, person: str, task: str) -> Response:
    library = site.library
    series = line_up(library.takes(person, task), library.settings(person), library.model.hash)
    return _render("progress.html", site, person, all_series=series, kind=library.task(task).kind)


def takes(
    site: Site, person: str, task: str, count: Annotated[int, Field(gt=0, lt=10**9)]
) -> Response:
    latest = site.library.takes(person, task, limit=count + 1, newest_first=True)
    return _render("takes.html", site, person, takes=latest[:count], more=len(latest) > count)


async def measures(site: Site, take: str) -> Response:
    """Beside the first take of the baseline, so that both get the same formant ceiling."""

    def gather() -> tuple[list[Take], list[tuple[io.BytesIO, Segment]]]:
        shown = site.library.take(take)
        before = [one for one in baseline_takes(site, shown)[0] if not one.imported]
        pair = [*before[:1], shown]
        return pair, [
            (io.BytesIO(site.library.audio(one)), Segment(voice=one.voice)) for one in pair
        ]

    pair, sources = await anyio.to_thread.run_sync(gather)
    # In another process, since Praat would hold up live pitch for seconds.
    found = await anyio.to_process.run_sync(measure_together, sources)
    if isinstance(found[-1], FemcoreError):
        raise found[-1]
    columns = [one for one in found if not isinstance(one, FemcoreError)]
    return _render("measures.html", site, pair[-1].person, columns=columns, quantities=QUANTITIES)


def _render(template: str, site: Site, person: str, **values: Any) -> Response:
    values |= {"settings": site.library.settings(person), "model_hash": site.library.model.hash}
    return HTMLResponse(_templates().get_template(template).render(values))


@cache
def _templates() -> jinja2.Environment:
    return html_templates(
        "femcore.serve", cues=charts, say=wording, semitones=semitones, sample=sample
    )
