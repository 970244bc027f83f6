"""Opens a file with FFmpeg, which gets its bytes and no way to reach anything else."""

import os
from typing import IO

import av
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Discard, Disposition

from femcore.audio.chunks import UnreadableError
from femcore.audio.headers import why_unopenable

# Self-contained formats only: no playlist, script or image sequence.
_DEMUXERS = (
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dsf,dss,dts,dv,eac3,flac,flv,ircam,loas,matroska,mov,mp3,"
    "mpc,mpc8,mpeg,mpegts,mxf,nistsphere,nsp,nut,ogg,qcp,rm,shn,sox,tak,tta,voc,w64,wav,wv,xwma"
)
_OPTIONS = {
    "format_whitelist": _DEMUXERS,
    "protocol_whitelist": "none",
    "max_probe_packets": "1",  # or seconds of PCM are searched for a hidden DTS stream
    "max_pixels": "1",  # opening would decode cover art and video
    "threads": "1",
}


class _Nameless:
    """A file without its name, so that FFmpeg cannot go by the extension."""

    def __init__(self, file: IO[bytes]) -> None:
        self.read = file.read
        self.tell = file.tell
        self._file = file

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        try:
            self._file.seek(offset, whence)
        except (OSError, ValueError, OverflowError):  # a damaged header can point anywhere
            return -1
        return self._file.tell()


def open_container(file: IO[bytes], head: bytes) -> InputContainer:
    try:
        return av.open(_Nameless(file), "r", options=_OPTIONS, metadata_errors="replace")
    except av.FFmpegError as error:
        raise UnreadableError(why_unopenable(head)) from error


def choose_track(container: InputContainer) -> AudioStream:
    """The sound track that a player would choose. The other tracks are skipped from here on."""
    if not container.streams.audio:
        raise UnreadableError("it has no sound track")
    tracks = [track for track in container.streams.audio if track.codec_context is not None]
    if not tracks:
        raise UnreadableError("its audio codec is not supported")
    chosen = max(tracks, key=lambda track: bool(track.disposition & Disposition.default))
    for track in container.streams:
        if track is not chosen:
            track.discard = Discard.all
    chosen.codec_context.thread_count = 1
    return chosen


def promised_seconds(container: InputContainer, track: AudioStream) -> float:
    """The length that the header states, or 0 where FFmpeg's figure could be a guess."""
    demuxer = container.format.name.partition(",")[0]
    if demuxer == "matroska":
        alone = len(container.streams) == 1
        return (container.duration or 0) / av.time_base if alone else 0
    # Only a Xing header, which also counts the frames, gives an MP3 a start time.
    stated = demuxer in ("caf", "flac", "mov", "nistsphere") or (
        demuxer == "mp3" and track.start_time
    )
    if stated and track.duration and track.time_base:
        return float(track.duration * track.time_base)
    return 0
