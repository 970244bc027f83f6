"""The page in Chromium, used as a person would."""

import base64
import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

import femcore
from femcore.audio import read_audio

PHONE = {"width": 320, "height": 700}
NOTE_MICROPHONE = """
const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
navigator.mediaDevices.getUserMedia = async (wish) => (window.microphone = await open(wish));
"""


@pytest.fixture(scope="module")
def browser(launch):
    with launch() as started:
        yield started


@pytest.fixture
def visit(port):
    """Opens the page, and afterwards checks that it raised no error and asked no other site."""
    address = f"http://127.0.0.1:{port}/"
    errors, requests = [], []

    def open_page(browser, **options):
        page = browser.new_page(**options)
        page.set_default_timeout(60_000)
        page.on("pageerror", errors.append)
        page.on("console", lambda line: "Security Policy" in line.text and errors.append(line.text))
        page.on("request", lambda request: requests.append(request.url))
        page.add_init_script(NOTE_MICROPHONE)
        page.goto(address)
        return page

    yield open_page
    assert errors == []
    assert [url for url in requests if not url.startswith((address, "blob:", "data:"))] == []


@pytest.fixture
def page(browser, visit):
    opened = visit(browser)
    yield opened
    opened.close()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).press("Enter")


def choose(page, button, file):
    with page.expect_file_chooser() as chooser:
        press(page, button)
    chooser.value.set_files(file)


def named(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def download(page, button):
    with page.expect_download() as started:
        press(page, button)
    return started.value.path().read_text("utf-8")


def shown_scores(page):
    return [float(text.replace("−", "-")) for text in page.locator(".score").all_inner_texts()]


def test_two_recorded_takes_are_scored_compared_and_reported(
    launch, visit, recordings, wav, tmp_path
):
    speech = tmp_path / "speech.wav"
    speech.write_bytes(wav(read_audio(recordings / "phones-en/audio/4088-158077-0000.opus", end=7)))
    with launch(speech) as browser:
        page = visit(browser, permissions=["microphone"])
        for number in (1, 2):
            press(page, "Record")
            expect(page.locator("#pitch")).to_contain_text(re.compile(r"[12]\d\d Hz"))
            assert page.locator("#level").evaluate("meter => meter.value") > -55
            settings = page.evaluate("microphone.getAudioTracks()[0].getSettings()")
            for processing in ("echoCancellation", "noiseSuppression", "autoGainControl"):
                assert settings[processing] is False
            expect(page.get_by_role("timer")).to_have_text(re.compile(r"0:(0[89]|[1-5]\d)"))
            press(page, "Stop")
            expect(page.get_by_role("status")).to_have_text(f"Take {number} is ready.")
            assert page.evaluate("microphone.active") is False

        scores = shown_scores(page)
        assert scores == pytest.approx([femcore.score(speech).femininity] * 2, abs=0.15)
        expect(page.locator(".change")).to_contain_text("within take-to-take variation")
        assert page.locator(".aside").count() == 0
        replay = "async player => { await player.play(); return player.duration }"
        assert page.get_by_label("Replay take 1").evaluate(replay) > 7
        report = download(page, "Download report")
        assert "Change from Take 1" in report
        assert all(f">{score:+.2f}<".replace("-", "−") in report for score in scores)


def test_a_denied_microphone_is_explained(page):
    press(page, "Record")
    expect(page.get_by_role("alert")).to_contain_text("The microphone is blocked. Allow it")
    expect(page.get_by_role("button", name="Record")).to_be_enabled()


def test_a_silent_microphone_is_explained(launch, visit, wav, tmp_path):
    (tmp_path / "silence.wav").write_bytes(wav(np.zeros(16_000)))
    with launch(tmp_path / "silence.wav") as browser:
        page = visit(browser, permissions=["microphone"])
        press(page, "Record")
        expect(page.get_by_role("timer")).not_to_have_text("0:00")
        press(page, "Stop")
        expect(page.get_by_role("alert")).to_contain_text(re.compile("not scored: .*not muted"))
        assert shown_scores(page) == []


def test_music_and_other_files_are_explained(page, recordings, tmp_path):
    with (tmp_path / "film.mp4").open("wb") as large:
        large.truncate(100_000_001)
    for file, message in [
        (recordings / "nonspeech/librosa/trumpet.flac", "“trumpet.flac” was not scored: .*music"),
        (named("letter.pdf", b"%PDF-1.4 a letter"), "“letter.pdf” was not scored: .*(audio|PDF)"),
        (tmp_path / "film.mp4", "larger than 100 MB"),
    ]:
        choose(page, "Choose a file", file)
        expect(page.get_by_role("alert")).to_contain_text(re.compile(message))
    assert shown_scores(page) == []


def test_a_dropped_file_keeps_its_name_as_text_or_loses_it(page, example):
    name = "<img src=x onerror=alert(1)>.m4a"
    drop = """([bytes, name]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([Uint8Array.from(atob(bytes), c => c.charCodeAt())], name));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.evaluate(drop, [base64.b64encode(example.read_bytes()).decode(), name])
    expect(page.get_by_role("heading", name="Take 1")).to_contain_text(name)
    assert shown_scores(page) == [round(femcore.score(example).femininity, 2)]
    page.get_by_label("Label takes by number").press("Space")
    expect(page.get_by_role("heading", name="Take 1")).not_to_contain_text(name)
    assert "onerror" not in download(page, "Download report")

    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Remove take 1")
    expect(page.locator(".take")).to_have_count(0)


def test_goal_and_hidden_score_reach_the_download_and_another_day(page, browser, visit, example):
    choose(page, "Choose a file", example)
    score = page.locator(".score").inner_text()
    page.get_by_label("Set a goal").press("Space")
    for key in ["Tab", *["ArrowLeft"] * 5]:
        page.keyboard.press(key)
    expect(page.locator(".verdict")).to_contain_text("goal of −0.5")
    assert "goal of −0.5" in download(page, "Download report")

    page.get_by_label("Hide the score").press("Space")
    expect(page.locator(".score, .dot, .stretch")).to_have_count(0)
    assert score not in page.content() + download(page, "Download report")
    saved = download(page, "Save scores")
    assert len(saved) < 10_000

    later = visit(browser)
    for count in ("1 take", "0 takes"):
        choose(later, "Load scores", named("scores.json", saved.encode()))
        expect(later.get_by_role("status")).to_have_text(f"Loaded {count}.")
    assert score not in later.content()
    later.get_by_label("Hide the score").uncheck()
    expect(later.locator(".verdict")).to_contain_text(re.compile(rf"{re.escape(score)}[\s\S]*−0.5"))
    damaged = json.loads(saved) | {"goal": "high"}
    choose(later, "Load scores", named("scores.json", json.dumps(damaged).encode()))
    expect(later.get_by_role("alert")).to_contain_text("was not loaded: the scores are damaged")
    expect(later.locator(".take")).to_have_count(1)
    later.close()


@pytest.mark.parametrize("options", [{}, {"viewport": PHONE, "color_scheme": "dark"}], ids=str)
def test_page_and_report_are_accessible(browser, visit, axe, saved_sample, example, options):
    def check(page):
        page.evaluate(axe)
        found = page.evaluate("axe.run()")["violations"]
        assert [(one["id"], one["nodes"][0]["html"]) for one in found] == []
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    page = visit(browser, **options)
    choose(page, "Load scores", saved_sample)
    choose(page, "Choose a file", [named("x" * 200, example.read_bytes()), named("empty", b"")])
    expect(page.get_by_role("alert")).to_contain_text("empty")
    page.locator("summary").first.press("Enter")
    page.evaluate("document.getElementById('live').hidden = false")
    check(page)
    report = browser.new_page(**options)
    report.set_content(download(page, "Download report"))
    check(report)
    report.close()
    page.close()
