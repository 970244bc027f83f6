"""The page, its printed report and the command's report of an export show the same figures."""

import io
import json
import re

import numpy as np
import pytest

import femcore
from femcore.history import Settings
from femcore.report import View, collect, render_report
from femcore.report.recordings import read_recordings
from phonation import vowel

NUMBER = r"[−+]?\d+(?:\.\d+)?"
FIGURES = rf"({NUMBER}) Hz \D*?({NUMBER})% \D*?({NUMBER}) dB \D*?({NUMBER})"


def text_of(html):
    return " ".join(re.sub(r"<style.*?</style>|<[^>]+>", " ", html, flags=re.S).split())


def ask(served, view, **more):
    status, html, _ = served.ask(f"/api/{view}", person="Me", task="reading", **more)
    assert status == 200
    return html.decode()


def page_rows(served):
    """The cues and the score of each session under Progress, oldest first."""
    return re.findall(FIGURES, text_of(ask(served, "progress").split("<tbody>")[1]))[::-1]


def printed_rows(html):
    return re.findall(rf"pitch {FIGURES}", text_of(html.split('<ol class="rows">')[1]))


def before_after_change(html):
    row = rf"({NUMBER}) ({NUMBER}) ({NUMBER})"
    rows = rf"Median pitch Hz {row} st Resonance % {row} Weight dB {row} Score {row}"
    found = re.search(rows, text_of(html))
    return [found.groups()[column::3] for column in range(3)]


def trend_charts(html):
    return re.findall(r'<figure class="[^"]*over-time.*?</figure>', html, re.S)


@pytest.fixture
def add(served, high_samples):
    """Adds a take with other words each time. Played faster, its pitch and resonance rise."""
    starts = iter(range(0, 10**6, 6_000))

    def add_take(day, hour, speed):
        samples = np.roll(high_samples, -next(starts))[:64_000]
        when = f"2026-03-{day:02}T{hour:02}:00+01:00"
        return served.library.add(samples, sample_rate=round(16_000 * speed), when=when)

    return add_take


def test_the_sounds_that_moved_are_those_of_a_comparison(served, add):
    takes = [add(1, 9, 0.85), add(1, 10, 0.87), add(8, 9, 1)]
    *before, after = map(served.library.audio, takes)
    change = femcore.compare(before, after)
    shown = served.ask("/api/sounds", take=takes[-1].id)[1].decode()
    moved = re.findall(r'class="moved[^>]*>\+(\d+)%', shown)
    assert moved and moved == [f"{sound.percent:.0f}" for sound in change.sounds]
    assert served.ask("/api/sounds", take=takes[0].id)[0] == 422


@pytest.mark.parametrize("marked", [[], [0], [1, 2], [-1]], ids=str)
def test_every_figure_on_the_page_is_the_printed_one(served, add, marked, tmp_path):
    # The last day has more takes than are matched, and its early ones differ from its late ones.
    takes = [add(1, 9, 0.8), add(1, 10, 0.84), add(8, 9, 0.88)]
    takes += [add(15, 8 + n, 0.9 + n / 50) for n in range(9)]
    for index in marked:
        served.library.update(takes[index], baseline=True)
    targets = {"pitch_hz": (150, 180), "resonance_percent": (-2, 4), "goal": 1}
    served.library.people.set_settings("Me", Settings(**targets))
    exported = collect(read_recordings(served.library.export(tmp_path / "out")), measures=False)
    full, summary = (ask(served, "report", summary=brief) for brief in (False, True))
    command = render_report(exported, view=View(**targets))

    rows = page_rows(served)
    assert len(rows) == (4 if marked == [0] else 3)
    assert rows == printed_rows(full) == printed_rows(command)
    pitches = [take.pitch.median for take in takes[3:]]
    assert float(rows[-1][0]) == pytest.approx(np.mean(pitches), rel=0.015)
    state = json.loads(served.ask("/api/state")[1])
    assert state["startingPoint"]["id"] == takes[1 if marked == [1, 2] else 0].id
    progress = ask(served, "progress")
    verdict = re.search(r'class="lead">([^<]+)', progress)[1]
    assert verdict in summary
    charts = trend_charts(progress)
    assert len(charts) == 4
    for printed in (full, summary, command):
        before, after, change = before_after_change(printed)
        assert (before, after) == (rows[1 if marked == [1, 2] else 0], rows[-1])
        assert f"Pitch rose {change[0][1:]} semitones" in printed
        assert f"Resonance rose {change[1][1:]}%" in printed
        assert f"moved {change[3][1:]} toward feminine" in printed
        assert trend_charts(printed) == charts


@pytest.mark.parametrize("days", [(1, 1, 1), (1, 1, 8)], ids=["one day", "two days"])
def test_a_takes_result_is_the_summarys_change(served, add, days):
    for hour, (day, speed) in enumerate(zip(days, (0.9, 0.92, 1), strict=True), 9):
        add(day, hour, speed)
    result, summary = ask(served, "result"), ask(served, "report", summary=True)
    before, after, change = before_after_change(summary)
    units = [(" Hz", " semitones"), ("%", "%"), (" dB", " dB"), ("", "")]
    for figure, (unit, change_unit) in enumerate(units):
        moved = f"{change[figure]}{change_unit} from {before[figure]}{unit}"
        assert re.search(
            rf"{re.escape(after[figure] + unit)} (\S+ )?{re.escape(moved)}", text_of(result)
        )
    verdicts = [re.findall(r"(?:Pitch|Resonance) rose[^<]*", html) for html in (result, summary)]
    assert verdicts[0] == verdicts[1] != []
    matched = [re.findall(r"matching the takes depends.*?%", html) for html in (result, summary)]
    assert matched[0] == matched[1] != []
    assert "chance" not in re.search(r'<div class="resonance">.*?</div>', result, re.S)[0]
    listed = re.findall(rf"Pitch {FIGURES}", text_of(ask(served, "takes", count=9)))
    assert listed[0] == after == page_rows(served)[-1]


def test_imported_scores_and_a_lost_recording_count_in_print_as_on_the_page(
    served, add, saved_sample
):
    saved = json.loads(saved_sample.read_bytes())
    for take in saved["takes"]:
        take["score"]["model_hash"] = served.library.model.hash
    served.library.import_scores(io.BytesIO(json.dumps(saved).encode()))
    served.library.store.audio_path(add(1, 9, 1).id).unlink()
    summary = text_of(ask(served, "report", summary=True))
    assert "From 1 Mar 2026 to 2 Apr 2026" in summary
    assert "recording is not in the library" in summary
    assert "2 Apr 2026 189 Hz – – +2.24" in text_of(ask(served, "progress"))
    assert re.search(r"Median pitch Hz \d+ 189 .* – – Score \S+ \+2.24", summary)
    assert "not shown one by one" in ask(served, "report", summary=False)


def test_a_vowel_adds_measures_to_the_summary_and_nothing_else(served, add):
    for day in (1, 8):
        add(day, 9, 0.9 + day / 80)
    alone = ask(served, "report", summary=True)
    served.library.add(vowel(300), sample_rate=16_000, task="vowel", when="2026-03-08T10:00+01:00")
    summary = ask(served, "report", summary=True)
    assert before_after_change(summary) == before_after_change(alone)
    assert "From 1 Mar 2026 to 8 Mar 2026 Resonance rose" in text_of(summary)
    assert "Mean F0 Hz – 300 –" in text_of(summary)
    assert "The vowel" in ask(served, "report", summary=False)
