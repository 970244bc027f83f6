"""Synthesises the example recordings with Piper.

Usage: python recipes/examples.py, after `pip install piper-tts huggingface_hub`.
"""

from pathlib import Path

import av
import numpy as np
from huggingface_hub import hf_hub_download
from piper import PiperVoice

TEXT = (
    "Early on Sunday we walked along the river to the old mill. The water was high after a week "
    "of rain, and a heron stood very still among the reeds. Would you like to come with us next "
    "time? Bring a warm coat, and something good to eat."
)


def synthesise(name):
    stem = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
    files = [hf_hub_download("rhasspy/piper-voices", stem + suffix) for suffix in ("", ".json")]
    voice = PiperVoice.load(*files)
    rate = voice.config.sample_rate
    pause = np.zeros(rate // 4, dtype=np.float32)
    parts = [part for chunk in voice.synthesize(TEXT) for part in (chunk.audio_float_array, pause)]
    return 0.7 * np.concatenate(parts).astype(np.float32), rate


def main():
    for name in ("ljspeech", "john"):
        samples, rate = synthesise(name)
        path = Path(__file__).parents[1] / f"examples/synthetic-{name}.m4a"
        with av.open(str(path), "w") as container:
            container.metadata["title"] = f"Synthetic speech: Piper en_US-{name}-medium"
            stream = container.add_stream("aac", rate=rate, layout="mono", bit_rate=64_000)
            frame = av.AudioFrame.from_ndarray(samples[np.newaxis], format="fltp", layout="mono")
            frame.sample_rate = rate
            container.mux([*stream.encode(frame), *stream.encode(None)])


if __name__ == "__main__":
    main()
