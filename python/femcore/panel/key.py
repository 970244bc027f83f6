"""The takes of a listening test, and the table that says which code is which."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field

from femcore._util.segment import Segment
from femcore.tables import (
    SEGMENT_COLUMNS,
    TableSource,
    find_takes,
    from_text_cell,
    read_table,
    segment_positions,
)
from femcore.tables.header import column_key
from femcore.tables.ratings.moving import FALLBACK, with_moved_paths
from femcore.tables.recordings import read_speakers

ONLY_SPEAKER = "client"
# With no vowel or digit, a code is no word, and no spreadsheet takes it for a number or a date.
_CODE_LETTERS, _CODE_LENGTH = "BCDFGHJKLMNPQRSTVWXZ", 6
CODE = re.compile(f"[{_CODE_LETTERS}]{{{_CODE_LENGTH}}}")

# A ratings table needs these names for its own columns.
_NOT_CARRIED = {"", "listener", "trial", "rating"}


@dataclass(frozen=True)
class Stimulus:
    """A take for listeners to rate."""

    segment: Segment
    speaker: str = ONLY_SPEAKER
    columns: Mapping[str, str] = field(default_factory=dict)
    """The table's other cells, such as `date`. They go to the key, and never to listeners."""
    audio: bytes | None = field(default=None, repr=False)
    """The contents of the recording's file, if it is not on disk."""
    code: str = ""

    def to_row(self) -> dict[str, object]:
        place = {name: value for name, value in asdict(self.segment).items() if value is not None}
        return {"code": self.code, **place, "speaker": self.speaker, **self.columns}


def draw_codes(count: int) -> list[str]:
    codes: dict[str, None] = {}
    while len(codes) < count:
        codes["".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH))] = None
    return list(codes)


def read_stimuli(source: TableSource) -> list[Stimulus]:
    """Read the distinct takes of a key, or of any table with `path`."""
    optional = (*SEGMENT_COLUMNS, ("speaker", "client"), "code", FALLBACK)
    table = with_moved_paths(read_table(source, required=["path"], optional=optional))
    takes = find_takes(table)
    named = table.has("speaker")
    speakers = read_speakers(table, takes) if named else [ONLY_SPEAKER] * len(takes.segments)
    others = set(table.other_positions) - segment_positions(table)
    carried = {
        header.strip(): position
        for position, header in enumerate(table.headers)
        if position in others and column_key(header) not in _NOT_CARRIED
    }
    found: dict[int, Stimulus] = {}
    for row, take in zip(table, takes.of_row, strict=True):
        columns = {name: from_text_cell(row.text(at)) for name, at in carried.items()}
        speaker = from_text_cell(speakers[take])
        found.setdefault(
            take, Stimulus(takes.segments[take], speaker, columns, code=row.text("code"))
        )
    return list(found.values())
