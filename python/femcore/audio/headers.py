"""What a file's own bytes say about why it is unreadable or incomplete. FFmpeg tells neither."""

from typing import IO

_PLAYLIST_MARKS = (b"#extm3u", b"ffconcat", b"[playlist]", b"<mpd", b"<asx", b"<playlist", b"<smil")
_CONTAINER_MARKS = {
    b"RIFF": "WAV",
    b"RIFX": "WAV",
    b"RF64": "WAV",
    b"FORM": "AIFF",
    b"caff": "CAF",
    b"fLaC": "FLAC",
    b"OggS": "Ogg",
    b"NIST": "SPHERE",
    b"\x1aE\xdf\xa3": "WebM or Matroska",
}
_LONGEST_OGG_PAGE = 65_307


def why_unopenable(head: bytes) -> str:
    """The cause to give for a file that starts with `head` and that FFmpeg would not open."""
    if head[:4] in _CONTAINER_MARKS:
        return f"the {_CONTAINER_MARKS[head[:4]]} header is damaged, incomplete or unsupported"
    if head[4:8] == b"ftyp":
        return "the MP4 index is missing or damaged, as when a recording or a copy is cut short"
    if any(mark in head.lower() for mark in _PLAYLIST_MARKS):
        return "it is a playlist, not a recording"
    return "it is not in a known audio format"


def is_cut_short(file: IO[bytes], head: bytes, size: int) -> bool:
    """Whether a WAV, AIFF or Ogg file declares more bytes than its `size`. Moves the position."""
    mark = head[:4]
    if mark == b"OggS":
        file.seek(max(0, size - _LONGEST_OGG_PAGE))
        return _ends_inside_ogg_page(file.read())
    if mark == b"RF64":
        declared = int.from_bytes(head[20:28], "little")
    elif mark in (b"RIFF", b"RIFX", b"FORM"):
        declared = int.from_bytes(head[4:8], "little" if mark == b"RIFF" else "big")
    else:
        return False
    # Writers to a pipe leave a placeholder near the largest size. Others count the 8 bytes
    # that the size excludes, or a padding byte that they never write.
    placeholder = any(abs(declared - top) <= 2**24 for top in (2**31, 2**32, 2**63, 2**64))
    return declared > size + 1 and not placeholder


def _ends_inside_ogg_page(tail: bytes) -> bool:
    _, mark, page = tail.rpartition(b"OggS\0")
    if not mark:
        return False
    page = mark + page
    return len(page) < 27 or len(page) < 27 + page[26] + sum(page[27 : 27 + page[26]])
