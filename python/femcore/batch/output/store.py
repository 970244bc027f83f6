"""The output of a run: the rows that it holds already, and the new ones."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath

from femcore import __version__
from femcore.batch import columns
from femcore.batch.columns import OPTIONS, REMOVED, STAMP, STAMPS
from femcore.batch.inputs.entries import Entry
from femcore.batch.options import Options
from femcore.batch.output.formats import choose_format
from femcore.batch.output.resume import Attempt, gather_attempts, pair_inputs
from femcore.batch.output.revision import Revision, failure_to_hear
from femcore.batch.output.rows import Row, input_row, refusal, result_row, text_in
from femcore.batch.output.stamps import MISSING, RETRY, STAMP_TEXT, Stamp, Stamper
from femcore.batch.workers.tasks import Part
from femcore.errors import one_line

# Of femcore's own columns, only these are held in memory for each stored row.
_FOR_RESUMING = {
    *("path", "start", "end", "channel", "audio_track", "voice", "status", "status_reason"),
    *("femininity", "f0_median_hz", "audio_seconds", "segments_left_out", "warnings"),
    "femcore_version",
}


class Output:
    """Call `resume`, then `append` for the inputs that it returned, and then `finish`."""

    def __init__(
        self, name: str, inputs: list[list[Entry]], stamps: list[Stamp], options: Options
    ) -> None:
        self.outcomes: Counter[tuple[str, str]] = Counter()
        """How many rows of this run's inputs have each status and reason."""
        self.scored: list[int] = []
        """The positions of the inputs that an earlier run gave a score."""
        self.unreadable_rows = 0
        """How many rows are kept although their recordings cannot be read now."""
        self._name, self._inputs, self._stamps, self._options = name, inputs, stamps, options
        self._carried = {n: str for group in inputs for entry in group for n, _ in entry.columns}
        self._constants = {OPTIONS: one_line(options.of_rows()), "femcore_version": __version__}
        self._types = columns.own_columns(options) | self._carried | columns.TRAILING
        self._file = choose_format(name, vectors=options.embed is not None)(name, self._types)
        self.close = self._file.close

    def model_hash(self) -> str | None:
        """The hash of the model that began the output."""
        return next((str(row.get("model_hash")) for row in self._file.read()), None)

    def resume(self, model_hash: str, sources: Sequence[str], stamper: Stamper) -> list[int]:
        """The positions of the inputs to score. An OutputError leaves the file as it was."""
        self._constants["model_hash"], self._stamper = model_hash, stamper
        rows = self._read_rows()
        self._row_count = len(rows)
        self._prepare_columns()
        self._revision = Revision(rows, self._carried, self._options)
        attempts = gather_attempts(rows)
        self._earlier = pair_inputs(
            self._stamps,
            lambda position: input_row(self._inputs[position][0]),
            attempts,
            self._carried,
            self._options,
        )
        if unpaired := set(attempts) - set(self._earlier.values()):
            self._sort_out(unpaired, sources)
        return [position for position in range(len(self._inputs)) if not self._reuse(position)]

    def append(self, position: int, entry: Entry, parts: list[Part]) -> None:
        stamp = self._stamps[position]
        # A file that was missing when it was stamped changes the stamp by coming back.
        sizes = [self._stamper.size(file) for part in parts for file in part.unopened]
        if any(part.accident for part in parts) or any(size is not None for size in sizes):
            stamp = stamp._replace(version=RETRY)
        rows = [
            result_row(entry, part) | self._constants | {STAMP: stamp.text(number, len(parts))}
            for number, part in enumerate(parts, 1)
        ]
        old = self._earlier.pop(position, None)
        if old and (cause := failure_to_hear(rows, old)):
            return self._keep_unreadable(old, cause)
        links = self._revision.link(old, rows, self._inputs[position]) if old else {}
        self._file.append(rows)
        for index, number in links.items():
            self._revision.replace(number, self._row_count + index, rows[index][STAMP])
        if old:
            self._remove(old.rows.keys() - links.values())
        self._row_count += len(rows)
        self._count(rows)

    def finish(self) -> None:
        if self._revision.edits or self._file.needs_rewrite:
            self._file.rewrite(self._file.columns, self._revision.applied_to(self._file.read()))
        self._file.sync()

    def _reuse(self, position: int) -> bool:
        """Keeps the input's rows if neither it nor its recording has changed, and says whether."""
        old, stamp = self._earlier.get(position), self._stamps[position]
        if not old or not old.is_whole:
            return False
        if (old.stamp.row, old.stamp.version) != (stamp.row, stamp.version):
            return False
        self._revision.keep(old)
        if self._inputs[position][0].is_table_row:  # The table may have a new name.
            for number, row in old.rows.items():
                renamed = row[STAMP].replace(f":{old.stamp.table}:", f":{stamp.table}:")
                self._revision.edit(number, {STAMP: renamed})
        self._count(old.rows.values())
        self.scored += [position] * any("femininity" in row for row in old.rows.values())
        return True

    def _sort_out(self, attempts: set[Attempt], sources: Sequence[str]) -> None:
        """Revises the rows that are of no input, if they came from what this run was given."""
        inputs = zip(self._inputs, self._stamps, strict=True)
        tables = {stamp.table for (first, *_), stamp in inputs if first.is_table_row or first.group}
        listed = {(place, stamp.table) for stamp in self._stamps for place in stamp.places}
        places = {place for place, _ in listed}
        folders = {PurePath(os.path.abspath(source)) for source in sources}
        for attempt in attempts:
            stamp, path = attempt.stamp, text_in(attempt.first, "path")
            file = PurePath(os.path.abspath(path))
            if stamp.table in tables or any((p, stamp.table) in listed for p in stamp.places):
                self._remove(attempt.rows)
            elif places.isdisjoint(stamp.places) and not folders.isdisjoint([file, *file.parents]):
                now = self._stamper.stamp(Entry(path, os.path.join(os.getcwd(), path)))
                if set(now.places).isdisjoint(stamp.places):  # Its path began in another folder.
                    continue
                if "audio_seconds" not in attempt.first:
                    self._remove(attempt.rows)
                elif now.version == MISSING and not attempt.removed:
                    self._keep_unreadable(attempt, "it is missing or damaged")

    def _keep_unreadable(self, attempt: Attempt, cause: str) -> None:
        self._revision.keep(attempt, cause)
        self.unreadable_rows += len(attempt.rows)
        self._count(attempt.rows.values())

    def _remove(self, numbers: Iterable[int]) -> None:
        self._revision.remove(numbers)
        self._count({"status": REMOVED} for number in numbers if number in self._revision.rows)

    def _count(self, rows: Iterable[Row]) -> None:
        for row in rows:
            self.outcomes[row.get("status", ""), row.get("status_reason", "")] += 1

    def _read_rows(self) -> dict[int, Row]:
        """The filled cells that resuming needs. Raises OutputError unless this run may go on."""
        unneeded = {*columns.own_columns(self._options), OPTIONS, *STAMPS} - _FOR_RESUMING
        ours, options = self._constants["model_hash"], self._constants[OPTIONS]
        rows = {}
        for number, row in enumerate(self._stored_rows()):
            if not STAMP_TEXT.fullmatch(row[STAMP]):
                raise refusal(self._name, f"row {number + 1} was not written by femcore batch")
            if (theirs := str(row["model_hash"])) != ours:
                cause = f"it was written with another model ({theirs[:12]}, not {ours[:12]})"
                raise refusal(self._name, cause)
            if (theirs := row[OPTIONS] or "") != options:
                both = f"{theirs or 'none'}, not {options or 'none'}"
                raise refusal(self._name, f"it was written with other options ({both})")
            rows[number] = {STAMP: row[STAMP]} | {
                name: cell
                for name, cell in row.items()
                if name not in unneeded
                if cell not in ("", None)
            }
        return rows

    def _prepare_columns(self) -> None:
        """Adds the columns of this run and version, and drops what a kill left half written."""
        header = list(self._file.columns)
        at = header.index(OPTIONS) if header else 0
        header[at:at] = [name for name in self._types if name not in {*header, STAMP}]
        header += [] if STAMP in header else [STAMP]
        if header != self._file.columns or self._file.needs_rewrite:
            self._file.rewrite(header, self._stored_rows())

    def _stored_rows(self) -> Iterator[Row]:
        """A row of any version gets its stamp in this version's column."""
        for row in self._file.read():
            yield row | {STAMP: next(filter(None, map(row.get, STAMPS)), "")}
