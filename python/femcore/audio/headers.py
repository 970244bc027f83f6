"""What a file's own bytes say about why it is unreadable or incomplete. FFmpeg tells neither."""

import re
from typing import IO, Literal

_MATROSKA = b"\x1aE\xdf\xa3"
_MATROSKA_SEGMENT = b"\x18S\x80g"
_ASF = b"0&\xb2u"
_ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
_LONGEST_OGG_PAGE = 65_307
_XING_BYTE_COUNT = re.compile(rb"(?:Xing|Info)\0\0\0[\x03\x07\x0b\x0f].{4}(.{4})", re.DOTALL)
_ID3V1_BYTES = 128

_PLAYLIST_MARKS = (b"#extm3u", b"ffconcat", b"[playlist]", b"<mpd", b"<asx", b"<playlist", b"<smil")
_CONTAINER_NAMES = {
    b"RIFF": "WAV or AVI",
    b"RF64": "WAV",
    b"FORM": "AIFF",
    b"caff": "CAF",
    b"fLaC": "FLAC",
    b"OggS": "Ogg",
    b"NIST": "SPHERE",
    _MATROSKA: "WebM or Matroska",
    _ASF: "WMA",
}


def why_unopenable(head: bytes) -> str:
    """The cause to give for a file that starts with `head` and that FFmpeg would not open."""
    name = "WAV" if head[8:12] == b"WAVE" else _CONTAINER_NAMES.get(head[:4])
    if name:
        return f"the {name} header is damaged, incomplete or unsupported"
    if head[4:8] == b"ftyp":
        return "the MP4 index is missing or damaged, as when a recording or a copy is cut short"
    if any(mark in head.lower() for mark in _PLAYLIST_MARKS):
        return "it is a playlist, not a recording"
    return "it is not in a known audio format"


def is_cut_short(file: IO[bytes], head: bytes, size: int) -> bool:
    """Whether the container declares more bytes than the file's `size`. Moves the position."""
    if head[:4] == b"OggS":
        file.seek(max(0, size - _LONGEST_OGG_PAGE))
        return _ends_inside_ogg_page(file.read())
    declared = _declared_size(file, head, size)
    # Writers to a pipe leave a placeholder near the largest size. Others are a few bytes out.
    placeholder = declared >= 2**48 or any(abs(declared - top) <= 2**24 for top in (2**31, 2**32))
    return declared > size + 16 and not placeholder


def outgrew_wav_header(file: IO[bytes], head: bytes, size: int) -> bool:
    """Whether sound runs on past a WAV's stated end: its recorder crashed, or it passed 4 GiB."""
    if head[:4] != b"RIFF" or head[8:12] != b"WAVE":
        return False
    declared = _declared_size(file, head, size)
    if size - declared < 2**16:
        return False
    file.seek(declared)
    return not file.read(5).lstrip(b"\0").startswith((b"ID3", b"id3", b"APET", b"LIST"))


def _declared_size(file: IO[bytes], head: bytes, size: int) -> int:
    """Of the whole file, in bytes; 0 where the format states none."""

    def number(at: int, width: int, order: Literal["big", "little"]) -> int:
        return int.from_bytes(head[at : at + width], order)

    mark = head[:4]
    if mark == b"RIFF":
        return 8 + number(4, 4, "little")
    if mark == b"FORM":
        return 8 + number(4, 4, "big")
    if mark == b"RF64":
        return 8 + number(20, 8, "little")
    if mark == _ASF and _ASF_FILE_PROPERTIES in head:
        return number(head.index(_ASF_FILE_PROPERTIES) + 40, 8, "little")
    if mark == _MATROSKA and _MATROSKA_SEGMENT in head:
        at = head.index(_MATROSKA_SEGMENT) + 4
        width = 9 - number(at, 1, "big").bit_length()
        unknown = (1 << 7 * width) - 1
        length = number(at, width, "big") & unknown
        return 0 if length == unknown else at + width + length
    if mark == b"caff":
        return _end_of_caf_data(file, size)
    if mark.startswith((b"ID3", b"\xff")):
        return _end_of_mp3_frames(file, head)
    return 0


def _end_of_mp3_frames(file: IO[bytes], head: bytes) -> int:
    start = 0
    if head.startswith(b"ID3"):
        start = 10 + sum(byte << 7 * place for place, byte in enumerate(head[9:5:-1]))
    file.seek(start)
    xing = _XING_BYTE_COUNT.search(file.read(64))
    # Some encoders count a closing tag, which may since have been removed.
    return start + int.from_bytes(xing[1], "big") - _ID3V1_BYTES if xing else 0


def _end_of_caf_data(file: IO[bytes], size: int) -> int:
    end = 8
    for _ in range(64):  # a real file has a handful of chunks
        file.seek(min(end, size))
        header = file.read(12)
        end += 12 + int.from_bytes(header[4:], "big")
        if header[:4] == b"data":
            return end
    return 0


def _ends_inside_ogg_page(tail: bytes) -> bool:
    _, mark, page = tail.rpartition(b"OggS\0")
    if not mark:
        return False
    page = mark + page
    return len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]])
