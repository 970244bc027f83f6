"""Listening tests and calibration in a library, through the server and in Chromium."""

import io
import json
import os
import re
import zipfile

import numpy as np
import pytest
from typer.testing import CliRunner

import femcore
from browsers import axe_violations
from femcore.cli import build_app
from femcore.history import Library, LibraryError, Settings
from femcore.serve.panels import OpenTest
from serving import Served

expect = pytest.importorskip("playwright.sync_api").expect

HURRY = "addEventListener('play', ({target}) => target.playbackRate = 16, true)"
# The client's voice in March, and then in May.
SPEEDS = [0.96, 0.98, 1.0, 1.02, 1.26, 1.3, 1.34, 1.38]


@pytest.fixture(scope="module")
def sounds(low_samples, wav):
    return [wav(low_samples[:56_000], round(16_000 * speed)) for speed in SPEEDS]


def lenient(score):
    return 0.7 * score + 1.2


def answer_files(library, listeners=5, test=0):
    """What listeners who hear every voice as `lenient` does would send back."""
    takes = library.listening_tests.all()[test].takes
    scores = {
        one.code: femcore.score(io.BytesIO(library.store.audio(one.take))).femininity
        for one in takes
    }
    return {
        f"answers-{at}.csv": "listener,code,trial,rating\n"
        + "".join(
            f"who{at},{code},{trial},{np.clip(round(lenient(score) + shift + trial / 10), -3, 3)}\n"
            for code, score in scores.items()
            for trial in (1, 2)
        )
        for at, shift in enumerate(np.linspace(-0.55, 0.25, listeners))
    }


def call(server, path, body=None, /, **query):
    status, content, _ = server.ask(f"/api/{path}", body, **query)
    assert status == 200, content
    return content


@pytest.fixture
def clinic(served, sounds, voice):
    """A client and one other speaker, in a test that five listeners have answered."""
    library = served.library
    for at, sound in enumerate(sounds):
        library.add(io.BytesIO(sound), person="C07", when=f"2026-0{3 if at < 4 else 5}-14 09:0{at}")
    library.add(io.BytesIO(voice()), person="Other", when="2026-01-05")
    call(served, "make-test", {"takes": [take.id for take in library.takes()]})
    served.files = answer_files(library)
    for name, text in served.files.items():
        call(served, "add-answers", text.encode(), name=name)
    served.client = library.people.find("C07")
    return served


def result(server):
    return call(server, "listeners", person="C07").decode()


def summary(server):
    return call(server, "report", person="C07", task="reading", summary=True).decode()


def press(page, name):
    scope = page.get_by_role("dialog") if page.get_by_role("dialog").count() else page
    scope.get_by_role("button", name=name, exact=True).click()


def drop(page, files):
    page.evaluate(
        """(files) => {
          const dataTransfer = new DataTransfer();
          for (const [name, text] of Object.entries(files)) dataTransfer.items.add(new File([text], name));
          document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }""",  # noqa: E501
        files,
    )


def test_from_an_empty_library_to_a_result_and_a_personal_model(
    served, visit, browser, sounds, voice, tmp_path
):
    page = visit(served)
    for name, own in {"Other": [voice()], "C07": sounds}.items():
        press(page, "Library")
        press(page, "Add a person")
        page.get_by_role("dialog").get_by_label("Name").fill(name)
        press(page, "Add")
        expect(page.locator("#person option:checked")).to_have_text(name)
        paths = [tmp_path / f"{name}-{at}.wav" for at in range(len(own))]
        for at, (path, sound) in enumerate(zip(paths, own, strict=True)):
            path.write_bytes(sound)
            os.utime(path, (1_700_000_000 + 60 * at + 5_000_000 * (at >= 4),) * 2)
        page.locator("#audio-files").set_input_files(paths)
        expect(page.get_by_text("The take is ready.")).to_be_visible()
        page.locator("nav").get_by_role("button", name="Takes").click()
        expect(page.get_by_label("For listeners")).to_have_count(len(own))
        for box in page.get_by_label("For listeners").all():
            box.check()
    press(page, "Make a listening test")
    expect(page.get_by_role("dialog")).to_contain_text("consent")
    with page.expect_download() as download:
        press(page, "Save listen.html")
    download.value.save_as(tmp_path / "listen.html")
    expect(page.locator("#listeners")).to_contain_text("No answers yet")

    # One listener takes the test, and only clicks through it.
    with browser.new_context(offline=True) as context:
        context.add_init_script(HURRY)
        listener = context.new_page()
        listener.goto((tmp_path / "listen.html").as_uri())
        press(listener, "Play the test sound")
        press(listener, "I heard it: start")
        for _ in range(4):
            listener.get_by_role("radio", name="neither").check()
            press(listener, "Next")
        press(listener, "Stop for now")
        with listener.expect_download() as download:
            press(listener, "Save my answers")
        idle = download.value.path().read_text("utf-8")
    drop(page, answer_files(served.library) | {"idle.csv": idle, "bill.csv": "item,price\ntea,2"})
    expect(page.get_by_role("alert")).to_contain_text("“bill.csv” was not added")
    verdict = page.locator("[data-verdict]")
    expect(verdict).to_contain_text("heard a change toward feminine")
    expect(verdict).to_contain_text("One listener gave the same answer throughout")
    expect(page.locator("#listeners .tiles b").first).to_contain_text("0.9")
    assert axe_violations(page) == []

    press(page, "Calibrate for the clinic")
    press(page, "Calibrate")
    expect(page.locator("#statuses")).to_contain_text("Too few speakers")
    expect(page.locator("#model-note")).to_be_hidden()
    before = [take.score.femininity for take in served.library.takes()]
    press(page, "Calibrate for this client")
    press(page, "Calibrate")
    expect(page.locator("#statuses")).to_contain_text("Calibrating helps")
    for take, old in zip(served.library.takes(), before, strict=True):
        expected = pytest.approx(lenient(old), abs=0.25) if take.person == "C07" else old
        assert take.score.femininity == expected

    heard = verdict.inner_text()
    for view in ("Practise", "Takes", "Progress"):
        page.locator("nav").get_by_role("button", name=view).click()
        expect(page.locator("#model-note")).to_contain_text("personal model")
    press(page, "One-page summary")
    sheet = page.frame_locator("#preview iframe").locator("body")
    expect(sheet).to_contain_text(heard)
    expect(sheet).to_contain_text("personal model")
    press(page, "Close")
    page.locator("#person").select_option(label="Other")
    expect(page.locator("#model-note")).to_be_hidden()


def test_the_page_asks_for_a_surveys_scale(clinic, visit):
    codes = clinic.library.listening_tests.all()[0].codes
    survey = f"Email,{codes[0]},{codes[-1]}\nsam@example.org,2,7"
    page = visit(clinic)
    drop(page, {"<b>.csv": survey})
    for ends in ("15", "17"):
        expect(page.get_by_role("dialog")).to_contain_text("needs" if ends == "15" else "not fit")
        page.get_by_label("Very masculine").fill(ends[0])
        page.get_by_label("Very feminine").fill(ends[1])
        press(page, "Add")
    page.get_by_text("6 listeners", exact=True).click()
    added = clinic.library.listening_tests.all()[0].listeners[-1]
    assert added.ratings == {(codes[0], 0): -2, (codes[-1], 0): 3}
    again = call(clinic, "add-answers", survey.encode(), name="b.csv", masculine=1, feminine=7)
    assert json.loads(again)["notices"] == ["b.csv: 2 answers were already read, and count once."]
    assert b"sam@" not in (clinic.folder / "library.sqlite").read_bytes()
    page.locator("[data-listener]", has_text="<b>.csv row 2").get_by_role("button").click()
    expect(page.get_by_text("5 listeners", exact=True)).to_be_visible()


def test_the_commands_work_from_the_pages_zip(clinic, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    test = clinic.library.listening_tests.all()[0].id
    zipfile.ZipFile(io.BytesIO(call(clinic, "listening-files", test=test))).extractall("test")
    for name, text in clinic.files.items():
        (tmp_path / name).write_text(text, "utf-8")
    for command in [
        f"panel collect test/key.csv {' '.join(clinic.files)} -o test/ratings.csv",
        "report test/key.csv --client c07 --ratings test/ratings.csv --no-measures -o r.html",
        "calibrate test/ratings.csv --client c07 -o own.femcore",
    ]:
        done = CliRunner().invoke(build_app(), command.split())
        assert done.exit_code == 0, (done.output, done.exception)
    verdict = re.search(r"Listeners heard a change.*?\)", result(clinic))[0]
    assert verdict in (tmp_path / "r.html").read_text("utf-8")

    call(clinic, "calibrate", {"person": clinic.client.id, "personal": True})
    own = femcore.load_model("own.femcore")
    assert clinic.library.models.of(clinic.client.id).hash == own.hash


def test_a_result_outlasts_later_takes_a_new_baseline_and_repeated_files(clinic, voice):
    library, shown = clinic.library, result(clinic)
    verdict = re.search(r"Listeners heard a change.*?\)", shown)[0]
    assert "Listeners&#39; rating" in summary(clinic)
    for name, text in clinic.files.items():
        assert b"already read" in call(clinic, "add-answers", text.encode(), name=name)
    library.update(library.takes("C07")[5], baseline=True)
    library.add(io.BytesIO(voice(1.1)), person="C07", when="2026-07-01")
    offer = re.search(r'(?s)<p class="quiet" data-regroup>.*?</p>', result(clinic))[0]
    assert result(clinic).replace(offer, "").split() == shown.split()
    for brief in (True, False):
        sheet = call(clinic, "report", person="C07", task="reading", summary=brief).decode()
        assert re.findall(r"Listeners heard.*?\)", sheet) == [verdict]
        assert "compares takes 1 to 4 (14 Mar 2026) with takes 5 to 8 (14 May 2026)." in sheet
        assert "Listeners&#39; rating" not in sheet

    library.people.set_settings("C07", Settings(hide_score=True))
    assert "Listeners heard" not in result(clinic) + summary(clinic)


@pytest.mark.parametrize("correction", ["baseline", "dates"])
def test_a_test_says_what_it_compares_and_takes_a_correction(served, visit, sounds, correction):
    library = served.library
    takes = [
        library.add(io.BytesIO(sound), person="C07", when=f"2026-05-14 22:42:0{at}")
        for at, sound in enumerate(sounds[1:7])
    ]
    made = served.ask("/api/make-test", {"takes": [take.id for take in takes]})[2]
    label = "take 1 (14 May 2026) with take 6 (14 May 2026), and leaves out takes 2 to 5."
    assert json.loads(made["Notices"])[0] == f"C07, reading: The test compares {label}"
    for name, text in answer_files(library).items():
        call(served, "add-answers", text.encode(), name=name)
    assert "data-regroup" not in result(served)
    change = {"baseline": True} if correction == "baseline" else {"when": "2026-03-14"}
    for take in takes[:3]:
        library.update(take, **change)

    page = visit(served)
    page.locator("nav").get_by_role("button", name="Listeners").click()
    verdict = page.locator("[data-verdict]")
    expect(verdict).to_contain_text("leaves out takes 2 to 5.")
    press(page, "Compare those instead")
    month = "May" if correction == "baseline" else "Mar"
    expect(verdict).to_contain_text(f"1 to 3 (14 {month} 2026) with takes 4 to 6 (14 May 2026).")
    expect(page.locator("[data-regroup]")).to_have_count(0)
    (test,) = library.listening_tests.all()
    later = {coded.code: coded.take in [take.id for take in takes[3:]] for coded in test.takes}
    signed = [
        rating if later[code] else -rating
        for listener in test.listeners
        for (code, _), rating in listener.ratings.items()
    ]
    change = float(re.search(r"\(\+([\d.]+) ±", verdict.inner_text())[1])
    assert change == pytest.approx(2 * np.mean(signed), abs=0.011)
    shown = " ".join(verdict.inner_text().split())
    assert re.findall("Listeners heard.*(?=</p>)", summary(served)) == [shown]


def rows_of_tests(server):
    tables = ("listening_tests", "coded_takes", "listeners", "ratings", "models")
    return [server.library.store.select(f"SELECT count(*) FROM {name}")[0][0] for name in tables]


def test_tests_ratings_and_a_personal_model_go_with_their_client(clinic):
    call(clinic, "calibrate", {"person": clinic.client.id, "personal": True})
    shown = result(clinic)
    assert "heard a change" in shown
    assert rows_of_tests(clinic) == [1, 9, 5, 90, 1]
    token = json.loads(call(clinic, "remove-person", {"person": clinic.client.id}))
    assert rows_of_tests(clinic) == [0] * 5
    call(clinic, "undo", {"token": token})
    assert result(clinic) == shown

    clinic.library.people.remove("Other")
    # A late listener has still rated the removed take.
    call(
        clinic,
        "add-answers",
        clinic.files["answers-0.csv"].replace("who0", "late").encode(),
        name="a",
    )
    assert rows_of_tests(clinic) == [1, 8, 6, 96, 1]
    clinic.library.remove(*clinic.library.takes())
    assert rows_of_tests(clinic) == [0, 0, 0, 0, 1]


def test_a_moved_library_carries_its_tests_and_models(clinic, tmp_path):
    call(clinic, "calibrate", {"person": clinic.client.id, "personal": True})
    for folder, person in {"all": None, "one": "C07", "other": "Other"}.items():
        clinic.library.export(tmp_path / folder, person=person)
    with Served() as moved:
        moved.library.import_takes(tmp_path / "other")
        assert rows_of_tests(moved) == [0] * 5
        moved.library.import_takes(tmp_path / "one")
        assert rows_of_tests(moved) == [1, 8, 5, 80, 1]
        late = clinic.files["answers-0.csv"].replace("who0", "late").encode()
        for server in (clinic, moved):
            call(server, "add-answers", late, name="late.csv")
        for folder in (clinic.library.export(tmp_path / "later").parent, tmp_path / "all"):
            moved.library.import_takes(folder)
        assert rows_of_tests(moved) == rows_of_tests(clinic) == [1, 9, 6, 108, 1]
        assert result(moved) == result(clinic)
        assert "A personal model is in use" in result(moved)


@pytest.fixture
def with_fillers(served, sounds):
    """A client with three takes in March and three in May, and five fillers, in one test."""
    for at, sound in enumerate(sounds[:6]):
        when = f"2026-0{3 if at < 3 else 5}-14 09:0{at}"
        served.library.add(io.BytesIO(sound), person="C07", when=when, name=str(at))
    for at in range(5):
        served.library.add(io.BytesIO(sounds[at]), person=f"Filler{at}", name=str(at))
    call(served, "make-test", {"takes": [take.id for take in served.library.takes()]})
    served.key = {
        coded.code: served.library.take(coded.take)
        for coded in served.library.listening_tests.all()[0].takes
    }
    return served


def answer(server, who, *, sign=1, client=None):
    """A listener hears the fillers far apart, and the client near 0 unless `client` is given."""

    def rating(take, trial):
        at = int(take.name)
        if take.person != "C07":
            return (3 - (who >> at % 4 & 1)) * (1 if at % 2 else -1)
        if client is not None:
            return client
        return -((at + who + trial) % 3 == 0) if at < 3 else int((at + who * trial) % 3 > 0)

    text = "listener,code,trial,rating\n" + "".join(
        f"who{who},{code},{trial},{sign * rating(take, trial)}\n"
        for code, take in server.key.items()
        for trial in (1, 2)
    )
    return json.loads(call(server, "add-answers", text.encode(), name="a.csv"))["notices"]


def findings(server):
    """The verdict, the agreement, and what is said of each listener."""
    shown = " ".join(re.sub("<[^>]+>", " ", result(server)).split())
    return re.findall(
        r"Listeners heard.*?\)|Agreement \w+ \w+ [\d.]+|(?:who\d|One listener) \D+?\.", shown
    )


def remove_fillers(server, count=5):
    for at in range(count):
        server.library.people.remove(f"Filler{at}")


def test_listeners_keep_their_standing_without_the_fillers(with_fillers, tmp_path):
    server, library = with_fillers, with_fillers.library
    for who in range(6):
        answer(server, who, sign=-1 if who == 5 else 1)
    for who in (6, 7):
        answer(server, who, client=0)
    whole = findings(server)
    agreement = OpenTest(library, *library.listening_tests.all()).answers.agreement
    assert "toward feminine" in whole[0] and "from 7 listeners" in whole[0]
    assert whole[1:] == [
        "One listener seems to have reversed the scale, and is left out.",
        f"Agreement between listeners {agreement.inter:.2f}",
        f"Agreement with themselves {agreement.intra:.2f}",
        "who5 seems to have reversed the scale.",
    ]
    personal = {"person": library.people.id_of("C07"), "personal": True}
    calibrated = call(server, "calibrate", personal)

    with Served() as colleague:
        colleague.library.import_takes(library.export(tmp_path / "one", person="C07"))
        assert findings(colleague) == whole
        assert rows_of_tests(colleague) == [1, 6, 8, 96, 0]
    remove_fillers(server)
    assert findings(server) == whole
    assert "exactly the answers" not in result(server)
    assert rows_of_tests(server) == [1, 6, 8, 96, 0]
    assert call(server, "calibrate", personal) == calibrated
    files = call(server, "listening-files", test=library.listening_tests.all()[0].id)
    ratings = zipfile.ZipFile(io.BytesIO(files)).read("ratings.csv").decode()
    assert set(re.findall(r"who(\d)", ratings)) == set("0123467")

    # Two late listeners hear no change in the client, though they tell the fillers apart.
    for who in (8, 9):
        assert "may go unnoticed" in answer(server, who, client=0)[0]
    late = findings(server)
    assert "from 9 listeners" in late[0]
    assert late[1:] == whole[1:]


def test_listeners_are_judged_together_after_a_take_went_before_any_answered(with_fillers):
    remove_fillers(with_fillers, 1)
    for who in range(6):
        answer(with_fillers, who, sign=-1 if who == 0 else 1)
    assert "who0 seems to have reversed the scale." in findings(with_fillers)


def test_standings_follow_a_removed_listener_and_imported_answers(with_fillers, tmp_path):
    server, library = with_fillers, with_fillers.library
    answer(server, 0, sign=-1)
    answer(server, 1)
    early = library.export(tmp_path / "early", person="C07")
    answer(server, 2)
    answer(server, 3)
    whole, (test,) = findings(server), library.listening_tests.all()
    assert "from 3 listeners" in whole[0]
    with Served() as colleague:
        for export in (early, library.export(tmp_path / "late", person="C07"), early):
            colleague.library.import_takes(export)
        assert findings(colleague) == whole

    token = call(server, "remove-listener", {"test": test.id, "listener": test.listeners[1].id})
    (fewer,) = library.listening_tests.all()
    agreement = OpenTest(library, fewer).answers.agreement
    assert fewer.agreement == pytest.approx((agreement.inter, agreement.intra))
    assert fewer.agreement != pytest.approx(test.agreement)
    call(server, "undo", {"token": json.loads(token)})
    assert library.listening_tests.all()[0].agreement == pytest.approx(test.agreement)
    assert findings(server) == whole


def test_a_test_that_is_whole_again_is_judged_by_all_its_answers(with_fillers):
    server, library = with_fillers, with_fillers.library
    answer(server, 0, sign=-1)
    answer(server, 1)
    filler = next(take for take in server.key.values() if take.person != "C07")
    removal = library.store.withdraw("takes", [filler.id])
    for who in (2, 3, 4):
        answer(server, who)
    library.store.restore(removal)
    doubts = OpenTest(library, *library.listening_tests.all()).answers.doubts
    assert {at: doubt.left_out for at, doubt in doubts.items()} == {0: True}


def test_moving_says_what_becomes_of_models_and_hidden_names(served, in_memory, sounds):
    served.library.add(io.BytesIO(sounds[0]), person="C07", when="2026-03-14")
    served.library.models.use(femcore.load_model("paper"))
    served.library.people.hide_names = True
    _, _, headers = served.ask("/api/export", person="C07")
    assert "may give these takes other scores" in json.loads(headers["Notices"])[0]
    _, export, headers = served.ask("/api/export")
    assert json.loads(headers["Notices"]) == []

    _, model, names = json.loads(call(in_memory, "preview-takes", export))
    assert "comes too" in model and "will be turned on" in names
    in_memory.library.add(io.BytesIO(sounds[1]), person="Own")
    _, model, names = json.loads(call(in_memory, "preview-takes", export))
    assert "is not imported" in model and "stays off" in names
    assert json.loads(call(served, "preview-takes", export)) == [
        "C07: 1 take, from 14 Mar 2026. They join those of C07, who is already here."
    ]


def test_a_clinics_model_scores_everyone_and_is_remembered(served, corpus):
    library = served.library
    for number in range(10):
        library.add(corpus / f"{number}-0.wav", person=f"s{number}", when="2026-03-14")
    before = [take.score.femininity for take in library.takes()]
    call(served, "make-test", {"takes": [take.id for take in library.takes()]})
    for name, text in answer_files(library).items():
        call(served, "add-answers", text.encode(), name=name)
    anyone = {"person": library.people.all()[0].id, "personal": False}
    assert json.loads(call(served, "calibrate", anyone))["helps"]
    served.stop()
    served.start()
    after = [take.score.femininity for take in served.library.takes()]
    assert after == pytest.approx(lenient(np.array(before)), abs=0.35)
    assert "clinic’s model" in json.loads(call(served, "state"))["modelNote"]
    call(served, "drop-model", anyone)
    assert [take.score.femininity for take in served.library.takes()] == before


def test_calibrating_hears_a_take_whole_as_its_listeners_did(
    served, wav, low_samples, high_samples
):
    talk = wav(np.concatenate([high_samples, low_samples[:44_000], high_samples[8000:]]))
    take = served.library.add(io.BytesIO(talk), person="C07")
    whole = femcore.score(talk, voices=1).femininity
    assert (take.score.voice_count, take.voice) == (2, None)
    assert take.score.femininity > whole + 0.1
    call(served, "make-test", {"takes": [take.id]})
    (coded,) = served.library.listening_tests.all()[0].takes
    answers = f"listener,code,trial,rating\na,{coded.code},1,0\n"
    call(served, "add-answers", answers.encode(), name="a.csv")
    done = json.loads(call(served, "calibrate", {"person": take.person_id, "personal": True}))
    assert done["errors"][0] == pytest.approx(whole, abs=0.01)


def test_a_personal_models_file_serves_one_person(tmp_path, sounds):
    default = femcore.load_model()
    own = default.with_estimator(default.estimator.rescaled(1, 1), personal=True)
    with Library(tmp_path, model=own) as library:
        for name in ("Ann", "Bo"):
            library.add(io.BytesIO(sounds[0]), person=name)
    for given in (None, own):
        with Library(tmp_path, model=given) as library:
            assert [take.model_hash for take in library.takes()] == [own.hash, default.hash]
    with pytest.raises(LibraryError, match="several people"):
        Library(tmp_path, model=own.with_estimator(default.estimator))


def test_a_model_that_cannot_be_loaded_locks_nobody_out(served, sounds):
    served.library.add(io.BytesIO(sounds[0]))
    assert served.ask("/api/use-model", b"junk", person="Me", name="a.femcore")[0] == 422
    call(served, "use-model", femcore.load_model("paper").data, person="Me", name="a.femcore")
    with served.library.store.writing() as database:
        database.execute("UPDATE models SET hash = 'later', data = x'00'")
    assert "cannot be used" in json.loads(call(served, "state"))["modelNote"]
    assert served.library.takes()[0].model_hash == femcore.load_model().hash
