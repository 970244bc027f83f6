"""Checks a call's options and tables, and turns the rated takes into regression inputs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np

from femcore.arrays import Doubles, Integers
from femcore.errors import TableError
from femcore.estimators.base import STREAMS, Features, Method
from femcore.estimators.likelihood import Likelihoods
from femcore.estimators.supervector import Supervectors
from femcore.features import FrontEndKind
from femcore.features.cepstra import Stream
from femcore.tables import Background, Ratings, TableSource, read_background, read_ratings
from femcore.training.background import (
    BackgroundMixtures,
    Group,
    bundled_background,
    fit_background,
)
from femcore.training.takes import Progress, for_each_take, take_statistics

# Leaving one speaker out, and tuning without another, must leave something to fit.
_LEAST_SPEAKERS = 4


@dataclass(frozen=True, eq=False)
class Study:
    ratings: Ratings
    speakers: Integers
    """Each take's speaker, numbered from 0."""
    background: Background | None
    front_end_kind: FrontEndKind
    seed: int
    progress: Progress

    @classmethod
    def open(
        cls,
        ratings: TableSource | Ratings,
        background: TableSource | None,
        methods: Sequence[Method],
        features: Features,
        front_end: FrontEndKind,
        scale: tuple[float, float] | None,
        seed: int,
        progress: Progress,
    ) -> "Study":
        """Finds every fault that it can before the long work starts."""
        for method in methods:
            _check_choice("method", method, get_args(Method))
        _check_choice("features", features, get_args(Features))
        _check_choice("front_end", front_end, get_args(FrontEndKind))
        table = ratings if isinstance(ratings, Ratings) else read_ratings(ratings, scale=scale)
        names, speakers = np.unique(table.speakers, return_inverse=True)
        if len(names) < _LEAST_SPEAKERS:
            raise TableError(
                f"the ratings have {len(names)} speakers, and at least {_LEAST_SPEAKERS} are needed"
            )
        if np.ptp(table.mean) == 0:
            raise TableError("every take has the same mean rating, so there is nothing to learn")
        unrated = None
        if background is not None:
            unrated = read_background(background, need_sex="likelihood" in methods)
        return cls(table, speakers, unrated, front_end, seed, progress)

    def mixtures(self, methods: Sequence[Method], features: Features) -> BackgroundMixtures:
        bundled = bundled_background(self.front_end_kind)
        if self.background is None:
            return bundled
        groups: list[Group] = ["all"] if "supervector" in methods else []
        groups += ["F", "M"] if "likelihood" in methods else []
        fitted = fit_background(
            self.background,
            bundled.front_end,
            STREAMS[features],
            groups,
            seed=self.seed,
            progress=self.progress,
        )
        return replace(bundled, mixtures=fitted)

    def inputs(
        self, mixtures: BackgroundMixtures, analysers: Sequence[Likelihoods | Supervectors]
    ) -> list[dict[Stream, Doubles]]:
        """For each analyser and stream, a row per take. Every take is read once."""
        paths = self.ratings.paths

        def read(take: int) -> list[dict[Stream, Doubles]]:
            statistics = take_statistics(paths[take], mixtures.front_end, analysers)
            return [one.inputs(total) for one, total in zip(analysers, statistics, strict=True)]

        takes = for_each_take(read, len(paths), self.progress, "Reading the rated takes")
        return [
            {stream: np.array([take[i][stream] for take in takes]) for stream in analyser.mixtures}
            for i, analyser in enumerate(analysers)
        ]


def _check_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
