import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from femcore.report import render_report
from femcore.serve.saved import SavedScoresError, read_saved


def changed(sample, path, value):
    whole = part = json.loads(sample.read_bytes())
    for key in path[:-1]:
        part = part[key]
    part[path[-1]] = value
    return json.dumps(whole).encode()


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
def test_version_1_still_opens(saved_sample, mark):
    original = json.loads(saved_sample.read_bytes())
    saved = read_saved(mark + saved_sample.read_bytes())
    assert json.loads(saved.model_dump_json()) == original
    html = render_report(saved.to_collection())
    for take in original["takes"]:
        assert f"{take['score']['femininity']:+.2f}".replace("-", "−") in html


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (["version"], 2, "later femcore"),
        (["format"], "other", "not a complete file of scores"),
        (["goal"], 4, "damaged at goal"),
        (["takes", 0, "score", "femininity"], float("nan"), "takes.0.score.femininity"),
        (["takes", 0, "score", "femininity"], "<b>", "takes.0.score.femininity"),
        (["takes", 0, "score", "interval_low"], None, "both its ends"),
        (["takes", 0, "score", "model_hash"], "<b>", "model_hash"),
        (["takes", 0, "contour_hz"], [100] * 401, "contour_hz"),
        (["takes", 0, "stretches", 1, "start"], 0, "out of order"),
        (["takes", 0, "date"], "03/04/2025", "date"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(saved_sample, path, value, message):
    with pytest.raises(SavedScoresError, match=message):
        read_saved(changed(saved_sample, path, value))


@pytest.mark.parametrize(
    "data", [b"", b"[]", b'{"format": "femcore-scores"', b"[" * 10**5, b"\xff"], ids=len
)
def test_another_kind_of_file_is_refused(data):
    with pytest.raises(SavedScoresError, match="not a complete file"):
        read_saved(data)


def paths(value, above=()):
    keys = (
        value if isinstance(value, dict) else [0, -1] if value and isinstance(value, list) else []
    )
    for key in keys:
        yield (*above, key)
        yield from paths(value[key], (*above, key))


@settings(max_examples=300)
@given(data=st.data())
def test_whatever_opens_can_be_drawn_and_stays_text(saved_sample, data):
    path = data.draw(st.sampled_from([*paths(json.loads(saved_sample.read_bytes()))]))
    odd = st.sampled_from([None, True, 0, -3, 20, 2000, 1e6, "", "<script>", "0001-01-01", [], {}])
    try:
        saved = read_saved(changed(saved_sample, path, data.draw(odd | st.floats())))
    except SavedScoresError:
        return
    assert "<script>" not in render_report(saved.to_collection())
