"""Keeps a user's text from running as a formula when a spreadsheet opens our CSV."""

import re

# Text that already looks guarded is guarded again, which is what makes the guard reversible.
_FORMULA_START = re.compile(r"'*(?:[\t\r\n]|\s*[-=+@\uff0d\uff1d\uff0b\uff20])")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(?:[.,][0-9]+)?(?:[eE][-+]?[0-9]+)?")


def _needs_guard(text: str) -> bool:
    return bool(_FORMULA_START.match(text)) and not _NEGATIVE_NUMBER.fullmatch(text)


def as_text_cell(text: str) -> str:
    """Put an apostrophe before text that starts like a formula. `-2.5` stays a number."""
    return "'" + text if not text[:1].isalnum() and _needs_guard(text) else text


def from_text_cell(cell: str) -> str:
    """Give back exactly the text that `as_text_cell` was given."""
    return cell[1:] if cell.startswith("'") and _needs_guard(cell[1:]) else cell
