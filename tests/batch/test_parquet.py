import os
import shutil
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import femcore
from batches import write_table
from femcore.batch.output import parquet_file
from femcore.batch.output.locked_file import LockedFile

OUT, JOURNAL = "out.parquet", Path("out.parquet.journal")


def test_columns_are_typed_and_text_stays_text(batch, takes):
    write_table("t.csv", ["path", "channel", "id"], [*takes("=a.wav"), 0, "007"], ["gone.wav"])
    batch("t.csv", output=OUT)
    table = pq.read_table(OUT)
    types = [table[name].type for name in ("start", "channel", "voice_count", "id")]
    assert types == [pa.float64(), pa.int64(), pa.int64(), pa.string()]
    assert table.select(["path", "id", "femininity"]).sort_by("path").to_pylist() == [
        {"path": "=a.wav", "id": "007", "femininity": femcore.score("=a.wav").femininity},
        {"path": "gone.wav", "id": None, "femininity": None},
    ]
    before = Path(OUT).read_bytes()
    assert batch("t.csv", output=OUT).scored == []
    assert Path(OUT).read_bytes() == before


def test_what_pandas_added_keeps_its_type_when_a_row_is_replaced(batch, takes):
    names = takes("a.wav", "b.wav")
    batch(*names, "gone.wav", output=OUT)
    added = {"checked": [True, False, True], "when": pd.Timestamp("2020-01-02"), "rank": [1, 2, 3]}
    pd.read_parquet(OUT).sort_values("path").assign(**added).to_parquet(OUT)
    before = pd.read_parquet(OUT).set_index("path")[list(added)]
    assert batch(*names, *takes("b.wav"), output=OUT).scored == ["b.wav"]
    after = pd.read_parquet(OUT).set_index("path").sort_index()[list(added)]
    pd.testing.assert_frame_equal(after, before)


@pytest.fixture
def killed(batch, takes, monkeypatch):
    """Leaves two rows in the journal."""
    with monkeypatch.context() as patch:
        patch.setattr("femcore.batch.output.store.Output.finish", lambda self: None)
        batch(*takes("a.wav", "b.wav"), output=OUT)
    return lambda: batch("a.wav", "b.wav", output=OUT).scored


def test_a_journal_that_is_cut_short_costs_its_last_row(killed):
    os.truncate(JOURNAL, JOURNAL.stat().st_size - 9)
    assert killed() == ["b.wav"]
    assert list(pd.read_parquet(OUT).path) == ["a.wav", "b.wav"]


def test_a_journal_is_taken_in_only_once(killed, batch, takes):
    shutil.copy(JOURNAL, "copy")
    assert killed() == []
    shutil.copy("copy", JOURNAL)
    batch(*takes("c.wav"), output=OUT)
    assert list(pd.read_parquet(OUT).path) == ["a.wav", "b.wav", "c.wav"]


def test_the_lock_of_a_killed_journal_is_removed(killed):
    with closing(LockedFile(JOURNAL.name)):
        (lock,) = Path().glob(".femcore-*")
    lock.touch()
    assert killed() == []
    assert not lock.exists()


def test_deleting_the_output_starts_afresh(killed):
    Path(OUT).unlink()
    assert killed() == ["a.wav", "b.wav"]
    assert len(pd.read_parquet(OUT)) == 2


def test_rows_reach_the_output_during_a_run(batch, takes, monkeypatch):
    monkeypatch.setattr(parquet_file, "_LEAST_SECONDS_BETWEEN_MOVES", 0)
    monkeypatch.setattr(parquet_file, "_MOST_SHARE_OF_TIME", np.inf)
    monkeypatch.setattr("femcore.batch.output.store.Output.finish", lambda *arguments: 0)
    batch(*takes("a.wav", "b.wav"), output=OUT)
    assert len(pd.read_parquet(OUT)) == 2


@pytest.mark.parametrize("foreign", [b"notes", pd.DataFrame({"path": ["a"]}).to_parquet()])
def test_a_foreign_file_is_left_intact(batch, takes, foreign):
    Path(OUT).write_bytes(foreign)
    assert "not an output of femcore" in batch(*takes("a.wav"), output=OUT, code=2).stderr
    assert Path(OUT).read_bytes() == foreign


@pytest.mark.parametrize("kind", ["ivector", "supervector"])
def test_embeddings_are_those_of_embed(batch, takes, kind):
    rows = zip([*takes("a.wav"), "gone.wav"], "xy", strict=True)
    write_table("t.csv", ["path", "speaker"], *rows)
    for output, options in {OUT: [], "pooled.parquet": ["--by", "speaker"]}.items():
        batch("t.csv", "--embed", kind, *options, output=output)
        vector, nothing = pd.read_parquet(output).sort_values("speaker").embedding
        np.testing.assert_array_equal(vector, femcore.embed("a.wav", kind=kind).astype("f4"))
        assert nothing is None


def test_an_embedding_column_of_the_users_own_is_kept(batch, takes):
    batch(*takes("a.wav"), output=OUT)
    pd.read_parquet(OUT).assign(embedding=[[0.5, 1.5]]).to_parquet(OUT)
    assert batch(*takes("a.wav"), output=OUT).scored == ["a.wav"]
    assert list(pd.read_parquet(OUT).embedding[0]) == [0.5, 1.5]
