"""The stored files must never be written again: a new format gets a file of its own."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import femcore
from batches import cells, read_rows, write_table
from femcore.batch.output.stamps import Stamper

STORED = Path(__file__).parents[1] / "stored"
HEADER = ["path", "start", "end", "note"]
ROWS = [["in/a.wav", "", "", "=x"], ["in/a.wav", 0.5, 3, "é"]]


@pytest.fixture(autouse=True)
def as_when_stored(takes, monkeypatch):
    monkeypatch.setattr(femcore.load_model(), "hash", "1" * 64)
    monkeypatch.setattr(Stamper, "_state", lambda self, file: (96_044, 1, 2))
    takes("b.wav", "in/a.wav")
    write_table("t.csv", HEADER, *ROWS, ["in/a.wav", 1, 2, "before"])


def read(path):
    if path.read_bytes().startswith(b"PAR1"):
        return pd.read_parquet(path).astype(object).fillna("").to_dict("records")
    return read_rows(path)


@pytest.mark.parametrize(
    ("stored", "name"),
    [
        ("batch-output-v1.csv", "out.csv"),
        ("batch-output-v1.csv", "out.txt"),
        ("batch-output-v1.csv", "out.parquet"),
        ("batch-output-v2.csv", "out.csv"),
        ("batch-output-v2.parquet", "out.parquet"),
        ("batch-output-v3.csv", "out.csv"),
    ],
)
def test_a_stored_output_is_continued_with_every_cell(batch, stored, name):
    shutil.copy(STORED / stored, name)
    old = read(STORED / stored)
    assert batch("b.wav", "t.csv", output=name).scored == []
    assert [{column: row[column] for column in old[0]} for row in read(Path(name))] == old

    write_table("t.csv", HEADER, *ROWS, ["in/a.wav", 1, 2, "after"])
    assert batch("t.csv", output=name).scored == ["a.wav"]
    *kept, new = read(Path(name))
    assert [{column: row[column] for column in old[0]} for row in kept] == old[:-1]
    assert (new["note"], new["femcore_version"]) == ("after", femcore.__version__)


def test_a_stored_journal_is_taken_in(batch):
    for suffix in ("", ".journal"):
        shutil.copy(STORED / f"batch-output-v2-killed.parquet{suffix}", f"out.parquet{suffix}")
    assert batch("b.wav", "t.csv", output="out.parquet").scored == []
    assert cells(read(Path("out.parquet")), "note") == ["", "=x", "before", "é"]


def test_the_users_columns_in_version_1_give_way_to_our_new_ones(batch):
    head, *lines = (STORED / "batch-output-v1.csv").read_text("utf-8").splitlines()
    edited = [f"{head},voice_count,voice", *(f"{line},few,alto" for line in lines)]
    Path("out.csv").write_text("\n".join(edited), "utf-8")
    write_table("t.csv", HEADER, *ROWS, ["in/a.wav", 1, 2, "after"])
    batch("t.csv")
    assert cells(read_rows(), "voice_count", "input_voice_count", "voice") == [
        *[("", "few", "alto")] * 3,
        ("1", "few", "alto"),
    ]


@pytest.mark.parametrize("name", ["turn_seconds", "weight_db", "weight_variation_db"])
def test_the_users_columns_in_version_2_give_way_too(batch, name):
    head, *lines = (STORED / "batch-output-v2.csv").read_text("utf-8").splitlines()
    edited = [f"{head},{name}", *(f"{line},mine" for line in lines)]
    Path("out.csv").write_text("\n".join(edited), "utf-8")
    before = cells(read_rows(), "voice_count")
    assert batch("b.wav", "t.csv").scored == []
    assert cells(read_rows(), name, f"input_{name}") == [("", "mine")] * 4
    assert cells(read_rows(), "voice_count") == before


@pytest.mark.parametrize("cell", ["heavy", "007", 7])
def test_the_users_columns_in_parquet_give_way_and_keep_their_values(batch, cell):
    stored = pd.read_parquet(STORED / "batch-output-v2.parquet")
    stored.assign(weight_db=cell).to_parquet("out.parquet")
    assert batch("b.wav", "t.csv", output="out.parquet").scored == []
    assert cells(read(Path("out.parquet")), "weight_db", "input_weight_db") == [("", cell)] * 4
