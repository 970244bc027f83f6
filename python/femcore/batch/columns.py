"""The columns of a batch output. Stored outputs rely on these names."""

from collections.abc import Iterable, Sequence
from typing import Any

from femcore.batch.options import Options
from femcore.measures.columns import COLUMNS as MEASURES

FORMAT_VERSION = 3
STAMP_PREFIX = "femcore_batch_v"
STAMP = f"{STAMP_PREFIX}{FORMAT_VERSION}"
STAMPS = [f"{STAMP_PREFIX}{version}" for version in range(FORMAT_VERSION, 0, -1)]
"""The stamp's column in every version of the format, the newest first."""
OPTIONS = "batch_options"
EMBEDDING = "embedding"
REMOVED = "removed"
"""The status of a row that its table no longer lists."""

_FIRST_VERSION: dict[str, type] = {
    "path": str,
    "start": float,
    "end": float,
    "channel": int,
    "status": str,
    "message": str,
    "femininity": float,
    "interval_low": float,
    "interval_high": float,
    "pitch_score": float,
    "timbre_score": float,
    "pitch_likelihood_ratio": float,
    "spectrum_likelihood_ratio": float,
    "f0_median_hz": float,
    "speech_seconds": float,
    "audio_seconds": float,
    "warnings": str,
    "model_hash": str,
}
SEGMENT_IN_VERSION_2: dict[str, type] = {"audio_track": int, "voice": str}
_RESULTS_IN_VERSION_2: dict[str, type] = {
    "resonance_percent": float,
    "f0_low_hz": float,
    "f0_high_hz": float,
    "f0_sd_semitones": float,
    "pitch_variation_semitones": float,
    "resonance_variation_percent": float,
    "voice_count": int,
    "status_reason": str,
    "femcore_version": str,
}
_RESULTS_IN_VERSION_3: dict[str, type] = {
    "turn_seconds": float,
    "intonation_semitones": float,
    "weight_db": float,
    "weight_variation_db": float,
}
_POOLED: dict[str, type] = {"segments": int, "segments_left_out": int}
LEADING = _FIRST_VERSION | SEGMENT_IN_VERSION_2 | _RESULTS_IN_VERSION_2 | _RESULTS_IN_VERSION_3
TRAILING: dict[str, type] = {OPTIONS: str, STAMP: str}


def own_columns(options: Options) -> dict[str, type]:
    """The columns before the tables' own, with their types."""
    return (
        LEADING
        | (_POOLED if options.by else {})
        | (MEASURES if options.measures else {})
        | ({EMBEDDING: list} if options.embed else {})
    )


def is_version_1(row: dict[str, Any]) -> bool:
    """In such a row, `voice` and `audio_track` are cells of the user's, and chose nothing."""
    return STAMP in row and "femcore_version" not in row


def upgraded_header(columns: list[str]) -> list[str]:
    """Renames those of the user's columns in an earlier version whose names are now ours."""
    if STAMP in columns:
        return columns
    ours = {*_RESULTS_IN_VERSION_3}
    if f"{STAMP_PREFIX}2" not in columns:
        ours |= {*_RESULTS_IN_VERSION_2, "segments_left_out"}
    names = zip(columns, carried_names(columns, ours), strict=True)
    return [new if old in ours else old for old, new in names]


def carried_names(headers: Sequence[str], own: Iterable[str]) -> list[str]:
    """A name for each of a table's own columns that no other column of the output has."""
    ours = {*own, *_POOLED, *TRAILING}
    headers = [header.strip() for header in headers]
    taken = ours | {header.casefold() for header in headers}
    used = set()
    names = []
    for header in headers:
        name = header
        clashes = header.casefold() in ours or header.startswith(STAMP_PREFIX)
        if clashes or not header or header in used:
            name = stem = f"input_{header}" if clashes else header or "unnamed"
            copy = 1
            while name.casefold() in taken:
                copy += 1
                name = f"{stem}_{copy}"
            taken.add(name.casefold())
        used.add(header)
        names.append(name)
    return names
