"""Joins a library's listening test with its takes, and works out what the listeners heard."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from hashlib import sha256

from femcore._util.segment import Segment
from femcore.history import Library, Person, Take
from femcore.history.export import audio_name
from femcore.history.listening import CodedTake, Listener, ListeningTest, Side
from femcore.panel.answers import Answers, join_answers, read_responses
from femcore.panel.key import Stimulus, draw_codes
from femcore.panel.listeners import Heard
from femcore.panel.responses import Response
from femcore.progress.series import Series
from femcore.report.collect import Tested
from femcore.serve.comparisons import Comparison, find_sides
from femcore.serve.series import series_by_model, series_take
from femcore.tables.ratings.scale import Scale
from femcore.tables.reader import Upload

_JUDGED_ON_A_PART = (
    "Some of the test’s takes are no longer here, so a new listener who reversed the scale "
    "may go unnoticed."
)


def code_takes(takes: Sequence[Take]) -> tuple[list[CodedTake], str | None]:
    """Gives the takes codes and sides, and finds the client: the only person compared."""
    groups = _by_person_and_task(takes)
    sides: dict[str, Side] = {}
    for own in groups.values():
        sides |= find_sides(map(series_take, own))
    compared = {person for (person, _), own in groups.items() if len(own) > 1}
    coded = [
        CodedTake(code, take.id, sides.get(take.id), take.voice)
        for code, take in zip(draw_codes(len(takes)), takes, strict=True)
    ]
    return coded, compared.pop() if len(compared) == 1 else None


def coded_takes(library: Library, coded: Iterable[CodedTake]) -> dict[str, Take]:
    """Each take by its code, marked as the baseline if it counts as before in the test."""
    return {
        then.code: replace(take, baseline=then.side == "before")
        for then in coded
        for take in library.takes(id=then.take)
    }


def stimulus(code: str, take: Take) -> Stimulus:
    columns = {"date": f"{take.when:%Y-%m-%dT%H:%M:%S}", "task": take.task}
    columns["baseline"] = "yes" if take.baseline else ""
    segment = Segment(path=audio_name(take).replace("audio/", "takes/"), voice=take.voice)
    return Stimulus(segment, take.person, columns, code=code)


class OpenTest:
    """A listening test with the takes that the library still has."""

    def __init__(self, library: Library, test: ListeningTest) -> None:
        self._library, self.record = library, test
        self.takes = coded_takes(library, test.takes)
        self.is_whole = len(self.takes) == len(test.codes)
        self.listeners = [
            listener
            for listener in test.listeners
            if any(code in self.takes for code, _ in listener.ratings)
        ]

    @cached_property
    def answers(self) -> Answers | None:
        """Its responses are in the order of `listeners`."""
        stimuli = [stimulus(code, take) for code, take in self.takes.items()]
        responses = _responses(self.listeners, list(self.takes))
        doubts = {at: one.doubt for at, one in enumerate(self.listeners) if one.doubt}
        settled = None if self.is_whole else doubts
        return join_answers(stimuli, responses, [], settled) if responses else None

    @cached_property
    def heard(self) -> Heard | None:
        return Heard.of(self.answers.judgements, self.answers.doubts) if self.answers else None

    @cached_property
    def rated(self) -> dict[str, int]:
        """The place of each rated take among the answers, by its id."""
        rated = self.answers.takes if self.answers else []
        return {self.takes[take.code].id: place for place, take in enumerate(rated)}

    def comparison(self, series: Series) -> Comparison:
        sides = {coded.take: coded.side for coded in self.record.takes}
        held = (take for take in series.takes if take.id in sides)
        takes = [replace(take, rated=self.rated.get(take.id)) for take in held]
        return Comparison(takes, sides, self.heard)

    def comparisons(self, person: Person) -> list[Comparison]:
        """One for each task of which the test holds a take of the person."""
        library, model = self._library, self._library.models.of(person.id)
        tasks = (task for id, task in _by_person_and_task(self.takes.values()) if id == person.id)
        found = (series_by_model(library, person, library.takes(person, task)) for task in tasks)
        return [self.comparison(series[model.hash]) for series in found if model.hash in series]


def add_answers(
    library: Library, test: ListeningTest, file: Upload, scale: Scale | None
) -> list[str]:
    """Stores the file's answers, all or none, and gives the notices of reading it."""
    stimuli = [Stimulus(Segment(path=f"{code}.mp3"), code=code) for code in test.codes]
    responses = _responses(test.listeners, test.codes)
    notices = read_responses(stimuli, [file], responses, scale)
    known = [listener.id for listener in test.listeners]
    ids = known + [_listener_id(test, response) for response in responses[len(known) :]]
    listeners = [
        Listener(
            response.place or response.name,
            response.place,
            response.marks,
            {(test.codes[at], trial): rating for (at, trial), rating in response.ratings.items()},
            id,
        )
        for response, id in zip(responses, ids, strict=True)
    ]
    library.listening_tests.add_answers(test, listeners)
    if len(test.takes) < len(test.codes) and len(ids) > len(known):
        notices.append(_JUDGED_ON_A_PART)
    return notices


def add_ratings(
    library: Library, person_id: str, series: Series
) -> tuple[Heard | None, Tested | None]:
    """Marks the takes that the series' latest answered test rated, and gives that test's result."""
    tests = (OpenTest(library, record) for record in library.listening_tests.all(person_id))
    found = [(test, test.comparison(series)) for test in tests]
    # A test in which the person was only one of the other speakers comes last.
    for test, compared in sorted(found, key=lambda pair: not pair[1].session.baseline):
        if test.heard and compared.verdict:
            for take in series.takes:
                take.rated = test.rated.get(take.id)
            sides = filter(None, [compared.session.baseline, compared.session])
            same_takes = [side.rated for side in sides] == [end.rated for end in series.ends]
            said = filter(None, [compared.verdict, test.heard.caution, compared.label])
            return test.heard, Tested(" ".join(said), same_takes)
    return None, None


def _listener_id(test: ListeningTest, response: Response) -> str:
    """One file gives the same ids in two copies of a library, so merging them makes no doubles."""
    identity = response.name if response.marks is None else vars(response)
    return sha256(f"{test.id} {identity}".encode()).hexdigest()[:32]


def _responses(listeners: Iterable[Listener], codes: list[str]) -> list[Response]:
    places = {code: place for place, code in enumerate(codes)}
    return [
        Response(
            listener.name,
            {
                (places[code], trial): rating
                for (code, trial), rating in listener.ratings.items()
                if code in places
            },
            listener.place,
            listener.marks,
        )
        for listener in listeners
    ]


def _by_person_and_task(takes: Iterable[Take]) -> dict[tuple[str, str], list[Take]]:
    groups = defaultdict(list)
    for take in sorted(takes, key=lambda take: take.order):
        groups[take.person_id, take.task].append(take)
    return groups
