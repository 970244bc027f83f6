import os

import numpy as np
import pandas as pd
import pytest

from femcore import TableError
from femcore.tables import Agreement, parse_scale, read_ratings

KIM = [-3, -2, -2, -1, 1, 2, 3, 3]
LEE = [-2, -3, -1, 0, 0, 3, 2, 3]
ZOE = [-3, -3, -2, 1, 1, 1, 3, 2]
MEAN = np.mean([KIM, LEE, ZOE], axis=0)
NAMES = {"Kim": KIM, "Lee": LEE, "Zoë": ZOE}
SERIES = {"L1": KIM, "L2": LEE, "L3": ZOE}
STRAY = [1, 2, 1, 2, 2, 1, 2, 1]


@pytest.fixture
def wide(csv_file):
    def write(columns):
        takes = {"path": [f"{letter}.wav" for letter in "abcdefgh"], "speaker": range(8)}
        return csv_file(pd.DataFrame(takes | columns).to_csv(index=False))

    return write


def test_long_table(csv_file, folder):
    ratings = read_ratings(
        csv_file(
            "Path;Speaker;Listener;Trial;Rating;age\n"
            "b.wav;007;Kim;2;+3;40\n./b.wav;007;Kim;1;+2;40\nb.wav;007;Lee;1;0,5;40\n"
            "a.wav;7;Kim;1;−1.250;30\na.wav;7;Lee;1;;30\nc.wav;NA;Lee;1;0;20\n"
        )
    )
    assert ratings.paths == [folder / name for name in ("b.wav", "a.wav", "c.wav")]
    assert ratings.speakers == ["007", "7", "NA"]
    assert ratings.mean.tolist() == [1.5, -1.25, 0]
    assert ratings.listeners == ["Kim", "Lee"]
    assert ratings.judgements.take.tolist() == [0, 0, 0, 1, 2]
    assert ratings.judgements.listener.tolist() == [0, 0, 1, 0, 1]
    assert ratings.judgements.trial.tolist() == [1, 0, 0, 0, 0]
    assert ratings.judgements.rating.tolist() == [3, 2, 0.5, -1.25, 0]


def test_an_accent_stored_two_ways_is_one_speaker(csv_file):
    ratings = read_ratings(csv_file("path,speaker,rating\na.wav,Zoë,1\nb.wav,Zoe\u0308,1\n"))
    assert ratings.speakers == ["Zoë", "Zoë"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "no rows"),
        ("a.wav,s,K,1,1\n\nb.wav,s,K,1,3.5", "row 4, column 'rating': '3.5' is outside the scale"),
        ("a.wav,s,K,1,1\n./a.wav,t,L,1,1", "row 3, column 'speaker': 't' contradicts row 2"),
        ("a.wav,,K,1,1", "row 2, column 'speaker': the cell is blank"),
        ("a.wav,s,K,1,1\nb.wav,s,,1,1", "row 3, column 'listener': the cell is blank"),
        ("a.wav,s,K,1,1\nb.wav,s,K,1,NA", "row 3, column 'path': 'b.wav' has no rating"),
        ("a.wav,s,K,1,", "'a.wav' has no rating"),
        ("a.wav,s,K,1,1\na.wav,s,K,1,2", "repeats the take, listener and trial of row 2"),
    ],
)
def test_refusals(csv_file, refusal, rows, cause):
    assert cause in refusal(read_ratings, csv_file(f"path,speaker,listener,trial,rating\n{rows}"))


def test_a_take_is_a_segment(csv_file, folder):
    rows = "a.wav,s,0,0:10,1\na.wav,t,9.5,0:20,-1\na.wav,s,,10,2\n"
    ratings = read_ratings(csv_file("path,client,onset,end,rating\n" + rows))
    assert [take.span for take in ratings.takes] == [(0, 10), (9.5, 20)]
    assert ratings.speakers == ["s", "t"]
    assert ratings.mean.tolist() == [1.5, -1]


@pytest.mark.parametrize("second", ["hard.wav,,", "a.wav,1,11", "a.wav,5,", "a.wav,2,3"])
def test_the_same_seconds_under_two_speakers(csv_file, folder, refusal, second):
    os.link(folder / "a.wav", folder / "hard.wav")
    path = csv_file(f"speaker,rating,path,start,end\ns,1,a.wav,0,10\nt,1,{second}\n")
    assert "contradicts row" in refusal(read_ratings, path)


def test_two_voices_of_a_recording_are_two_takes(csv_file):
    path = csv_file("path,speaker,rating,voice\na.wav,s,1,A\na.wav,t,-1,B\n")
    assert [take.voice for take in read_ratings(path).takes] == ["A", "B"]


def test_a_name_that_no_file_can_have():
    frame = pd.DataFrame({"path": ["a\0.wav"], "speaker": "s", "rating": 1})
    with pytest.raises(TableError, match=r"row 0.*a\\x00\.wav"):
        read_ratings(frame)


def test_all_missing_recordings_are_listed(csv_file):
    with pytest.raises(TableError, match=r"row 2: x\.wav\n  row 4: y\.wav$"):
        read_ratings(csv_file("path,speaker,rating\nx.wav,s,1\na.wav,s,1\ny.wav,s,1\n"))


@pytest.mark.parametrize(
    ("scale", "expected"),
    [("1:7", [-3, 0, 3]), ("7:1", [3, 0, -3]), ("0:100", [-2.94, -2.76, -2.58])],
)
def test_scales(csv_file, scale, expected):
    path = csv_file("path,speaker,rating\na.wav,s,1\nb.wav,s,4\nc.wav,s,7\n")
    assert read_ratings(path, scale=parse_scale(scale)).mean == pytest.approx(expected)


def test_parse_scale():
    assert parse_scale(" −0,5 : +2 ") == (-0.5, 2.0)
    for text in ("", "7", "1-7", "1:7:9", "a:b", "1:1", "nan:1", "0:inf", "-1e308:1e308"):
        with pytest.raises(ValueError, match="as in 1:7"):
            parse_scale(text)


@pytest.mark.parametrize(
    "listeners",
    [
        NAMES,
        SERIES,
        {"Rating (Kim)": KIM, "Rating (Lee)": LEE, "Rating (Zoë)": ZOE},
        {"Max": KIM, "Ms Lee": LEE, "listener SD": ZOE},
    ],
)
@pytest.mark.parametrize(
    "extra",
    [
        {},
        {"age": STRAY, "Seconds": STRAY, "ID": range(8), "# room": STRAY, "F4": [3500] * 8},
        {"Mean rating": MEAN, "SD": STRAY, "n": [3] * 8},
        {"resonance": LEE, "Timbre score": KIM, "cpps_db": STRAY, "channel": [0] * 8},
        {"begin": [0.5] * 8, "stop": [3] * 8, "AudioTrack": [0] * 8},
        {"city": list("abcdefgh"), "notes": [1, *"bcdefgh"], "Sam": [None] * 8},
    ],
)
def test_wide_tables(wide, listeners, extra):
    ratings = read_ratings(wide(listeners | extra))
    assert ratings.listeners == list(listeners)
    assert ratings.mean == pytest.approx(MEAN)


def test_listeners_named_like_times_or_measures(wide):
    columns = {"Fin": KIM, "Melody": LEE, "Constance": ZOE}
    assert read_ratings(wide(columns)).listeners == list(columns)


def test_listeners_coded_like_formants(wide):
    columns = {"F1": KIM, "F2": LEE, "M1": ZOE, "M2": KIM}
    assert read_ratings(wide(columns)).listeners == list(columns)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        (SERIES | {"room": STRAY}, "'room' is a listener: it is not headed like"),
        (NAMES | {"room": STRAY}, "'room' is a listener: it does not rise and fall"),
        ({"Kim": KIM, "room": STRAY}, "'room' is a listener: it does not rise and fall"),
        (SERIES | {"q1": STRAY, "q2": STRAY}, "'q2' is a listener"),
        (NAMES | {"snitt": MEAN.round(1)}, "'snitt' is a listener: it is the mean"),
        (NAMES | {"max": np.max([KIM, LEE, ZOE], axis=0)}, "it is the maximum"),
        (NAMES | {"Softness": KIM}, "'Softness' is a listener: it is headed like a measure"),
        (NAMES | {"warmth": KIM}, "'warmth' is a listener: it is in lower case"),
        (NAMES | {"Warp": np.multiply(KIM, 0.87)}, "'Warp' is a listener: it has fine fractions"),
        ({"rater Kim": KIM, "rater Lee": LEE, "Warmth": ZOE}, "not headed like the other"),
        (NAMES | {"Min": KIM}, "'Min' is a listener: it is headed like a measure"),
        (NAMES | {"": KIM}, "the column after 'Zoë' has no header"),
        (NAMES | {"KIM": KIM}, "two columns are headed 'Kim'"),
        (NAMES | {"kg": [70] * 8}, "row 2, column 'kg': '70' is outside the scale"),
        (NAMES | {"Sam": [*KIM[:7], "high"]}, "row 9, column 'Sam': 'high' is not a number"),
        ({"Rating (-3 to 3)": KIM, "room": STRAY}, "there is a 'Rating (-3 to 3)' column"),
        ({"ratng": KIM}, "no column is headed 'rating'"),
        ({"mean": MEAN, "age": STRAY}, "no column is headed 'rating'"),
        ({"Rater ID": STRAY, "value": KIM}, "there is a 'Rater ID' column"),
        ({"listener": STRAY, "value": KIM}, "there is a 'listener' column"),
        ({"path": ["a.wav"] * 8, "speaker": 1, "who": STRAY, "value": KIM}, "several rows"),
        ({"rating": KIM, "rating 2": LEE}, "both 'rating' and 'rating 2'"),
    ],
)
def test_ambiguous_columns(wide, refusal, columns, cause):
    assert cause in refusal(read_ratings, wide(columns))


def test_agreement_follows_the_paper(folder, monkeypatch, xlsx_file):
    rng = np.random.default_rng(0)
    cube = np.clip(MEAN[:, None, None] + rng.normal(size=(8, 4, 2)), -3, 3)
    own = cube.mean(axis=2)
    pairs = [(own[:, i], np.delete(own, i, axis=1).mean(axis=1)) for i in range(4)]
    inter = np.mean([np.corrcoef(*pair)[0, 1] for pair in pairs])
    intra = np.mean([np.corrcoef(*cube[:, i].T)[0, 1] for i in range(4)])
    mse = np.mean([(a - b) ** 2 for a, b in pairs])

    monkeypatch.chdir(folder)
    paths = [f"{letter}.wav" for letter in "abcdefgh"]
    long = pd.DataFrame(
        [(paths[t], t, i, n, cube[t, i, n]) for t, i, n in np.ndindex(cube.shape)],
        columns=["path", "speaker", "listener", "trial", "rating"],
    )
    header = ["path", "speaker", *[f"L{i}_trial{n}" for i, n in np.ndindex(4, 2)]]
    for source in (
        long.sample(frac=1, random_state=0),
        long.drop(columns="trial"),
        long.assign(trial=range(len(long))).sample(frac=1, random_state=1),
        xlsx_file([header, *[[paths[t], t, *cube[t].ravel()] for t in range(8)]]),
    ):
        found = read_ratings(source).listener_agreement()
        assert (found.inter, found.intra, found.mse) == pytest.approx((inter, intra, mse))


def test_agreement_with_gaps_and_a_constant_listener(wide):
    gap = [None] * 4
    columns = {"L1": KIM, "L2": LEE[:4] + gap, "L3": [*gap, 0.1, 0.1, 0.1, None]}
    found = read_ratings(wide(columns)).listener_agreement()
    first = np.corrcoef(KIM[:7], LEE[:4] + [0.1] * 3)[0, 1]
    assert found.inter == pytest.approx((first + np.corrcoef(KIM[:4], LEE[:4])[0, 1]) / 2)
    assert found.intra is None
    apart = 0.9**2 + 1.9**2 + 2.9**2
    assert found.mse == pytest.approx(np.mean([(4 + apart) / 7, 1, apart / 3]))


@pytest.mark.parametrize(
    "columns",
    [
        {"rating": KIM},
        {"rating": KIM, "listener": "Kim"},
        {"rating": KIM, "listener": list("KKKKLLLL")},
        {"rating": KIM, "path": ["a.wav", "b.wav", "c.wav", "d.wav"] * 2, "speaker": 1},
    ],
)
def test_tables_that_give_no_agreement(wide, columns):
    assert read_ratings(wide(columns)).listener_agreement() == Agreement(None, None, None)


def test_real_ratings_match_pandas(data):
    path = data / "readers" / "ratings.csv"
    expected = pd.read_csv(path).groupby("path", sort=False)["rating"].mean()
    ratings = read_ratings(path)
    assert ratings.paths == [path.parent / name for name in expected.index]
    assert ratings.mean == pytest.approx(expected.to_numpy())
