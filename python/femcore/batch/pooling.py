"""Adds up the evidence of a table's segments into one score per group."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import Any
from unicodedata import normalize

from femcore.audio import SAMPLE_RATE
from femcore.batch.inputs.entries import GROUP_SEPARATOR, Entry, Held
from femcore.batch.options import Options
from femcore.batch.workers.scoring import scored_part
from femcore.batch.workers.tasks import Part
from femcore.errors import NoSpeechError, one_line
from femcore.models.model import Model
from femcore.scoring.evidence import Evidence
from femcore.scoring.figures import CLEARLY, Figures, differ, figures_of
from femcore.scoring.pooling import Pools
from femcore.scoring.scores import conclude
from femcore.tables.values import BLANK, ValueCell

_Result = tuple[int, Entry, list[Part]]

_DIARISERS_LABEL = re.compile(r"(?i)(?:speaker|spkr?|voice|s)[ _-]?\d{1,3}|speaker[ _-][a-z]")


class Pooling:
    def __init__(self, model: Model, options: Options) -> None:
        self._model, self._options = model, options
        self._real_path = cache(_real_path)
        self._groups: defaultdict[int, list[Entry]] = defaultdict(list)
        self._awaited: Counter[int] = Counter()
        """How many answers each group lacks from its files, which are read last."""
        self._pools: Pools[int] = Pools()
        self._failures: defaultdict[int, list[Part]] = defaultdict(list)
        self._voices: defaultdict[int, list[Figures]] = defaultdict(list)

    def members(self, entries: Iterable[Entry]) -> Iterator[list[tuple[int, Entry]]]:
        """What is to be read, each with the number of its group.

        A recording in memory goes at once, so that a data set need not fit there. Files wait until
        all are listed, since their segments may overlap.
        """
        numbers: dict[object, int] = {}
        files: defaultdict[int, list[Entry]] = defaultdict(list)
        for entry in entries:
            number = numbers.setdefault(entry.group or object(), len(numbers))
            if isinstance(entry.inside, Held):
                yield [(number, entry)]
                entry = entry._replace(inside=Held(None, 0))
            else:
                files[number].append(entry)
            self._groups[number].append(entry)
        stored = [(number, one) for number, group in files.items() for one in self._merged(group)]
        self._awaited.update(number for number, _ in stored)
        yield stored

    def results(self, answers: Iterable[_Result]) -> Iterator[_Result]:
        """Each group's result, once its last member has its answer. The answers come in order."""
        for number, entry, (part,) in answers:
            if part.status != "ok":
                self._failures[number] += [part] * entry.rows
            elif part.evidence is not None:
                self._pools.add(number, part.evidence)
                values = entry.group.split(GROUP_SEPARATOR)
                if part.evidence.sums.suffices and any(map(_DIARISERS_LABEL.fullmatch, values)):
                    self._voices[number].append(figures_of(part.evidence, self._model, Figures))
            if not isinstance(entry.inside, Held):
                self._awaited[number] -= 1
                if not self._awaited[number]:
                    yield self._result(number)
        yield from map(self._result, list(self._groups))

    def _result(self, number: int) -> _Result:
        group, failed = self._groups.pop(number), self._failures.pop(number, [])
        part = self._conclude(group, self._pools.pop(number, None), failed)
        if part.score and (cause := _mixed_voices(self._voices.pop(number, []))):
            part = Part("no_speech", f"{_name(group)}: {cause}", "different_voices", part.seconds)
        counts = {"segments": len(group), "segments_left_out": len(failed)}
        part = part._replace(figures=counts, accident=any(one.accident for one in failed))
        unopened = tuple(file for one in failed for file in one.unopened)
        return number, _common(group), [part._replace(unopened=unopened)]

    def _merged(self, group: list[Entry]) -> list[Entry]:
        """Segments that overlap become one, so that no second is heard twice."""
        sounds: dict[object, list[Entry]] = {}
        for entry in group:
            whole = replace(entry.segment, path="", start=None, end=None)
            key = self._real_path(entry.file), entry.inside, whole, entry.problem
            sounds.setdefault(key, []).append(entry)
        merged: list[Entry] = []
        for entries in sounds.values():
            reach = -1.0
            for entry in sorted(entries, key=lambda entry: entry.segment.span):
                start, end = entry.segment.span
                if start < reach:
                    last = merged.pop()
                    longer = replace(last.segment, end=entry.segment.end)
                    segment = longer if end > reach else last.segment
                    entry = last._replace(segment=segment, rows=last.rows + 1)
                merged.append(entry)
                reach = max(reach, end)
        return merged

    def _conclude(self, group: list[Entry], evidence: Evidence | None, failed: list[Part]) -> Part:
        if evidence is None:
            return failed[0]
        left_out = [
            f"{len(failed)} of {len(group)} segments were left out, such as {first.cause}"
            for first in failed[:1]
        ]
        evidence = replace(evidence, audio_warnings=(*left_out, *evidence.audio_warnings))
        seconds = evidence.sums.samples / SAMPLE_RATE
        try:
            score = conclude(evidence, self._model, _name(group))
        except NoSpeechError as error:
            return Part("no_speech", "; ".join([str(error), *left_out]), error.reason, seconds)
        return scored_part(score, evidence, seconds, self._options)


def _name(group: list[Entry]) -> str:
    return one_line(group[0].group.replace(GROUP_SEPARATOR, ", "))


def _mixed_voices(recordings: list[Figures]) -> str:
    """Why a diariser's label cannot be one person, if so. One odd recording in ten is allowed."""
    ranked, odd = sorted(recordings, key=lambda voice: voice.femininity), len(recordings) // 10
    if not ranked or not differ(low := ranked[odd], high := ranked[-1 - odd], CLEARLY):
        return ""
    return (
        f"its recordings hold clearly different voices ({low.femininity:+.1f} at "
        f"{low.f0_median_hz:.0f} Hz, and {high.femininity:+.1f} at {high.f0_median_hz:.0f} Hz), as "
        "a diariser numbers each recording anew; pool by path too, or name each person"
    )


def _real_path(file: str) -> str:
    return os.path.realpath(file) if os.path.exists(file) else file


def _common(group: list[Entry]) -> Entry:
    """An entry with the cells on which a whole group agrees."""
    first = group[0]
    differing: dict[str, Any] = {
        name: None
        for name in ("start", "end", "channel", "audio_track", "voice")
        if len({getattr(entry.segment, name) for entry in group}) > 1
    }
    cells: dict[str, list[str]] = {}
    for entry in group:
        for name, cell in entry.columns:
            cells.setdefault(name, []).append(cell)
    columns = tuple((name, _agreed(group, column)) for name, column in cells.items())
    path = first.path if len({(entry.file, entry.inside) for entry in group}) == 1 else ""
    return Entry(path, "", replace(first.segment, **differing), columns, group=first.group)


def _agreed(group: list[Entry], cells: list[str]) -> str:
    # The group's own name may be spelled with other spaces or accents from row to row.
    names = {normalize("NFC", cell.strip()) for cell in cells}
    if len(names) == 1 and len(cells) == len(group):
        return cells[0]
    return BLANK if isinstance(cells[0], ValueCell) else ""
