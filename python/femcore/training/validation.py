"""Leave-one-speaker-out cross-validation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from femcore.arrays import Doubles
from femcore.estimators.base import SCALE_END, STREAMS, Features, Method
from femcore.features import FrontEndKind
from femcore.svr import gram_matrix
from femcore.tables import Agreement, Ratings, TableSource
from femcore.training.regression import held_out_least_squares, held_out_svr
from femcore.training.study import Study
from femcore.training.takes import Progress, no_progress

PAPER_METHODS: tuple[Method, ...] = ("likelihood", "supervector")


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """Each take's prediction by a model that never saw its speaker, in the table's order."""

    method: Method
    features: Features
    paths: list[Path]
    speakers: list[str]
    ratings: Doubles
    predictions: Doubles

    @property
    def r(self) -> float:
        """Pearson's correlation with the mean ratings; 0 if the predictions do not vary."""
        if np.ptp(self.predictions) == 0:
            return 0.0
        return float(np.corrcoef(self.ratings, self.predictions)[0, 1])

    @property
    def mse(self) -> float:
        return float(np.mean((self.predictions - self.ratings) ** 2))


@dataclass(frozen=True)
class Evaluation:
    results: list[CrossValidation]
    listeners: Agreement

    def to_dict(self) -> dict[str, Any]:
        first = self.results[0]
        return {
            "results": [
                {"method": one.method, "features": one.features, "r": one.r, "mse": one.mse}
                for one in self.results
            ],
            "listeners": {
                "inter": self.listeners.inter,
                "intra": self.listeners.intra,
                "mse": self.listeners.mse,
            },
            "takes": len(first.paths),
            "speakers": len(set(first.speakers)),
        }


def cross_validate(
    ratings: TableSource | Ratings,
    *,
    background: TableSource | None = None,
    method: Method = "steady",
    features: Features = "both",
    front_end: FrontEndKind = "native",
    scale: tuple[float, float] | None = None,
    seed: int = 0,
    progress: Progress = no_progress,
) -> CrossValidation:
    """Predict every take with its speaker left out. The arguments are those of `train`."""
    study = Study.open(ratings, background, [method], features, front_end, scale, seed, progress)
    return next(_validate(study, [method], [features]))


def evaluate(
    ratings: TableSource | Ratings,
    *,
    background: TableSource | None = None,
    method: Method | None = None,
    front_end: FrontEndKind = "native",
    scale: tuple[float, float] | None = None,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Evaluation:
    """Cross-validate a method, or both of the paper's, on pitch, on spectrum and on both."""
    methods = PAPER_METHODS if method is None else (method,)
    study = Study.open(ratings, background, methods, "both", front_end, scale, seed, progress)
    rows = _validate(study, methods, list(STREAMS))
    results = list(progress(rows, len(methods) * len(STREAMS), "Cross-validating"))
    return Evaluation(results, study.ratings.listener_agreement())


def _validate(
    study: Study, methods: Sequence[Method], feature_sets: Sequence[Features]
) -> Iterator[CrossValidation]:
    """Reads the takes at once, and computes each row when it is asked for."""
    table = study.ratings
    if "steady" in methods:
        from femcore.training.steady.trainer import SteadyTrainer

        held_out = SteadyTrainer.prepare(study).held_out(feature_sets).items()
        return (
            CrossValidation("steady", features, table.paths, table.speakers, table.mean, scores)
            for features, scores in held_out
        )
    widest: Features = feature_sets[0] if len(feature_sets) == 1 else "both"
    mixtures = study.mixtures(methods, widest)
    analysers = [
        (mixtures.likelihoods if method == "likelihood" else mixtures.supervectors)(STREAMS[widest])
        for method in methods
    ]
    inputs = dict(zip(methods, study.inputs(mixtures, analysers), strict=True))
    # The Gram matrix of joined supervectors is the sum of their parts' matrices.
    grams = {stream: gram_matrix(rows) for stream, rows in inputs.get("supervector", {}).items()}

    def row(method: Method, features: Features) -> CrossValidation:
        if method == "likelihood":
            joined = np.hstack([inputs[method][stream] for stream in STREAMS[features]])
            predictions = held_out_least_squares(joined, table.mean, study.speakers)
        else:
            gram = np.sum([grams[stream] for stream in STREAMS[features]], axis=0)
            predictions = held_out_svr(gram, table.mean, study.speakers, study.seed)
        predictions = predictions.clip(-SCALE_END, SCALE_END)
        return CrossValidation(
            method, features, table.paths, table.speakers, table.mean, predictions
        )

    return (row(method, features) for method in methods for features in feature_sets)
