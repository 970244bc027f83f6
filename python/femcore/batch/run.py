"""One run of `femcore batch`: from the inputs to the rows of the output."""

import os
import sys
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress

from femcore.batch.columns import REMOVED
from femcore.batch.conductor import conduct
from femcore.batch.inputs.entries import Entry
from femcore.batch.inputs.sources import Lister
from femcore.batch.options import Options
from femcore.batch.output.formats import choose_format
from femcore.batch.output.stamps import Stamp, Stamper
from femcore.batch.output.store import Output
from femcore.batch.workers.cluster import Cluster
from femcore.batch.workers.executors import Executors
from femcore.errors import FemcoreError, one_line
from femcore.models.model import BUNDLED_MODELS, load_model

# When the time left is estimated, opening a recording costs as much as this many bytes of sound.
_OPENING_BYTES = 20_000
_REASONS_NAMED = 5


class Run:
    """Creating a run finds its inputs and prepares its output.

    Without a model's name, it uses the default, or the earlier default that began the output.
    """

    def __init__(
        self,
        sources: Sequence[str],
        output: str,
        options: Options,
        tell: Callable[[str], None],
        *,
        model: str | None = None,
        scheduler: str | None = None,
    ) -> None:
        self._options, self._tell = options, tell
        self._stamper = Stamper(os.path.dirname(os.path.realpath(output)))
        self._seconds = 0.0
        self._executors = Executors(load_model(model or "default"), options, tell)
        with ExitStack() as stack:
            stack.callback(self._executors.close, kill=True)
            if scheduler is not None:
                cluster = stack.enter_context(closing(Cluster(scheduler, tell)))
                self._executors.use(cluster.executor, cluster.count_threads)
            elif sys.platform == "linux" and threading.active_count() == 1:
                # New interpreters would add a quarter of a second, which is a tenth of the time
                # for ten hours of WAV files. Copies are safe while the command has no threads.
                self._executors.pool.start("fork")
            choose_format(output, vectors=options.embed is not None)  # Listing may take long.
            lister = Lister(options, tell)
            self.closed_folders = lister.closed_folders
            entries = lister.with_turns(self._find_entries(lister, sources, output))
            self._inputs, stamps = self._stamp(entries)
            self._output = Output(output, self._inputs, stamps, options)
            stack.callback(self._output.close)
            if model is None and (name := self._earlier_default()):
                tell(one_line(f"{output}: continuing with the model {name}, which began it"))
                self._executors.model = load_model(name)
            self._pending = self._output.resume(self._executors.model.hash, sources, self._stamper)
            self._rows_kept = sum(n for (s, _), n in self._output.outcomes.items() if s != REMOVED)
            self._list_missing(entries)
            self._saved_turns = None
            if options.save_turns:
                from femcore.batch.output.saved_turns import SavedTurns

                self._saved_turns = SavedTurns(options.save_turns, entries)
            self.close = stack.pop_all().close

    def score(self, show: Callable[[float, float], None] | None = None) -> None:
        """`show` is told the share of the work that is done, and the seconds of audio read."""
        pending = [self._inputs[position] for position in self._pending]
        if saved := self._saved_turns:  # These have their rows, and are read only for their turns.
            scored = (self._inputs[position] for position in self._output.scored)
            pending += [entries for entries in scored if saved.lacks(entries[0])]
        entries = [entry for group in pending for entry in group]
        shares, done = self._shares(pending) if show else [], 0.0
        try:
            with closing(conduct([entries], self._executors, ordered=False)) as results:
                for number, entry, parts in results:
                    if saved and (warning := saved.save(entry, parts)):
                        self._tell(entry.message(warning))
                    if number < len(self._pending):
                        self._output.append(self._pending[number], entry, parts)
                    # The voices of a window share its audio.
                    self._seconds += sum({p.window: p.seconds or 0 for p in parts}.values())
                    if show:
                        done += shares[number]
                        show(done, self._seconds)
        except BaseException:
            with suppress(OSError, FemcoreError):
                self._output.finish()
            raise
        self._output.finish()
        if kept := self._output.unreadable_rows:
            rows = "1 row is" if kept == 1 else f"{kept:,} rows are"
            self._tell(f"{rows} kept from an earlier run, because recordings cannot be read now")

    def summary(self) -> str:
        statuses, reasons = Counter[str](), Counter[str]()
        for (status, reason), count in self._output.outcomes.items():
            statuses[status] += count
            if reason:
                reasons[reason.replace("_", " ")] += count
        counts = ", ".join(f"{count:,} {status}" for status, count in sorted(statuses.items()))
        kept = f"{self._rows_kept:,} already there; " if self._rows_kept else ""
        seconds = self._seconds
        audio = f"{seconds / 3600:,.2f} h" if seconds >= 360 else f"{seconds:.0f} s"
        named = ", ".join(f"{name} ({n:,})" for name, n in reasons.most_common(_REASONS_NAMED))
        why = named and f"; commonest reasons for no score: {named}"
        return one_line(f"{counts} ({kept}{audio} of audio read){why}")

    def _earlier_default(self) -> str | None:
        """The name of the model that began the output, if that was once the default."""
        if (begun := self._output.model_hash()) in (None, self._executors.model.hash):
            return None
        earlier = (name for name in BUNDLED_MODELS if name.startswith("default-"))
        return next((name for name in earlier if load_model(name).hash == begun), None)

    def _find_entries(self, lister: Lister, sources: Sequence[str], output: str) -> list[Entry]:
        entries = []
        name, real = os.path.basename(output), os.path.realpath(output)
        distinct: dict[str, str] = {}
        for source in sources:
            distinct.setdefault(os.path.abspath(source), source)
        for source in distinct.values():
            # A shell's `*` names the output when the command is run a second time.
            if name in source and os.path.realpath(source).removesuffix(".journal") == real:
                self._tell(one_line(f"{source}: skipped, since it is the output"))
            else:
                entries += lister.entries(source)
        if not entries:
            raise FemcoreError("no recordings were found")
        return entries

    def _stamp(self, entries: list[Entry]) -> tuple[list[list[Entry]], list[Stamp]]:
        """Each input's entries, and its stamp."""
        if self._options.by:
            pools: dict[int | str, list[Entry]] = {}
            for position, entry in enumerate(entries):
                pools.setdefault(entry.group or position, []).append(entry)
            return list(pools.values()), list(map(self._stamper.stamp_group, pools.values()))
        # Each row of a table counts, but a recording that two arguments reach is one input.
        stamped: dict[int | str, tuple[Entry, Stamp]] = {}
        for position, entry in enumerate(entries):
            stamp = self._stamper.stamp(entry)
            stamped.setdefault(position if entry.is_table_row else stamp.place, (entry, stamp))
        return [[entry] for entry, _ in stamped.values()], [s for _, s in stamped.values()]

    def _list_missing(self, entries: list[Entry]) -> None:
        size = self._stamper.size
        missing = {e.file: e.path for e in entries if not e.problem and size(e.file) is None}
        if missing:
            count = "1 recording is" if len(missing) == 1 else f"{len(missing):,} recordings are"
            self._tell("\n  ".join([f"{count} missing:", *map(one_line, missing.values())]))

    def _shares(self, inputs: list[list[Entry]]) -> list[float]:
        """Guesses each input's share of the work from the bytes of its recordings."""
        readers = Counter((entry.file, entry.inside) for group in inputs for entry in group)
        each = {}
        for (file, inside), count in readers.items():
            size = inside.size if inside else self._stamper.size(file) or 0
            each[file, inside] = (size + _OPENING_BYTES) / count
        costs = [sum(each[entry.file, entry.inside] for entry in group) for group in inputs]
        total = sum(costs)
        return [cost / total for cost in costs]
