import json
import subprocess
import sys

import numpy as np
import pytest

import femcore
from encoding import write_audio


def run(*arguments):
    command = [sys.executable, "-m", "femcore", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


def test_score_prints_the_librarys_score(examples):
    done = run("score", examples["john"], "--start", 1, "--end", 9)
    assert (done.returncode, done.stderr) == (0, "")
    assert f"{float(femcore.score(examples['john'], start=1, end=9)):+.2f}" in done.stdout


def test_score_goes_on_past_bad_files_with_one_line_each(examples, tmp_path):
    silence = write_audio(tmp_path / "silence", np.zeros(32000), 16000, "wav-16")
    done = run("score", silence, tmp_path / "absent.wav", examples["john"], "--json")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 1
    assert [row["status"] for row in rows] == ["no_speech", "unreadable", "ok"]
    assert done.stderr.splitlines() == [f"femcore: {row['message']}" for row in rows[:2]]
    assert rows[0].keys() == rows[2].keys()
    assert rows[2]["femininity"] == float(femcore.score(examples["john"]))


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["score", "a.wav", "--start", "5", "--end", "2"], 2, "end"),
        (["score", "a.wav", "--model", "absent"], 1, "no such model file"),
        (["evaluate", "{ratings}", "--scale", "7"], 2, "scale"),
        (["evaluate", "{ratings}", "--plot", "figure.txt"], 2, ".png"),
        (["evaluate", "absent.csv"], 1, "absent.csv"),
        (["train", "{ratings}", "-o", "{ratings}"], 2, "also an input"),
        (["train", "{ratings}", "-o", "absent/model"], 2, "no folder"),
    ],
)
def test_faults_get_a_message_and_no_traceback(corpus, arguments, code, message):
    done = run(*(one.format(ratings=corpus / "ratings.csv") for one in arguments))
    assert (done.returncode, done.stdout) == (code, "")
    assert message in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr


def test_train_writes_a_model_that_score_uses(corpus, examples, tmp_path):
    model = tmp_path / "clinic.femcore"
    options = ["--method", "likelihood", "--features", "pitch"]
    assert run("train", corpus / "ratings.csv", "-o", model, *options).returncode == 0
    row = json.loads(run("score", examples["ljspeech"], "--model", model, "--json").stdout)
    assert row["model_hash"] == femcore.load_model(model).hash
    assert row["pitch_likelihood_ratio"] > 0


def test_evaluate_prints_the_six_rows_the_listeners_and_a_plot(corpus, tmp_path):
    done = run("evaluate", corpus / "ratings.csv", "--json", "--plot", tmp_path / "figure.png")
    report = json.loads(done.stdout)
    assert [(row["method"], row["features"]) for row in report["results"]] == [
        (method, features)
        for method in ("likelihood", "supervector")
        for features in ("pitch", "spectrum", "both")
    ]
    assert min(report["listeners"]["inter"], report["listeners"]["intra"]) > 0.9
    assert (tmp_path / "figure.png").read_bytes().startswith(b"\x89PNG")
    table = run("evaluate", corpus / "ratings.csv", "--method", "likelihood").stdout.splitlines()
    assert table[3].split()[:3] == ["likelihood", "both", f"{report['results'][2]['r']:.3f}"]


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        (["train", "{ratings}", "--method", "likelihood", "-o"], "take.m4a"),
        (["calibrate", "{ratings}", "-o"], "take.femcore"),
        (["evaluate", "{ratings}", "--plot"], "take.png"),
        (["report", "{take}", "-o"], "take.html"),
    ],
)
def test_no_output_replaces_another_kind_of_file(corpus, examples, tmp_path, arguments, name):
    recording = examples["john"].read_bytes()
    (tmp_path / name).write_bytes(recording)
    places = {"ratings": corpus / "ratings.csv", "take": examples["ljspeech"]}
    done = run(*(one.format(**places) for one in arguments), tmp_path / name)
    assert done.returncode == 2
    assert "another kind of file" in done.stderr
    assert (tmp_path / name).read_bytes() == recording


@pytest.mark.parametrize("module", ["typer", "femcore.cli.shared", "numpy", "av"])
@pytest.mark.parametrize("disguise", ["raise", "raise ImportError"])
def test_ctrl_c_while_a_module_loads_prints_no_traceback(examples, module, disguise):
    program = f"""
import runpy, signal, sys

def interrupt(event, arguments):
    if event == "import" and arguments[0] == {module!r}:
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            {disguise}

sys.addaudithook(interrupt)
runpy.run_module("femcore", run_name="__main__")
"""
    command = [sys.executable, "-c", program, "score", examples["john"]]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode in (130, -2)
    assert "Traceback" not in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_a_closed_output_ends_the_command_quietly():
    command = ["sh", "-c", '"$0" -m femcore --version >&-', sys.executable]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")


def test_one_recordings_turns_are_not_laid_over_others(examples, tmp_path):
    takes, turns, table = list(examples.values()), tmp_path / "turns.rttm", tmp_path / "takes.csv"
    table.write_text("\n".join(["path", *map(str, takes)]))
    lines = [f"SPEAKER {take.stem} 1 0 9 <NA> <NA> Ann <NA> <NA>\n" for take in takes]
    turns.write_text(lines[0])
    for call in (["score", *takes], ["compare", table, takes[0]]):
        done = run(*call, "--turns", turns)
        assert (done.returncode, "turns of one recording" in done.stderr) == (2, True)
    for command in ("compare", "measure"):
        done = run(command, *takes, "--turns", turns)
        assert (done.returncode, "turns of one recording" in done.stderr) == (2, True)
    turns.write_text("".join(lines))
    assert run("score", *takes, "--turns", turns).returncode == 0
