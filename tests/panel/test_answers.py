# ruff: noqa: E501 (exports are written as the tools write them)
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from typer.testing import CliRunner

import femcore
from femcore.cli import build_app
from femcore.panel import collect_answers, read_stimuli
from femcore.panel.listeners import Heard

STORED = Path(__file__).parents[1] / "stored"
KEY = "code,path,speaker\nBCDFGH,a/take 1.wav,x\nKLMNPQ,a/take 11.wav,x\nRSTVWX,b/1.mp3,y\n"
# Two listeners, on a scale of 1 to 7.
EXPECTED = [[-3, 0, 3], [-2, 1, 2]]


@pytest.fixture
def collect(tmp_path):
    def run(*contents, key=KEY, scale=None):
        (tmp_path / "key.csv").write_text(key)
        files = [tmp_path / f"{number}.csv" for number in range(len(contents))]
        for file, content in zip(files, contents, strict=True):
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return collect_answers(read_stimuli(tmp_path / "key.csv"), files, scale=scale)

    return run


def heard(answers):
    return Heard.of(answers.judgements).ratings.tolist()


def saved(listener, *ratings):
    codes = ["BCDFGH", "KLMNPQ", "RSTVWX"] * 2
    lines = [f"{listener},{codes[at]},{at // 3 + 1},{one}" for at, one in enumerate(ratings)]
    return "\n".join(["listener,code,trial,rating", *lines])


def test_the_first_releases_files_still_open():
    key = read_stimuli(STORED / "panel-key-v1.csv")
    answers = collect_answers(key, [STORED / "panel-answers-v1.csv"])
    assert heard(answers) == [[-2.5, 1]]
    assert (answers.takes[1].segment.start, answers.takes[1].speaker) == (1.5, "B")


def test_an_answer_counts_once_and_an_unfinished_test_counts(collect):
    whole, begun = saved("p", -3, 0, 3, -2, 0, 3), saved("p", -3, 0)
    answers = collect(begun, whole, whole, saved("q", -2, 1))
    np.testing.assert_equal(heard(answers), [[-2.5, 0, 3], [-2, 1, np.nan]])
    assert answers.judgements.trial.tolist() == [0, 0, 0, 1, 1, 1, 0, 0]
    assert "q gave 2 of 6 ratings" in answers.to_text()
    assert "6 answers were already read" in answers.to_text()


def test_a_take_that_nobody_rated_is_left_out(collect):
    answers = collect(saved("p", 1, 2))
    assert [take.code for take in answers.takes] == ["BCDFGH", "KLMNPQ"]
    assert "1.mp3" in answers.notices[-1]


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ([saved("p", 1, 2).replace("KLMNPQ", "ZZZZZZ")], "from another test"),
        ([saved("p", 1), saved("p", 2)], "another answer"),
        ([saved("p", 7)], "outside the scale"),
        ([saved("p")], "no answers"),
        (["Timestamp,Rate ZZZZZZ\nnow,-1"], "another test"),
        (["Timestamp,take 1.wav,take 2.wav\nnow,-1,2"], "take 2.wav.* another test"),
        (["Timestamp,BCDFGH,KLMNPQ\nnow,1,3"], "--scale 1:7"),
        (["Timestamp,BCDFGH,KLMNPQ\nnow,-1,6"], "row 2.* outside the scale"),
        (["Timestamp,BCDFGH\nnow,lovely"], "not a rating"),
        (["Timestamp,BCDFGH,KLMNPQ\nnow,-1,#DIV/0!"], "not a rating"),
        (["Timestamp,BCDFGH or KLMNPQ?\nnow,-1"], "several takes"),
        (["Timestamp,Rate BCDFGH,How old is BCDFGH?\nnow,-1,3"], "different things"),
        (["Timestamp,How feminine? BCDFGH,How masculine? BCDFGH\nnow,-1,3"], "different things"),
    ],
)
def test_answers_that_would_mislead_are_refused(collect, contents, message):
    with pytest.raises(femcore.TableError, match=message):
        collect(*contents)


GOOGLE = """"Timestamp","Your age","How feminine? [take 1.wav]","How feminine? [take 11.wav]","How feminine? [1.mp3]"
"2025/03/14 9:15:02 AM GMT+1","25","1","4","7"
"2025/03/14 9:20:44 AM GMT+1","3","2","5","6"
"""
MICROSOFT = """ID,Start time,Completion time,Email,Name,Voice BCDFGH,Points - Voice BCDFGH,Voice KLMNPQ,Voice RSTVWX,Voice BCDFGH2
1,3/14/25 9:00:00,3/14/25 9:05:00,anonymous,,1 - very masculine,0,4,7 (very feminine),1
2,3/14/25 9:10:00,3/14/25 9:15:00,anonymous,,1,0,5,6,3
"""
QUALTRICS = """StartDate,Status,ResponseId,DistributionChannel,{}
Start Date,Response Type,Response ID,Distribution Channel,{}
"{{""ImportId"":""startDate""}}","{{""ImportId"":""status""}}","{{""ImportId"":""_recordId""}}","{{""ImportId"":""distributionChannel""}}","{{""ImportId"":""QID1""}}","{{""ImportId"":""QID2""}}","{{""ImportId"":""QID3""}}","{{""ImportId"":""QID4""}}"
2025-03-14 09:00:00,0,R_1,anonymous,Very masculine,4,Very feminine,2
2025-03-14 09:10:00,1,R_2,preview,2,Slightly feminine,6,1
2025-03-14 09:20:00,0,R_3,anonymous,-99,,,
"""


@pytest.mark.parametrize(
    "export",
    [
        GOOGLE + "Average,14,1.5,4.5,6.5",
        GOOGLE.replace(".wav", "").replace(".mp3", ""),
        GOOGLE.replace('","', '";"').encode("utf-16"),
        MICROSOFT,
        QUALTRICS.format(
            "Q1_1,Q1_2,Q1_3,Q2",
            "How feminine? - BCDFGH,How feminine? - KLMNPQ,How feminine? - RSTVWX,Is RSTVWX clear?",
        ),
        QUALTRICS.format("bcdfgh_1,klmnpq_1,rstvwx_1,rstvwx_Click Count", "Rate,Rate,Rate,Timing"),
    ],
)
def test_survey_exports(collect, export):
    answers = collect(export, export, scale=(1, 7))
    assert heard(answers) == EXPECTED
    assert any("preview" in one for one in answers.notices) == ("preview" in str(export))


def test_a_workbook_and_a_reversed_scale(collect, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Id", "Email", "take 1.wav", "take 11.wav", "1.mp3"])
    book.active.append([1, "one@example.org", 7, 4, 1])
    book.active.append([2, "two@example.org", 6, 3, 2])
    book.save(tmp_path / "form.xlsx")
    plain = "path\na/take 1.wav\na/take 11.wav\nb/1.mp3"
    answers = collect((tmp_path / "form.xlsx").read_bytes(), key=plain, scale=(7, 1))
    assert heard(answers) == EXPECTED
    assert answers.listeners == ["one@example.org", "two@example.org"]


def test_a_later_export_adds_only_its_new_rows_and_equal_rows_are_two_listeners(collect):
    early = "BCDFGH,KLMNPQ\n-1,2\n-1,2\n"
    assert heard(collect(early, early + "-3,0\n")) == [[-1, 2], [-1, 2], [-3, 0]]


def test_files_of_one_name_are_told_apart_by_folder(collect):
    key = "path,speaker\nmarch/reading.wav,x\napril/reading.wav,x"
    assert heard(collect("april/reading.wav,march\\reading.wav\n2,-1", key=key)) == [[-1, 2]]
    with pytest.raises(femcore.TableError, match="several takes"):
        collect("reading.wav\n-1", key=key)


@pytest.mark.parametrize(
    ("ratings", "mirrored"),
    [
        ([[-3, 0, 3], [-2, 1, 2], [3, 0, -2]], [2]),
        ([[2, 2, 2], [2, 3, 2], [-2, -2, -2], [3, 2, 2]], [2]),
        ([[-2, -1, 0], [0, 1, 2], [1, 1, 2]], []),
    ],
)
def test_a_reversed_listener_is_pointed_out_and_kept(collect, ratings, mirrored):
    answers = collect(*(saved(f"who{at}", *own) for at, own in enumerate(ratings)))
    named = [line.split()[0] for line in answers.to_text().splitlines() if "reversed" in line]
    assert named == [f"who{at}" for at in mirrored]
    assert heard(answers) == ratings


def test_a_change_is_measured_within_each_listener():
    panel = Heard(np.array([[-3, -2.0], [0, 2], [2, 2], [1, np.nan]]))
    change = panel.change([0], [1])
    # Student's t for two degrees of freedom is 2.920.
    assert change == pytest.approx((1, 2.920 / np.sqrt(3), 3), abs=1e-3)
    assert change.excludes_zero is False
    assert Heard(np.array([[-3, -2.0], [0, 1], [2, 3]])).change([0], [1]).excludes_zero
    assert Heard(panel.ratings[:2]).change([0], [1]).excludes_zero is None


def test_the_command_writes_ratings_and_a_plot_but_never_over_answers(tmp_path, examples, rows):
    (tmp_path / "takes.csv").write_text(
        "path,client\n{john},$x$\n{ljspeech},$x$".format(**examples)
    )
    survey, other = tmp_path / "survey.csv", tmp_path / "answers.csv"
    survey.write_text("Name,synthetic-john.m4a,synthetic-ljspeech.m4a\n=a,1,6\nb,2,7")
    other.write_text(saved("p", 1))

    def run(output):
        options = ["-o", output, "--scale", "1:7", "--plot", tmp_path / "plot.png"]
        call = ["panel", "collect", tmp_path / "takes.csv", survey, *options]
        return CliRunner().invoke(build_app(), list(map(str, call)))

    assert [run(file).exit_code for file in (survey, other)] == [2, 2]
    run(tmp_path / "ratings.csv")
    done = run(tmp_path / "ratings.csv")
    assert (done.exit_code, "0.87" in done.stdout, "0.83" in done.stdout) == (0, True, True)
    assert rows(tmp_path / "ratings.csv")[0]["listener"] == "'=a"
    ratings = femcore.tables.read_ratings(tmp_path / "ratings.csv")
    assert (ratings.paths, list(ratings.mean)) == (
        [examples["john"], examples["ljspeech"]],
        [-2.5, 2.5],
    )
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_the_key_among_the_answers_is_skipped(tmp_path, rows):
    (tmp_path / "key.csv").write_text(KEY)
    (tmp_path / "answers.csv").write_text(saved("p", -3, 0, 3))
    call = [tmp_path / "key.csv", *tmp_path.glob("*.csv"), "-o", tmp_path / "ratings.csv"]
    assert CliRunner().invoke(build_app(), ["panel", "collect", *map(str, call)]).exit_code == 0
    assert [float(row["rating"]) for row in rows(tmp_path / "ratings.csv")] == [-3, 0, 3]
