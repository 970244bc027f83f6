"""Decides which columns of a wide ratings table are listeners.

Nothing in a table says so outright. A header can vouch for a column (`listener Kim`, or `L1`
beside `L2`) or rule it out (`age`, `mean`). Columns under bare names are accepted only if all are
like that, and then only if their numbers behave as ratings do.
"""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from femcore.arrays import Doubles
from femcore.errors import TableError
from femcore.tables.agreement import Judgements, against_the_others, correlation
from femcore.tables.header import column_key, quoted
from femcore.tables.numerals import parse_number
from femcore.tables.table import Table

_LISTENER_WORDS = {"listener", "rater", "judge", "annotator", "evaluator", "rating"}
_SUMMARY_WORDS = """
    mean average avg median mode sum total overall consensus sd std stdev stddev dev se sem var
    variance min minimum maximum range iqr ci count agreement diff difference predicted prediction
    mittelwert durchschnitt moyenne media promedio gemiddelde 平均
"""
_DESCRIPTION_WORDS = """
    age years year month months week weeks day days date time seconds secs sec ms minutes duration
    dur length start end onset offset channel channels rate hz pitch formant snr db loudness height
    weight sex gender group split fold set batch block session visit condition take item stimulus
    sentence utterance clip recording file filename speaker talker order index row unnamed number
    version language accent quality confidence naturalness note notes comment comments remark
    remarks alter dauer edad âge 年齢
"""
_OTHER_WORDS = frozenset((_SUMMARY_WORDS + _DESCRIPTION_WORDS).split())
# These rule a column out only as its whole header: `listener no 2` and `listener N` are listeners.
_OTHER_HEADERS = re.compile(r"|#.*|n|no\.?|nr\.?|id|f[0-4]\b.*|n (?:listener|rater|rating)s")
_WORD = re.compile(r"[^\W\d]+")
_NUMBERED = re.compile(r"(\D*)\d+")
_TRIAL_SUFFIX = re.compile(r"(.*\w)\W+(?:trial|t|rep|repeat|round)\W*(\d+)\)?")

_HOW_TO_SETTLE = "start its header with 'listener' if it is one, or with '#' if it is not"
_FEWEST_TAKES_TO_COMPARE = 6


@dataclass(frozen=True)
class ListenerColumn:
    position: int
    listener: str
    trial: str
    vouched: bool
    """Whether the header itself shows that this is a listener."""


def listener_columns(table: Table) -> list[ListenerColumn]:
    """The columns that hold ratings, going by the headers and by which columns hold numbers."""
    keys = {position: column_key(table.headers[position]) for position in table.other_positions}
    named = {}
    for position, key in keys.items():
        # Max is a listener, unless min is there too.
        is_maximum = key == "max" and "min" in keys.values()
        if not (is_maximum or _OTHER_HEADERS.fullmatch(key) or _OTHER_WORDS & _words(key)):
            suffixed = _TRIAL_SUFFIX.fullmatch(key)
            named[position] = (suffixed[1], suffixed[2]) if suffixed else (key, "")
    stems = Counter(_stem(name) for name in {name for name, _ in named.values()})

    columns = []
    spelling: dict[str, str] = {}
    for position, (name, trial) in named.items():
        in_series = _stem(name) is not None and stems[_stem(name)] > 1
        vouched = in_series or bool(trial) or bool(_LISTENER_WORDS & _words(name))
        if vouched or _has_numbers(table, position):
            listener = spelling.setdefault(name, name if trial else table.headers[position].strip())
            columns.append(ListenerColumn(position, listener, trial, vouched))
    _check_headers(table, columns, keys)
    return columns


def _check_headers(table: Table, columns: list[ListenerColumn], keys: dict[int, str]) -> None:
    if not columns or (len(columns) == 1 and not columns[0].vouched):
        found = ", ".join(quoted(header) for header in table.headers[:10])
        raise table.error(
            f"no column is headed 'rating', and there is no column per listener; found {found}"
        )
    for (listener, _), count in Counter((c.listener, c.trial) for c in columns).items():
        if count > 1:
            raise table.error(
                f"two columns are headed {quoted(listener)}; rename one, "
                "or end them with 'trial 1' and 'trial 2'"
            )
    # A bare name among `L1` and `L2` stands out. `listener Kim` among bare names does not.
    if sum(c.vouched and _stem(column_key(c.listener)) is not None for c in columns) > 1:
        for column in columns:
            if not column.vouched:
                raise _doubt(table, column.listener, "is not headed like the other listeners")
    for position, key in keys.items():
        # An unnamed column on the left is a row index. Elsewhere it may have lost its name.
        if not key and position > columns[0].position and _has_numbers(table, position):
            raise table.error(
                f"column {position + 1} holds numbers but has no header; {_HOW_TO_SETTLE}"
            )


def check_bare_names(
    table: Table, columns: list[ListenerColumn], listeners: list[str], judgements: Judgements
) -> None:
    """Stop at a column under a bare name whose numbers do not behave as a listener's would."""
    bare = {column.listener for column in columns if not column.vouched}
    if not bare or len(listeners) < 3:
        return
    fits = {}
    for index, own, others in against_the_others(judgements):
        name = listeners[index]
        if name in bare and _is_rounded_mean(own, others):
            raise _doubt(table, name, "is the mean of the other columns")
        if len(own) >= _FEWEST_TAKES_TO_COMPARE:
            fits[name] = correlation(own, others) or 0.0
    if fits and np.median(list(fits.values())) > 0.5:
        for name, fit in fits.items():
            if name in bare and fit < 0.3:
                raise _doubt(table, name, "does not rise and fall with the other columns")


def _is_rounded_mean(own: Doubles, others: Doubles) -> bool:
    """Whether `own` equals `others` to one decimal. Whole numbers can do so by agreeing."""
    fractional = np.abs(own - own.round()).max() > 0.01
    return bool(len(own) > 1 and fractional and np.abs(own - others).max() <= 0.051)


def _doubt(table: Table, header: str, reason: str) -> TableError:
    return table.error(
        f"cannot tell whether column {quoted(header)} is a listener: it {reason}; {_HOW_TO_SETTLE}"
    )


def _words(key: str) -> set[str]:
    return set(_WORD.findall(key))


def _stem(name: str) -> str | None:
    numbered = _NUMBERED.fullmatch(name)
    return numbered[1].strip() if numbered else None


def _has_numbers(table: Table, position: int) -> bool:
    return any(parse_number(text) is not None for text in {row[position] for row in table.cells})
