import io

import numpy as np
import pytest

from encoding import FORMATS, buzz, encode
from femcore.audio import (
    AudioStream,
    Outcome,
    Segment,
    as_floats,
    join_samples,
    read_audio,
    read_channels,
    read_segments,
)

ROWS = np.stack([buzz(45), np.clip(3 * buzz(45, f0=220, seed=1), -0.9, 0.9)])
CUTS = [
    {"start": 41.5},
    {},
    {"start": 0.3333, "end": 1.7777, "channel": 1},
    {"start": 19.99, "end": 40.01, "channel": 0},
    {"start": 20, "end": 40},
    {"start": 44, "end": 1e30, "channel": 1},
]


class CountingFile(io.BytesIO):
    bytes_read = 0

    def read(self, count=-1):
        data = super().read(count)
        self.bytes_read += len(data)
        return data


def collect(source, cuts, **options):
    pieces, outcomes = [[] for _ in cuts], {}
    for index, item in read_segments(source, [Segment(**cut) for cut in cuts], **options):
        assert index not in outcomes
        if isinstance(item, Outcome):
            outcomes[index] = item
        else:
            pieces[index].append(item)
    return pieces, outcomes


@pytest.mark.parametrize("form", ["wav-16", "mp3"])
def test_one_pass_gives_each_segment_exactly_as_a_stream_of_its_own(form):
    rate = 22_050 if form == "mp3" else 16_000
    file = CountingFile(encode(ROWS, 16_000, FORMATS[form]._replace(rate=rate)))
    pieces, outcomes = collect(file, CUTS)
    assert file.bytes_read < 1.2 * len(file.getvalue())
    channels = [None, 0, 1]
    steps = list(read_channels(file, channels))
    assert [blocks[0].first for blocks in steps] == [0, 320_000, 640_000]
    for index, cut in enumerate(CUTS):
        stream = AudioStream(file, **cut)
        alone = np.concatenate(list(stream))
        np.testing.assert_array_equal(np.concatenate(pieces[index]), alone)
        assert outcomes[index] == (None, [], stream.clipped_fraction)
        lane = channels.index(cut.get("channel"))
        whole = np.concatenate([blocks[lane].samples for blocks in steps])
        first, stop = (round(16_000 * time) for time in (cut.get("start", 0), cut.get("end", 46)))
        np.testing.assert_array_equal(whole[first:stop], alone)


def test_start_end_and_channel_pick_the_right_samples():
    samples = read_audio(ROWS, sample_rate=16_000, start=19.5, end=21, channel=1)
    np.testing.assert_array_equal(samples, ROWS[1, 312_000:336_000])


def test_reading_stops_soon_after_the_last_segment():
    file = CountingFile(encode(ROWS, 16_000, "wav-16"))
    read_audio(file, end=1)
    assert file.bytes_read < len(file.getvalue()) / 2


def test_a_bad_segment_costs_the_others_nothing():
    cuts = [{"channel": 2}, {"start": 45}, {"start": 30, "end": 31}]
    pieces, outcomes = collect(ROWS, cuts, sample_rate=16_000)
    assert "no channel 2" in str(outcomes[0].error)
    assert "past the end" in str(outcomes[1].error)
    assert outcomes[2].error is None
    assert [sum(map(len, piece)) for piece in pieces] == [0, 0, 16_000]


def test_bad_audio_ends_every_unfinished_segment():
    samples = ROWS[0].copy()
    samples[30 * 16_000] = np.nan
    _, outcomes = collect(samples, [{"end": 5}, {}, {"start": 44}], sample_rate=16_000)
    assert outcomes[0].error is None
    assert all("NaN samples, the first at 30.00 s" in str(outcomes[i].error) for i in (1, 2))


@pytest.mark.parametrize("rate", [12_000, 16_000, 44_100])
def test_the_sides_join_the_mix_once_they_hold_different_sound(rate):
    first, second = buzz(43.3, rate), buzz(43.3, rate, f0=220, seed=1)
    rows = np.stack([first, np.r_[first[: 27 * rate], second[27 * rate :] / 8]])
    blocks = list(AudioStream(rows, sample_rate=rate, sides=True))
    assert [block.shape[:-1] for block in blocks] == [(), (3,), (3,)]
    mixed = np.concatenate([np.atleast_2d(block)[0] for block in blocks])
    np.testing.assert_array_equal(mixed, read_audio(rows, sample_rate=rate))
    for side in (0, 1):
        alone = read_audio(rows, sample_rate=rate, channel=side, start=40)
        np.testing.assert_allclose(blocks[2][1 + side, :-9], alone[:-9], atol=0.15 * alone.max())


@pytest.mark.parametrize("right", [np.roll(ROWS[0], 9) / 2, 0 * ROWS[0]], ids=["stereo", "dead"])
def test_one_sound_on_two_channels_has_no_sides(right):
    stream = AudioStream(np.stack([ROWS[0], right]), sample_rate=16_000, sides=True)
    assert [block.ndim for block in stream] == [1, 1, 1]


@pytest.mark.parametrize("channels", [1, 2])
def test_samples_left_in_16_bits_are_the_same_samples(channels):
    file = io.BytesIO(encode(ROWS[:channels], 16_000, FORMATS["wav-16"]._replace(rate=16_000)))
    cuts = CUTS if channels == 2 else [cut for cut in CUTS if not cut.get("channel")]
    floats, outcomes = collect(file, cuts)
    kept, same = collect(file, cuts, as_stored=True)
    assert same == outcomes
    assert {piece.dtype.name for pieces in floats for piece in pieces} == {"float32"}
    assert "int16" in {piece.dtype.name for pieces in kept for piece in pieces}
    for found, expected in zip(kept, floats, strict=True):
        np.testing.assert_array_equal(as_floats(join_samples(found)), np.concatenate(expected))


def test_pieces_of_both_kinds_join_on_one_scale():
    assert join_samples([np.int16([-16_384]), np.float32([0.25])]).tolist() == [-0.5, 0.25]
