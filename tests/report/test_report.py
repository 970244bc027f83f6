import datetime
import re
import shutil
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

import femcore
from femcore.report import (
    Collection,
    Take,
    View,
    charts,
    collect_table,
    collect_takes,
    render_report,
    wording,
)
from femcore.report.series import line_up


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self._parts = [], set(), []
        self.feed(html)
        self.text = " ".join("".join(self._parts).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        if self.tags[-1:] != ["style"]:
            self._parts.append(data)


@pytest.fixture(scope="module")
def take(low_line):
    def make(femininity, *, name="", date=None, **fields):
        fields = {"pitch_score": -1.11, "timbre_score": 0.77} | fields
        low, high = femininity - 0.2, femininity + 0.2
        score = replace(
            low_line.score, femininity=femininity, interval_low=low, interval_high=high, **fields
        )
        return replace(Take.of(low_line, femcore.load_model(), name=name, date=date), score=score)

    return make


def report(*takes, **view):
    return render_report(Collection(list(takes)), view=View(**view))


def test_a_take_shows_its_figures_warnings_limits_and_model(take):
    one = replace(take(-1.25, f0_median_hz=200, warnings=["it is clipped"]), f0_low_hz=150)
    text = Page(report(replace(one, f0_high_hz=300), goal=0.5)).text
    for expected in [
        "−1.25 Likely to be heard as slightly masculine",
        "−1.45 to −1.05",
        "The goal of +0.5 is 1.75 away.",
        "200 Hz · G3 +12.0 semitones",
        "150–300 Hz 12.0 semitones wide",
        "It is clipped.",
        "not yet checked against listeners",
        "listeners disagree",
        "intonation and articulation are not assessed",
        "Take 1 −1.11 +0.77",
        f"Model default, SHA-256 {femcore.load_model().hash}",
    ]:
        assert expected in text
    assert not re.search(r"\b(pass|fail|better|worse|improve|male|female)", text, re.IGNORECASE)


def test_an_interval_on_both_sides_softens_the_words(take):
    assert wording.heard_as(replace(take(1).score, interval_low=-0.1)).startswith("Leans feminine")
    assert wording.heard_as(take(0.4).score) == "Near the middle of the scale"


def test_each_take_is_compared_with_the_first(take):
    text = Page(report(take(0), take(0.25), take(-0.5))).text
    assert "0.25 toward feminine. That is within take-to-take variation (0.28)" in text
    assert "0.50 toward masculine. That is more than take-to-take variation (0.28)" in text
    assert "different equipment" not in text


def test_different_equipment_is_mentioned(take):
    first = take(0)
    noisy = replace(first.equipment, floor_level=first.equipment.floor_level + 20, floor_spread=1)
    text = Page(report(first, replace(first, equipment=noisy))).text
    assert "different equipment or rooms: they differ in background noise." in text


def test_takes_of_another_model_are_compared_only_with_each_other(take):
    old = {"model_hash": "0" * 64}
    text = Page(report(take(-2, **old), take(-1, **old), take(1), take(1.5))).text
    assert re.findall(r"(\S+) toward", text) == ["1.00", "0.50"]
    assert "different models" in text


def test_a_model_without_intervals_or_cues_still_gives_a_report(low, high):
    text = Page(render_report(collect_takes([low, high], model="paper"), model="paper")).text
    assert "cannot tell whether that exceeds" in text
    assert "None" not in text
    assert "Timbre" not in text


def test_a_hidden_score_leaves_no_trace(take):
    def hidden(first, second, goal):
        takes = [
            replace(
                take(
                    value, date=datetime.date(2025, 1, day), pitch_score=value, timbre_score=value
                ),
                stretches=[replace(one, femininity=value) for one in take(0).stretches],
            )
            for day, value in enumerate([first, second], 1)
        ]
        return report(*takes, hide_score=True, goal=goal)

    assert hidden(-2, 2, 1) == hidden(0.5, 0.4, None)
    assert "Median pitch (F0)" in hidden(-2, 2, 1)


def test_names_stay_text_and_nothing_is_loaded(take):
    name = '<img src=x onerror="alert(1)">{{ 7*7 }}&amp;.wav'
    page = Page(report(take(0, name=name, warnings=[name]), replace(take(1), model_name=name)))
    assert page.text.count(name) >= 3
    assert not {"img", "script", "link"} & set(page.tags)
    assert not {"src", "href", "onerror"} & page.attributes


def test_a_long_take_is_drawn_in_bounded_size(low_samples):
    line = femcore.timeline(np.tile(low_samples, 9), sample_rate=16_000, window=1)
    one = Take.of(line, femcore.load_model())
    assert len(one.stretches) <= 40 < len(line.windows)
    assert (one.stretches[0].start, one.stretches[-1].end) == (0, line.windows[-1].end)
    assert len(one.contour_hz) == 400


@pytest.mark.parametrize(("hz", "note"), [(440, "A4"), (247, "B3"), (262, "C4"), (92.5, "F♯2")])
def test_notes(hz, note):
    assert wording.note(hz) == note


@pytest.mark.parametrize("numbered", [False, True])
def test_the_command_shows_no_folder_and_lists_what_it_could_not_score(
    command, tmp_path, low, numbered
):
    folder = tmp_path / "client-folder"
    folder.mkdir()
    shutil.copy(low, folder / "monday.m4a")
    (folder / "letter.wav").write_text("not a recording")
    femcore.load_model().save(folder / "kept.femcore")
    output = tmp_path / "report.html"
    options = ["-o", output, "--model", folder / "kept.femcore", *["--numbered"] * numbered]
    done = command("report", folder / "monday.m4a", folder / "letter.wav", *options)
    html = output.read_text("utf-8")
    assert (done.returncode, done.stderr.count("letter.wav")) == (1, 1)
    assert wording.signed(femcore.score(low).femininity) in html
    assert "Not scored" in html
    assert "client-folder" not in html
    assert ("monday" in html, "letter.wav" in html) == (not numbered, not numbered)


def test_the_command_draws_a_table_over_time(command, tmp_path, low, high):
    (tmp_path / "takes.csv").write_text(f"path,date\n{high},2025-04-02\n{low},2025-03-14\n")
    done = command("report", tmp_path / "takes.csv", "-o", tmp_path / "report.html")
    text = Page((tmp_path / "report.html").read_text("utf-8")).text
    assert done.returncode == 0
    assert "Change from 14 Mar 2025 Score over time" in text
    assert "toward feminine" in text


def test_a_date_that_pools_two_voices_says_so(tmp_path, low, high):
    (tmp_path / "takes.csv").write_text(f"path,date\n{high},2025-03-14\n{low},2025-03-14\n")
    text = Page(render_report(collect_table(tmp_path / "takes.csv"))).text
    assert text.count("two voices") == 1


def test_the_map_puts_pitch_across_and_timbre_up(take):
    voices = np.zeros((24, 24))
    voices[20, 2] = 1
    [(column, row, _)] = charts.map_cells(voices)
    collection = Collection([take(0, pitch_score=2.125, timbre_score=-2.375)])
    [dot] = charts.map_dots(line_up(collection)[0].entries)
    assert (column, row) == (20, 21)
    assert (dot.x, dot.y) == pytest.approx((20.5 / 0.24, 21.5 / 0.24), abs=0.01)
    assert "voices that the model was trained on" in Page(render_report(collection)).text


def test_the_command_never_replaces_a_recording_or_a_report_with_nothing(command, tmp_path, low):
    recording, old = shutil.copy(low, tmp_path / "a.m4a"), tmp_path / "old.html"
    old.write_text("last month")
    assert command("report", "-o", recording, low).returncode == 2
    assert command("report", low, "-o", old, "--goal", "nan").returncode == 2
    assert command("report", "missing.wav", "-o", old).returncode == 1
    assert (recording.read_bytes(), old.read_text()) == (low.read_bytes(), "last month")
