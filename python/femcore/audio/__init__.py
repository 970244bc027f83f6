"""Audio input: any ordinary file or array, as blocks of 16 kHz mono."""

from femcore._util.segment import Segment
from femcore.audio.channels import Block, ChannelReader, read_channels
from femcore.audio.chunks import SAMPLE_RATE, as_floats, join_samples
from femcore.audio.segments import Outcome, read_segments
from femcore.audio.sources import Source
from femcore.audio.stream import AudioStream, Recording, read_audio, read_recording

__all__ = [
    "SAMPLE_RATE",
    "AudioStream",
    "Block",
    "ChannelReader",
    "Outcome",
    "Recording",
    "Segment",
    "Source",
    "as_floats",
    "join_samples",
    "read_audio",
    "read_channels",
    "read_recording",
    "read_segments",
]
