"""The rows of the output, and its header."""

import re
from contextlib import suppress
from typing import Any

from femcore._util.spreadsheet_text import from_text_cell
from femcore.batch.columns import EMBEDDING, FORMAT_VERSION, OPTIONS, STAMP_PREFIX, upgraded_header
from femcore.batch.inputs.entries import Entry
from femcore.batch.output.locked_file import OutputError
from femcore.batch.workers.tasks import Part
from femcore.errors import one_line

Row = dict[str, Any]
"""The cells by column. Columns that the user added may hold anything."""

FOREIGN = "it exists, and is not an output of femcore batch"


def input_row(entry: Entry) -> Row:
    """The cells that say what was to be scored."""
    return dict(entry.columns, path=entry.path, voice=entry.segment.voice, **entry.segment.bounds)


def result_row(entry: Entry, part: Part) -> Row:
    row: Row = {
        "status": part.status,
        "status_reason": part.reason,
        "message": part.cause,
        "audio_seconds": part.seconds,
        "turn_seconds": part.turn_seconds,
        EMBEDDING: part.embedding,
    }
    if part.score:
        row |= vars(part.score)
        row["warnings"] = "; ".join(part.score.warnings)
        # These are no columns of ours, so a table may have its own of the same names.
        del row["voices"], row["chosen_voice"]
    return {**row, **(part.figures or {}), **input_row(entry), **part.within(entry.segment)}


def text_in(row: Row, column: str) -> str:
    cell = row.get(column)
    return "" if cell is None else from_text_cell(str(cell))


def number_in(row: Row, column: str) -> float | None:
    """The cell's number, or None if it is blank or the user typed something else there."""
    with suppress(KeyError, TypeError, ValueError):
        return float(row[column])
    return None


def read_header(name: str, columns: list[str]) -> list[str]:
    """The columns under this version's names. Raises OutputError unless we can read such a file."""
    found = (re.fullmatch(rf"{STAMP_PREFIX}([0-9]{{1,9}})", column) for column in columns)
    version = max((int(one[1]) for one in found if one), default=0)
    if version > FORMAT_VERSION:
        cause = f"its format is version {version}, and this femcore reads up to {FORMAT_VERSION}"
        raise OutputError(f"{cause}: upgrade femcore", source=name)
    if not version:
        raise refusal(name, FOREIGN)
    for column in ("status", "model_hash", OPTIONS):
        if column not in columns:
            raise refusal(name, f"it has lost its column {column}")
    return upgraded_header(columns)


def refusal(name: str, cause: str) -> OutputError:
    return OutputError(one_line(f"{name}: {cause}; name another output"))
