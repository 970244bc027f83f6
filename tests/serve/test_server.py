import http.client
import json
import re
import signal
import subprocess
import sys

import numpy as np
import pytest

import femcore
from femcore.audio import read_audio
from femcore.serve import app


def ask(port, path, body=None, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    try:
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        return response.status, response.read().decode(), response.headers
    finally:
        connection.close()


def test_a_take_gets_the_score_of_the_library(port, example):
    status, text, _ = ask(port, "/take", example.read_bytes())
    assert status == 200
    assert json.loads(text)["score"].items() <= femcore.score(example).to_dict().items()


def test_live_pitch_is_that_of_the_latest_sound(port, example, wav):
    samples = read_audio(example)
    times, f0 = femcore.features.track_pitch(samples, 16_000)
    voiced_run = np.convolve(f0 > 0, np.ones(25))[: len(f0)] == 25
    at = np.flatnonzero(voiced_run & (times > 1))[0]
    pitch = json.loads(ask(port, "/pitch", wav(samples[(at - 60) * 160 : at * 160]))[1])
    assert pitch["hz"] == pytest.approx(np.median(f0[at - 20 : at]), rel=0.05)
    assert ask(port, "/pitch", wav(np.zeros(8000)))[:2] == (200, "null")


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Host": "127.0.0.1.example.test"},
        {"Host": "example.test", "Origin": "http://example.test"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(port, headers):
    assert ask(port, "/", **headers)[0] == 403
    assert ask(port, "/take", b"", **headers)[0] == 403


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost"])
def test_its_own_page_is_served_and_may_load_nothing_else(port, name):
    status, _, headers = ask(port, "/", Host=f"{name}:{port}", Origin=f"http://{name}:{port}")
    assert (status, headers["Cache-Control"]) == (200, "no-store")
    rules = dict(rule.split(maxsplit=1) for rule in headers["Content-Security-Policy"].split(";"))
    assert rules["default-src"] == "'none'"
    assert set(rules.values()) == {"'none'", "'self'", "blob:"}


def test_a_large_upload_is_refused_before_it_is_sent(port):
    answer = ask(port, "/take", b"", **{"Content-Length": "100000001"})
    assert answer[:2] == (413, "it is larger than 100 MB")


def test_a_large_upload_of_unstated_size_is_refused(port):
    assert ask(port, "/pitch", iter([bytes(10**6), b"1"]))[:2] == (413, "it is larger than 1 MB")


def test_a_long_upload_is_refused(port, example, wav, monkeypatch):
    monkeypatch.setattr(app, "MOST_MINUTES", 2)
    speech = np.resize(read_audio(example), 120 * 16_000)
    assert ask(port, "/take", wav(speech))[0] == 200
    for samples in (np.append(speech, speech[:800]), np.zeros(130 * 16_000)):
        assert ask(port, "/take", wav(samples))[:2] == (413, "it is longer than 2 minutes")


WATCHED_SERVER = """
import os, sys
from femcore.cli import main

def watch(event, arguments):
    if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
        print("wrote", arguments[0], file=sys.stderr)

sys.addaudithook(watch)
main()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_the_command_listens_on_loopback_writes_nothing_and_stops_cleanly(example, wav):
    call = [sys.executable, "-B", "-c", WATCHED_SERVER, "serve", "--no-browser", "--port"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*call, "0"], **pipes) as server:
        try:
            port = re.search(r"http://127\.0\.0\.1:(\d+)/", server.stdout.readline())[1]
            # Large enough that a spooling parser would go to disk.
            large = wav(np.pad(read_audio(example), (0, 9_000_000)))
            for body in (example.read_bytes(), large):
                assert ask(int(port), "/take", body)[0] == 200
            second = subprocess.run([*call, port], **pipes, timeout=60)
        finally:
            server.send_signal(signal.SIGINT)
        assert (*server.communicate(timeout=60), server.returncode) == ("", "", 0)
    assert second.returncode == 1
    assert f"port {port} is in use" in second.stderr
