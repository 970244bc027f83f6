"""A later run never costs the user a note or a score, and leaves no double row."""

import shutil
from pathlib import Path

import pytest

import femcore
from batches import cells, read_rows, write_table
from femcore.batch.output.store import Output
from femcore.batch.run import Run
from femcore.batch.workers import scoring

OUT = Path("out.csv")
POOLED = ["t.csv", "--by", "speaker"]


def annotate(note):
    """Adds a column, as a text editor would: without quoting."""
    head, *lines = OUT.read_text().splitlines()
    noted = [f"{line},{note(row)}" for line, row in zip(lines, read_rows(), strict=True)]
    OUT.write_text("\n".join([f"{head},mine", *noted]))


@pytest.mark.parametrize("note", ['3.5" mic', "=G2*2", "007"])
def test_a_note_passes_to_the_row_that_replaces_its_own(batch, takes, note):
    names = takes("a.wav", "b.wav", "c.wav")
    batch(*names, "--window", 2)
    annotate(lambda row: f"{note}{row['path'][0]}{row['start']}")
    before = cells(read_rows(), "path", "start", "mine")
    assert batch(*names, "--window", 2).scored == []
    assert batch(*names, *takes("a.wav"), "--window", 2).scored == ["a.wav"]
    assert cells(read_rows(), "path", "start", "mine") == before


def test_notes_follow_their_rows_through_edits_of_the_table(batch, takes):
    takes("a.wav")
    header = ["path", "start", "id", "site"]
    write_table(
        "t.csv", header, ["a.wav", 0, "x", "old"], ["a.wav", 1, "y", ""], ["a.wav", 1, "z", ""]
    )
    batch("t.csv")
    annotate(lambda row: row["id"].upper())
    OUT.write_text(OUT.read_text().replace(",z,,", ",z,typed,"))
    rows = [["a.wav", 1, "z", "", 3], ["a.wav", 1, "y", "new", 2], ["a.wav", 0, "x", "", 1]]
    write_table("t.csv", [*header, "year"], *rows)
    batch("t.csv")
    assert cells(read_rows(), "id", "start", "site", "year", "mine") == [
        ("x", "0.0", "", "1", "X"),
        ("y", "1.0", "new", "2", "Y"),
        ("z", "1.0", "typed", "3", "Z"),
    ]


def test_notes_without_a_header_or_on_some_rows_only_are_kept(batch, takes):
    names = takes("a.wav", "b.wav")
    batch(*names)
    head, first, second = OUT.read_text().splitlines()
    OUT.write_text(f"{head},mine\n{first},one, two\n{second}\n", "utf-8-sig")
    batch(*takes(*names))
    assert OUT.read_bytes().startswith(b"\xef\xbb\xbfpath")
    assert cells(read_rows(), "mine", "") == [("", ""), ("one", " two")]


@pytest.mark.parametrize("stage", ["append", "finish"])
def test_a_run_that_is_killed_before_it_drops_old_rows_loses_nothing(
    batch, takes, monkeypatch, stage
):
    write_table("t.csv", ["path", "end"], [*takes("a.wav"), 2], [*takes("b.wav"), 2])
    batch("t.csv")
    annotate(lambda row: row["path"])
    write_table("t.csv", ["path", "end", "year"], ["a.wav", 2, 1], [*takes("b.wav"), 2, ""])
    with monkeypatch.context() as killed:
        for method in {stage, "finish"}:
            killed.setattr(Output, method, lambda *arguments: None)
        batch("t.csv")
    assert len(read_rows()) == (2 if stage == "append" else 4)
    assert len(batch("t.csv").scored) == (2 if stage == "append" else 0)
    assert cells(read_rows(), "mine", "year", "status") == [
        ("a.wav", "1", "ok"),
        ("b.wav", "", "ok"),
    ]


@pytest.mark.parametrize("options", [[], ["--window", 2], ["--by", "speaker"]])
@pytest.mark.parametrize("trouble", ["unmounted", "unreadable"])
def test_scores_outlast_a_disk_that_is_away(batch, takes, monkeypatch, trouble, options):
    names = takes("disk/a.wav", "disk/b.wav")
    write_table("t.csv", ["path", "speaker"], *zip(names, "xy", strict=True))
    batch("t.csv", *options)
    before = cells(read_rows(), "path", "femininity")
    write_table("t.csv", ["path", "speaker", "year"], *zip(names, "xy", "12", strict=True))
    with monkeypatch.context() as away:
        if trouble == "unmounted":
            Path("disk").rename("away")
        else:
            read = scoring.read_segments
            away.setattr(scoring, "read_segments", lambda f, *a, **k: read(f"{f}/no", *a, **k))
        for _ in range(2):
            assert "are kept from an earlier run" in batch("t.csv", *options).stderr
            assert cells(read_rows(), "path", "femininity") == before
            assert all("can no longer be read" in row["warnings"] for row in read_rows())
    if trouble == "unmounted":
        Path("away").rename("disk")
    batch("t.csv", *options)
    assert cells(read_rows(), "path", "femininity") == before
    assert set(cells(read_rows(), "year")) == {"1", "2"}
    assert "no longer" not in OUT.read_text()


@pytest.mark.parametrize("source", ["in", "t.csv", "in/a.wav"])
@pytest.mark.parametrize("damage", [b"", b"no sound", None])
def test_a_recording_that_cannot_be_read_keeps_its_score_and_says_so(batch, takes, source, damage):
    write_table("t.csv", ["path"], takes("in/a.wav"))
    batch(source, *takes("b.wav"))
    annotate(lambda row: row["path"])
    before = cells(read_rows(), "path", "status", "femininity", "mine")
    sound = Path("in/a.wav").rename("saved")
    if damage is not None:
        Path("in/a.wav").write_bytes(damage)
    for _ in range(2):
        assert "2 ok" in batch(source, "b.wav").stderr
        assert cells(read_rows(), "path", "status", "femininity", "mine") == before
        warnings = {row["path"]: row["warnings"].count("no longer be read") for row in read_rows()}
        assert warnings == {"in/a.wav": 1, "b.wav": 0}
    sound.replace("in/a.wav")
    batch(source, "b.wav")
    assert cells(read_rows(), "path", "status", "femininity", "mine") == before
    assert "no longer" not in OUT.read_text()


@pytest.mark.parametrize(
    "other",
    [
        {"start": 1.5, "end": 3},
        {"end": 1.6},
        {"channel": 0},
        {"voice": "all"},
        {"path": "b.wav"},
    ],
)
def test_a_note_never_passes_to_another_input(batch, takes, other):
    takes("a.wav", "b.wav")
    row = {"path": "a.wav", "start": 0, "end": 1.5, "channel": "", "voice": "", "speaker": "x"}
    write_table("t.csv", row, row.values())
    batch("t.csv")
    annotate(lambda row: "given")
    write_table("t.csv", row, (row | other | {"speaker": "y"}).values())
    for _ in range(2):
        assert "1 ok, 1 removed" in batch("t.csv").stderr
        assert cells(read_rows(), "speaker", "status", "mine") == [
            ("x", "removed", "given"),
            ("y", "ok", ""),
        ]
    write_table("t.csv", row, row.values())
    batch("t.csv")
    assert cells(read_rows(), "speaker", "status", "mine") == [
        ("x", "ok", "given"),
        ("y", "removed", ""),
    ]


def test_a_repeated_row_that_is_deleted_keeps_its_own_note(batch, takes):
    rows = [["path", "id"], [*takes("a.wav"), "y"], ["a.wav", "z"]]
    write_table("t.csv", *rows)
    batch("t.csv")
    annotate(lambda row: row["id"].upper())
    write_table("t.csv", rows[0], rows[2])
    takes("a.wav")
    batch("t.csv")
    assert cells(read_rows(), "id", "status", "mine") == [("y", "removed", "Y"), ("z", "ok", "Z")]


def test_a_table_under_a_new_name_still_removes_its_rows(batch, takes):
    rows = [["path"], *([name] for name in takes("a.wav", "b.wav"))]
    write_table("t.csv", *rows)
    batch("t.csv")
    for count in (3, 2):
        write_table("renamed.csv", *rows[:count])
        assert batch("renamed.csv").scored == []
    assert cells(read_rows(), "path", "status") == [("a.wav", "ok"), ("b.wav", "removed")]


def test_ctrl_c_tidies_what_is_done_and_leaves_the_rest(batch, takes, monkeypatch):
    write_table("t.csv", ["path"], *([name] for name in takes("a.wav", "b.wav")))
    batch("t.csv")
    annotate(lambda row: row["path"])
    takes("a.wav", "b.wav")
    append = Output.append

    def interrupted(*arguments):
        append(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Output, "append", interrupted)
        batch("t.csv", code=130)
    expected = [(name, "ok", name) for name in ("a.wav", "b.wav")]
    assert cells(read_rows(), "path", "status", "mine") == expected
    assert batch("t.csv").scored == ["b.wav"]
    assert cells(read_rows(), "path", "status", "mine") == expected


def test_a_folder_that_was_away_leaves_no_row_of_its_own(batch, takes):
    takes("away/a.wav")
    batch("disk/")
    Path("away").rename("disk")
    batch("disk/")
    assert cells(read_rows(), "status") == ["ok"]


def test_a_slip_in_the_table_shows_and_costs_no_score(batch, takes):
    takes("a.wav")
    for end, expected in [(2, ["ok"]), ("soon", ["removed", "unreadable"]), (2, ["ok"])]:
        write_table("t.csv", ["path", "end"], ["a.wav", end])
        batch("t.csv")
        assert cells(read_rows(), "status") == expected
    assert cells(read_rows(), "end") == ["2.0"]


def test_a_pool_does_not_shrink_while_a_recording_is_away(batch, takes):
    rows = [["path", "speaker"], *([name, "x"] for name in takes("a.wav", "b.wav", "c.wav"))]
    write_table("t.csv", *rows)
    batch(*POOLED)
    before = cells(read_rows(), "speech_seconds", "segments_left_out")
    Path("b.wav").rename("away.wav")
    assert "1 ok" in batch(*POOLED).stderr
    assert cells(read_rows(), "speech_seconds", "segments_left_out") == before
    assert "b.wav: no such file" in read_rows()[0]["warnings"]
    write_table("t.csv", *rows[:2], rows[3])
    batch(*POOLED)
    assert cells(read_rows(), "segments", "audio_seconds") == [("2", "6.0")]


def test_a_pool_is_scored_again_if_a_recording_was_away_during_the_run(batch, takes, monkeypatch):
    rows = [[name, "x"] for name in takes("a.wav", "disk/b.wav")]
    write_table("t.csv", ["path", "speaker"], *rows)
    score = Run.score

    def without_the_disk(*arguments):
        Path("disk").rename("away")
        score(*arguments)
        Path("away").rename("disk")

    with monkeypatch.context() as patch:
        patch.setattr(Run, "score", without_the_disk)
        batch(*POOLED)
    assert cells(read_rows(), "segments_left_out") == ["1"]
    batch(*POOLED)
    assert cells(read_rows(), "segments_left_out") == ["0"]


def test_a_pool_with_a_recording_that_never_was_can_grow(batch, takes):
    rows = [["path", "speaker"], ["typo.wav", "x"], *([n, "x"] for n in takes("a.wav", "b.wav"))]
    for count in (3, 4):
        write_table("t.csv", *rows[:count])
        batch(*POOLED)
    assert cells(read_rows(), "segments", "segments_left_out") == [("3", "1")]


@pytest.mark.parametrize(
    ("table", "folder", "speakers", "expected"),
    [
        ("moved/t.csv", "audio", "xxy", [("x", "X", "ok"), ("y", "Y", "ok")]),
        ("renamed.csv", "copied", "xxy", [("x", "X", "ok"), ("y", "Y", "ok")]),
        ("t.csv", "audio", "zzy", [("x", "X", "removed"), ("y", "Y", "ok"), ("z", "", "ok")]),
        ("t.csv", "audio", "xxx", [("x", "X", "ok"), ("y", "Y", "removed")]),
    ],
)
def test_a_pools_row_and_its_note_belong_to_its_values(
    batch, takes, table, folder, speakers, expected
):
    names = takes("audio/a.wav", "audio/b.wav", "audio/c.wav")
    write_table("t.csv", ["path", "speaker"], *zip(names, "xxy", strict=True))
    batch(*POOLED)
    annotate(lambda row: row["speaker"].upper())
    shutil.copytree("audio", "copied")
    Path("t.csv").unlink()
    Path("moved").mkdir()
    paths = [Path(folder, Path(name).name).absolute() for name in names]
    write_table(table, ["path", "speaker"], *zip(paths, speakers, strict=True))
    batch(table, "--by", "speaker")
    assert cells(read_rows(), "speaker", "mine", "status") == expected
    assert batch(table, "--by", "speaker").scored == []


def test_a_speaker_that_the_table_no_longer_lists_stays(batch, takes):
    for name in "xy":
        write_table("t.csv", ["path", "speaker"], [*takes(f"{name}.wav"), name])
        batch(*POOLED)
    assert cells(read_rows(), "speaker", "status") == [("x", "removed"), ("y", "ok")]


def test_an_output_that_the_old_default_began_continues_with_it(batch, takes):
    batch(*takes("a.wav"), "--model", "default-1")
    old = femcore.load_model("default-1")
    if old.hash != femcore.load_model().hash:
        assert "another model" in batch("a.wav", "--model", "default", code=2).stderr
    assert batch("a.wav", *takes("b.wav")).scored == ["b.wav"]
    assert cells(read_rows(), "femininity", "model_hash") == sorted(
        (repr(femcore.score(name, model=old).femininity), old.hash) for name in ("a.wav", "b.wav")
    )
    batch("a.wav", "--model", "paper", output="paper.csv")
    assert "another model" in batch("a.wav", output="paper.csv", code=2).stderr
