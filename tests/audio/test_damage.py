import contextlib
import io

import av
import numpy as np
import pytest

from encoding import FORMATS, buzz, encode
from femcore import AudioError
from femcore.audio import AudioStream, read_audio

VOICE = buzz(6)
INDEX_FIRST = FORMATS["m4a"]._replace(
    muxer_options={"movflags": "empty_moov", "frag_duration": "1000000"}
)


def read(data, **options):
    stream = AudioStream(io.BytesIO(data), **options)
    return np.concatenate(list(stream)), stream.warnings


def overwrite_middle(data):
    middle = len(data) // 2
    return data[:middle] + np.random.default_rng(0).bytes(2000) + data[middle + 2000 :]


@pytest.mark.parametrize(
    "form",
    [
        *["wav-16", "wav-24-extensible", "wav-mulaw", "wav-rf64", "aiff", "caf", "sphere", "flac"],
        *["flac-piped", "mp3", "aac", "wma", "ogg", "opus", "webm", "mkv-video"],
        pytest.param(INDEX_FIRST, id="m4a-fragmented"),
    ],
)
def test_a_truncated_recording_is_read_as_far_as_it_goes(form):
    data = encode(VOICE, 16_000, form)
    whole, _ = read(data)
    part, warnings = read(data[: len(data) * 3 // 5 + 1])
    assert 2.9 < len(part) / 16_000 < 4.1
    np.testing.assert_allclose(part[:-2000], whole[: len(part) - 2000], atol=1e-5)
    assert f"truncated: it breaks off at {len(part) / 16_000:.1f} s" in warnings[-1]


def test_a_wav_whose_data_alone_is_short_is_truncated():
    data = bytearray(encode(VOICE, 16_000, "wav-16")[:-32_001])
    data[4:8] = (len(data) - 8).to_bytes(4, "little")
    samples, warnings = read(data)
    assert len(samples) == 79_999
    assert "truncated" in warnings[0]


def test_an_m4a_without_its_index_is_refused():
    with pytest.raises(AudioError, match=r"index is missing.*cut short"):
        read(encode(VOICE, 16_000, "m4a")[:30_000])


@pytest.mark.parametrize("stated_bytes", [0, 32_000])
def test_a_wav_from_a_recorder_that_crashed_is_read_to_its_end(stated_bytes):
    data = bytearray(encode(VOICE, 16_000, "wav-16"))
    whole, _ = read(data)
    at = data.index(b"data")
    data[4:8] = (at + stated_bytes).to_bytes(4, "little")
    data[at + 4 : at + 8] = stated_bytes.to_bytes(4, "little")
    np.testing.assert_array_equal(read(data)[0], whole)


@pytest.mark.parametrize(
    ("form", "tail"),
    [("wav-16", b"ID3" + bytes(100_000)), ("mp3", b"TAG" + bytes(125)), ("mp3", bytes(3000))],
    ids=["wav-id3", "mp3-id3v1", "mp3-padding"],
)
def test_tags_and_padding_at_the_end_are_neither_sound_nor_damage(form, tail):
    samples, warnings = read(encode(VOICE, 16_000, form) + tail)
    assert (len(samples), warnings) == (len(VOICE), [])


@pytest.mark.parametrize("form", ["flac", "m4a", "opus", "ogg", "webm", "wma"])
def test_damage_in_the_middle_is_reported_and_later_times_stay_true(form):
    data = encode(VOICE, 16_000, form)
    whole, _ = read(data)
    samples, warnings = read(overwrite_middle(data))
    assert len(warnings) == 1 and "damaged" in warnings[0]
    assert len(samples) == pytest.approx(len(whole), abs=32)
    np.testing.assert_allclose(samples[:16_000], whole[:16_000], atol=1e-5)
    assert np.std(samples[-16_000:]) == pytest.approx(np.std(whole[-16_000:]), rel=0.02)


@pytest.mark.parametrize("form", ["mp3", "aac"])
def test_streams_without_time_stamps_carry_on_after_damage(form):
    samples, warnings = read(overwrite_middle(encode(VOICE, 16_000, form)))
    assert len(warnings) == 1 and "damaged" in warnings[0]
    assert len(samples) / 16_000 == pytest.approx(6, abs=0.3)


def test_a_segment_is_warned_only_of_its_own_damage():
    data = overwrite_middle(encode(VOICE, 16_000, "flac"))[:-5000]
    assert read(data, end=2)[1] == []
    assert ["damaged" in text for text in read(data, start=2, end=4.5)[1]] == [True]
    assert ["truncated" in text for text in read(data, start=4.5)[1]] == [True]


def test_a_wild_time_stamp_does_not_invent_hours():
    file = io.BytesIO()
    with av.open(file, "w", format="matroska") as container:
        track = container.add_stream("pcm_f32le", 16_000, layout="mono")
        for second in (0, 36_000):
            frame = av.AudioFrame.from_ndarray(VOICE[None], "flt", "mono")
            frame.sample_rate, frame.pts = 16_000, second * 16_000
            container.mux(track.encode(frame))
    samples, warnings = read(file.getvalue())
    assert len(samples) == 2 * len(VOICE)
    assert "damaged" in warnings[0]


@pytest.mark.parametrize("form", [name for name, form in FORMATS.items() if not form.picture])
def test_a_mangled_header_gives_finite_samples_or_an_audio_error(form, capfd):
    data = encode(VOICE[:4000], 16_000, form)
    rng = np.random.default_rng(0)
    for trial in range(30):
        mangled = bytearray(data[: rng.integers(1, 200)] if trial < 8 else data)
        for at in rng.integers(0, min(len(mangled), 100 if trial % 2 else 1000), 3):
            mangled[at] = rng.choice([0, 255, rng.integers(256)])
        with contextlib.suppress(AudioError):
            assert np.isfinite(read_audio(io.BytesIO(mangled))).all()
    assert capfd.readouterr().err == ""
