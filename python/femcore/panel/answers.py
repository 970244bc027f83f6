"""Joins listeners' answers with the key."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

import numpy as np

from femcore._util.atomic import write_atomically
from femcore._util.csv_file import to_csv
from femcore.errors import TableError
from femcore.estimators.base import SCALE_END
from femcore.panel.key import Stimulus
from femcore.panel.listeners import PAPER_INTER, PAPER_INTRA
from femcore.panel.questions import OTHER_TEST, TakeNames
from femcore.panel.responses import Response, add_responses
from femcore.panel.surveys import Survey
from femcore.tables import Agreement, Judgements, Table, from_text_cell, read_table
from femcore.tables.header import Cells, column_key, quoted
from femcore.tables.ratings.agreement import listener_agreement
from femcore.tables.ratings.doubts import Doubt, counted_judgements, find_doubts
from femcore.tables.ratings.moving import portable_path
from femcore.tables.ratings.scale import Scale
from femcore.tables.reader import Upload

# listen.html saves these columns. Files that listeners saved must open in every later release.
_PAGE_COLUMNS = ("listener", "code", "trial", "rating")
# Fewer ratings than these can easily be alike by chance.
_FEWEST_COPIED = 5


@dataclass(frozen=True, eq=False)
class Answers:
    takes: list[Stimulus]
    """The takes that have a rating."""
    responses: list[Response]
    judgements: Judgements
    doubts: dict[int, Doubt]
    notices: list[str]

    @property
    def listeners(self) -> list[str]:
        return [response.name for response in self.responses]

    @property
    def agreement(self) -> Agreement:
        return listener_agreement(counted_judgements(self.judgements, self.doubts))

    def rows(self, folder: Path | None = None) -> list[dict[str, object]]:
        """A row for each judgement, with paths that suit a table in `folder`."""
        takes = [
            take.to_row() | (portable_path(take.segment.path, folder) if folder else {})
            for take in self.takes
        ]
        return [
            takes[take] | {"listener": response.name, "trial": trial + 1, "rating": rating}
            for take, response, trial, rating in self._each_judgement()
        ]

    def save(self, path: Path) -> None:
        """Write a ratings table, unless that would lose anything."""
        rows = self.rows(path.parent)
        if path.is_file() and path.stat().st_size:
            self._check_nothing_is_lost(path, {name for row in rows for name in row})
        write_atomically(path, to_csv(rows))

    def to_text(self) -> str:
        """Say what was read, how well the listeners agree, and what calls for a look."""
        agreement = self.agreement
        lines = [
            f"{len(self.judgements.rating)} ratings of {len(self.takes)} takes "
            f"by {len(self.responses)} listeners",
            f"{'agreement (r)':<20}{'here':>6}{'the paper':>11}",
        ]
        for name, r, paper in [
            ("between listeners", agreement.inter, PAPER_INTER),
            ("within a listener", agreement.intra, PAPER_INTRA),
        ]:
            lines.append(f"{name:<20}{'-' if r is None else f'{r:.2f}':>6}{paper:>11}")
        return "\n".join(lines + self.notices)

    def _each_judgement(self) -> Iterator[tuple[int, Response, int, float]]:
        given = self.judgements
        responses = (self.responses[listener] for listener in given.listener)
        return zip(given.take, responses, given.trial, given.rating.round(4), strict=True)

    def _check_nothing_is_lost(self, path: Path, columns: set[str]) -> None:
        table = read_table(path, required=["path", *_PAGE_COLUMNS])
        if added := [name for name in table.headers if from_text_cell(name.strip()) not in columns]:
            raise table.error(f"its column {quoted(added[0])} would be lost; name a new file")
        takes = [take.code or Path(take.segment.path).name for take in self.takes]
        # Tables of version 1 call a listener who gave no name by their file and row.
        kept = Counter(
            (name, takes[take], rating)
            for take, response, _, rating in self._each_judgement()
            for name in {response.name, response.place}
        )
        earlier = Counter(
            (from_text_cell(row.text("listener")), row.text("code") or row.path().name, rating)
            for row in table
            if (rating := row.optional_number("rating")) is not None
        )
        if lost := earlier - kept:
            raise table.error(
                f"{lost.total()} of its ratings, such as those of {quoted(next(iter(lost))[0])}, "
                "would be lost; give the earlier answers too, or name a new file"
            )


def collect_answers(
    stimuli: Sequence[Stimulus],
    files: Iterable[str | os.PathLike[str]],
    *,
    scale: Scale | None = None,
) -> Answers:
    """Read files that the page saved, and survey exports, whose scale is `scale`."""
    responses: list[Response] = []
    notices = read_responses(stimuli, list(map(Path, files)), responses, scale)
    return join_answers(stimuli, responses, notices)


def read_responses(
    stimuli: Sequence[Stimulus],
    files: Sequence[Path | Upload],
    responses: list[Response],
    scale: Scale | None,
) -> list[str]:
    """Add the files' responses to `responses`, and return what the reader should be told."""
    names, namesakes = TakeNames(stimuli), Counter(file.name for file in set(files))
    notices, read = [], 0
    for file in files:
        table, label = _read(file, names), str(file) if namesakes[file.name] > 1 else file.name
        if _is_page(table.headers):
            found = _page_responses(file, stimuli)
        else:
            found, of_survey = Survey(table, names, label).read(scale)
            notices += of_survey
        read += len(found)
        if repeated := add_responses(responses, found):
            notices.append(f"{label}: {repeated} answers were already read, and count once.")
    if not read:
        raise TableError("the files hold no answers")
    return notices


def _read(file: Path | Upload, names: TakeNames) -> Table:
    def names_takes(cells: Cells) -> bool:
        return _is_page(cells) or bool(names.find(cells))

    try:
        table = read_table(file, required=[], header=names_takes)
    except TableError as error:
        if error.reason != "no_header":
            raise
        cause = "no header names one of the takes: are these answers from another test?"
        raise TableError(cause, source=error.source, reason=OTHER_TEST) from None
    # More headers may stand above that row. A title has fewer cells, or does not fit the table.
    with suppress(TableError):
        whole = read_table(
            file, required=[], header=lambda row: sum(map(bool, row)) > 2 or names_takes(row)
        )
        if whole.delimiter == table.delimiter and not _is_page(table.headers):
            return whole
    return table


def _is_page(cells: Cells) -> bool:
    return set(_PAGE_COLUMNS) <= set(map(column_key, cells))


def _page_responses(file: Path | Upload, stimuli: Sequence[Stimulus]) -> list[Response]:
    takes = {stimulus.code.upper(): take for take, stimulus in enumerate(stimuli) if stimulus.code}
    found: dict[str, Response] = {}
    for row in read_table(file, required=_PAGE_COLUMNS):
        take = takes.get(row.name("code").upper())
        if take is None:
            error = row.error("code", "is not in the key: these answers are from another test")
            raise TableError(error.cause, source=error.source, reason=OTHER_TEST)
        name, rating = from_text_cell(row.name("listener")), row.number("rating")
        if abs(rating) > SCALE_END:
            raise row.error("rating", "is outside the scale -3 to +3")
        ratings = found.setdefault(name, Response(name, {})).ratings
        if ratings.setdefault((take, row.number("trial") - 1), rating) != rating:
            raise row.error("rating", f"contradicts another answer of {name} on this trial")
    return list(found.values())


def join_answers(
    stimuli: Sequence[Stimulus],
    responses: list[Response],
    notices: list[str],
    settled: dict[int, Doubt] | None = None,
) -> Answers:
    """Where the takes are only a part of their test, `settled` has the doubts of the whole."""
    taken: set[str] = set()
    found, trials = [], Counter[tuple[int, int]]()
    for listener, response in enumerate(responses):
        numbered = (f"{response.name} ({number})" for number in count(2))
        response.name = next(name for name in chain([response.name], numbered) if name not in taken)
        taken.add(response.name)
        for (take, _), rating in sorted(response.ratings.items(), key=lambda item: item[0][1]):
            found.append((take, listener, trials[listener, take], rating))
            trials[listener, take] += 1
    take_of, listener_of, trial_of, ratings = map(np.array, zip(*found, strict=True))
    rated, take_of = np.unique(take_of, return_inverse=True)
    judgements = Judgements(take_of, listener_of, trial_of, ratings)
    doubts = find_doubts(judgements) if settled is None else settled
    notices += _doubts(responses, doubts, len(rated) * max(trials.values()), whole=settled is None)
    if unrated := [take.segment.path for at, take in enumerate(stimuli) if at not in rated]:
        notices.append(f"Nobody rated these takes, so they are left out: {', '.join(unrated)}")
    return Answers([stimuli[at] for at in rated], responses, judgements, doubts, notices)


def _doubts(
    responses: list[Response], doubts: dict[int, Doubt], asked: int, *, whole: bool
) -> Iterator[str]:
    """Listeners who agree on only a part of a test need not have copied."""
    first_to_give: dict[object, Response] = {}
    for listener, response in enumerate(responses):
        ratings = response.ratings
        if len(ratings) < asked:
            yield f"{response} gave {len(ratings)} of {asked} ratings."
        first = first_to_give.setdefault(frozenset(ratings.items()), response)
        if doubt := doubts.get(listener):
            outcome = "are kept, but count in no result" if doubt.left_out else "count"
            yield f"{response} {doubt.cause}. Their ratings {outcome}."
        elif (
            whole
            and first is not response
            and (len(ratings) >= _FEWEST_COPIED or first.is_marked_as(response))
        ):
            yield f"{response} gave exactly the answers of {first}. Both are kept."
