import pytest

from femcore.audio import Segment
from femcore.speakers.turns import NOBODY, GivenTurns, in_seconds


def given(*turns, start=0.0):
    return GivenTurns([Segment(start=a, end=b, voice=name) for a, b, name in turns], start)


def names_at(turns, *frames):
    labels = [[one for first, one in turns.in_frames() if first <= at][-1] for at in frames]
    return [None if label == NOBODY else turns.names[label] for label in labels]


def test_overlaps_are_nobodys_unless_a_speaker_overlaps_themself():
    turns = given((1, 4, "Ann"), (3, 6, "Bo"), (5, 8, "Bo"))
    assert names_at(turns, 99, 100, 299, 300, 400, 550, 800) == [
        *(None, "Ann", "Ann", None, "Bo", "Bo", None)
    ]
    assert [turns.spans(voice, end=7) for voice in (0, 1)] == [[(1, 3)], [(4, 7)]]


def test_turns_keep_the_recordings_times_with_start():
    turns = given((0, 1, "Ann"), (1, 4.1, "Bo"), (4.1, None, "Cy"), start=2)
    assert names_at(turns, 0, 209, 210, 10**6) == ["Bo", "Bo", "Cy", "Cy"]
    assert turns.names == ["Bo", "Cy"]
    assert turns.spans(1, end=9) == [(4.1, 9)]


def test_turns_without_names_are_a_wrong_call():
    for turn in (Segment(start=0, end=1), (0, 1, "Ann")):
        with pytest.raises(TypeError, match="turns"):
            GivenTurns([turn], 0)


def test_found_turns_are_in_the_recordings_seconds():
    assert in_seconds([(0, 300), (500, 607)], start=10.1) == [(10.1, 13.1), (15.1, 16.17)]
