"""Decides which inputs already have their rows, and which stored rows have been replaced.

A row is dropped only once its successor is in the file, so that nothing is lost to a kill, or to a
recording that turns out to be out of reach.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from femcore.batch.output.stamps import MISSING, NO_TABLE, OUTDATED, RETRY, Stamp

_FAILURES = ("unreadable", "timeout")


class StoredRow(NamedTuple):
    number: int
    status: str
    reason: str
    segments: int
    left_out: int
    """With `segments`: of a pool."""
    part: int
    parts: int
    stamp: Stamp


class Stored:
    """The rows that one run wrote for one input."""

    __slots__ = ("claimed", "rows", "stamp")

    def __init__(self, stamp: Stamp) -> None:
        self.stamp = stamp
        self.rows: list[StoredRow] = []
        self.claimed = False

    def answers(self, wanted: Stamp) -> bool:
        if len(self.rows) < self.rows[0].parts or self.stamp.version in (RETRY, OUTDATED):
            return False
        # A disk that is not mounted must not cost its scores.
        return wanted.version in (self.stamp.version, MISSING)

    @property
    def failed(self) -> bool:
        return all(row.status in _FAILURES for row in self.rows)

    def heard_more_than(self, other: "Stored") -> bool:
        ours, theirs = self.rows[0], other.rows[0]
        if self.failed or other.failed:
            return not self.failed
        if theirs.left_out > ours.left_out:
            return ours.segments - ours.left_out >= theirs.segments - theirs.left_out
        return other._broke_off() and not self._broke_off()

    def _broke_off(self) -> bool:
        return any(row.status in _FAILURES for row in self.rows)


class Succession(NamedTuple):
    """Rows that an input had before, or that edited inputs had for one recording."""

    old: list[Stored]
    heirs: dict[Stored, int]
    """The newer rows, each with the position of its input."""


class Matching:
    """Stored rows, matched with the stamps of a run's inputs."""

    def __init__(self, wanted: list[Stamp], rows: Iterable[StoredRow]) -> None:
        self._wanted = wanted
        self._stored = _gather(rows)
        self._by_row = self._index(lambda stamp: stamp.row)
        self.current = [
            self._claim(stamp, self._same_row(stamp)) if self._stored else None for stamp in wanted
        ]
        """Each input's rows, or None if it is to be scored."""

    def pending(self) -> list[int]:
        return [position for position, one in enumerate(self.current) if one is None]

    def unclaimed(self) -> list[Stored]:
        return [one for one in self._stored if not one.claimed]

    def outdated(self, witnesses: Callable[[int], Iterable[str]] | None) -> dict[Stored, Stamp]:
        """The rows of inputs that were edited, with stamps that tie them to their successors.

        `witnesses` gives those of the pool at a position, where rows are pooled.
        """
        if not self._stored:
            return {}
        spoken_for = {one for at in self.pending() for one in self._same_row(self._wanted[at])}
        free = {one: None for one in self.unclaimed() if one not in spoken_for}
        by_table = self._index(lambda stamp: stamp.table)
        marked = {}

        def mark(found: Iterable[Stored], stamp: Stamp) -> None:
            for one in found:
                if one in free:
                    del free[one]
                    own = {"row": one.stamp.row, "witness": one.stamp.witness}
                    marked[one] = stamp._replace(version=OUTDATED, **own)

        for stamp in map(self._wanted.__getitem__, self.pending()):
            # A new row takes the place of what its table used to say about the recording.
            if not self._same_row(stamp):
                for place in (stamp.place, stamp.relative_place):
                    mark(by_table.pop((place, stamp.table), []), stamp)
        if witnesses and free:
            # Version 1 has no witnesses, but a pool that is only moved keeps its version.
            by_sign = defaultdict(list)
            for one in free:
                by_sign[one.stamp.witness or one.stamp.version].append(one)
            by_sign.pop(MISSING, None)
            for position in self.pending():
                stamp = self._wanted[position]
                for sign in (stamp.version, *witnesses(position)):
                    mark(by_sign.pop(sign, []), stamp)
        return marked

    def settle(self, folders: Collection[str]) -> tuple[list[Succession], list[Stored]]:
        """After scoring: the rows that have successors, and failures that are of no input now.

        `folders` are the places of the run's folders, which fail like recordings while away.
        """
        for position in self.pending():  # their rows, if any, are to be tried again
            tried = [one for one in self._same_row(self._wanted[position]) if not one.claimed]
            if tried := [one for one in tried if one.stamp.version == RETRY]:
                self.current[position] = tried[-1]
                tried[-1].claimed = True
        orphans = dict.fromkeys(self.unclaimed())
        same_rows: defaultdict[Stored, list[int]] = defaultdict(list)
        families: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for position, stamp in enumerate(self._wanted):
            families[stamp.place, stamp.table].append(position)
            for one in self._same_row(stamp):
                if not one.claimed:
                    same_rows[one].append(position)
        lines = [([one], positions) for one, positions in same_rows.items()]
        by_table = self._index(lambda stamp: stamp.table)
        for key, positions in families.items():
            found = [one for one in by_table.get(key, []) if one not in same_rows]
            if edited := [one for one in found if one.stamp.version == OUTDATED]:
                lines.append((edited, positions))
        successions = []
        for old, positions in lines:
            for one in old:
                orphans.pop(one, None)
            heirs = {heir: at for at in positions if (heir := self.current[at])}
            if len(heirs) == len(positions):  # or the run was stopped before it reached them all
                successions.append(Succession(old, heirs))
        tables = {stamp.table for stamp in self._wanted} - {NO_TABLE}
        return successions, [
            one
            for one in orphans
            if one.failed and (one.stamp.table in tables or one.stamp.place in folders)
        ]

    def _index(self, field: Callable[[Stamp], str]) -> dict[tuple[str, str], list[Stored]]:
        index = defaultdict(list)
        for one in self._stored:
            for place in {one.stamp.place, one.stamp.relative_place}:
                index[place, field(one.stamp)].append(one)
        return dict(index)

    def _same_row(self, stamp: Stamp) -> list[Stored]:
        at = self._by_row.get((stamp.place, stamp.row))
        return at or self._by_row.get((stamp.relative_place, stamp.row), [])

    @staticmethod
    def _claim(stamp: Stamp, candidates: list[Stored]) -> Stored | None:
        for one in candidates:
            if not one.claimed and one.answers(stamp):
                one.claimed = True
                return one
        return None


def _gather(rows: Iterable[StoredRow]) -> list[Stored]:
    """Rows may have been sorted, and an input that was listed twice has two sets of them."""
    copies: Counter[tuple[Stamp, int, int]] = Counter()
    stored: dict[tuple[Stamp, int, int], Stored] = {}
    for row in rows:
        copies[row.stamp, row.parts, row.part] += 1
        key = row.stamp, row.parts, copies[row.stamp, row.parts, row.part]
        if key not in stored:
            stored[key] = Stored(row.stamp)
        stored[key].rows.append(row)
    return list(stored.values())
