"""What the steadiness benchmark does to a take. None of it shares code with training."""

import io

import av
import numpy as np
import pandas as pd
import parselmouth
import soxr
from parselmouth.praat import call
from scipy import signal

from femcore.audio import SAMPLE_RATE, read_audio


def tilted(samples, db_per_octave):
    hz = np.maximum(np.fft.rfftfreq(len(samples), 1 / SAMPLE_RATE), 50)
    gains = 10 ** (db_per_octave * np.log2(hz / 1000) / 20)
    return np.fft.irfft(np.fft.rfft(samples) * gains, len(samples))


def filtered(samples, kind, edges):
    return signal.sosfilt(signal.butter(4, edges, kind, fs=SAMPLE_RATE, output="sos"), samples)


def mixed(samples, other, db_down):
    other = np.resize(other, len(samples))
    return samples + other * samples.std() / other.std() * 10 ** (-db_down / 20)


def coded(samples, container_name, codec, rate, bit_rate=None):
    resampled = soxr.resample(np.float32(samples / np.abs(samples).max() * 0.7), SAMPLE_RATE, rate)
    file = io.BytesIO()
    with av.open(file, "w", format=container_name) as container:
        stream = container.add_stream(codec, rate=rate, layout="mono")
        if bit_rate:
            stream.bit_rate = bit_rate
        frame = av.AudioFrame.from_ndarray(resampled[np.newaxis], format="flt", layout="mono")
        frame.sample_rate = rate
        container.mux([*stream.encode(frame), *stream.encode(None)])
    file.seek(0)
    return read_audio(file)


def praat_shifted(samples, f0_median, *, pitch=1.0, envelope=1.0):
    """Praat's "Change gender", which resamples and overlap-adds: no kin of WORLD."""
    sound = parselmouth.Sound(np.float64(samples), SAMPLE_RATE)
    parselmouth.praat.run("random_initializeWithSeedUnsafelyButPredictably (0)")
    return call(sound, "Change gender", 60, 600, envelope, f0_median * pitch, 1, 1).values[0]


def channels(data, split):
    """Each channel by name, as a function of the samples and a random generator."""
    clips = pd.read_csv(data / "nonspeech/index.csv").query("split == @split")
    music = [
        read_audio(data / "nonspeech" / path) for path in clips[clips.label.str.match("music")].path
    ]
    # Rooms have no split of their own: tuning uses the even rows, and quoted figures the odd ones.
    room_paths = pd.read_csv(data / "rooms/index.csv").path[int(split == "test") :: 2]
    rooms = [read_audio(data / "rooms" / path) for path in room_paths]

    def pick(choices, rng):
        return choices[rng.integers(len(choices))]

    def band(x):
        return filtered(x, "bandpass", (300, 3400))

    return {
        "+3 dB/octave tilt": lambda x, rng: tilted(x, 3),
        "−3 dB/octave tilt": lambda x, rng: tilted(x, -3),
        "250 Hz high-pass": lambda x, rng: filtered(x, "highpass", 250),
        "300–3,400 Hz band": lambda x, rng: band(x),
        "white noise 15 dB down": lambda x, rng: mixed(x, rng.normal(size=len(x)), 15),
        "pink noise 15 dB down": lambda x, rng: mixed(x, tilted(rng.normal(size=len(x)), -3), 15),
        "music 15 dB down *": lambda x, rng: mixed(x, pick(music, rng), 15),
        "a measured room *": lambda x, rng: signal.fftconvolve(x, pick(rooms, rng))[: len(x)],
        "16 kbit/s Opus *": lambda x, rng: coded(x, "ogg", "libopus", 16000, 16000),
        "µ-law telephone *": lambda x, rng: coded(band(x), "wav", "pcm_mulaw", 8000),
    }
