"""Trains a model."""

import numpy as np

from femcore.estimators.base import STREAMS, Estimator, Features, Method
from femcore.estimators.likelihood import LikelihoodEstimator
from femcore.estimators.supervector import SupervectorEstimator
from femcore.features import FrontEndKind
from femcore.model import Model
from femcore.tables import Ratings, TableSource
from femcore.training.regression import fit_least_squares, fit_svr
from femcore.training.study import Study
from femcore.training.takes import Progress, no_progress


def train(
    ratings: TableSource | Ratings,
    *,
    background: TableSource | None = None,
    method: Method = "steady",
    features: Features = "both",
    front_end: FrontEndKind = "native",
    scale: tuple[float, float] | None = None,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Model:
    """Fit a model to rated takes.

    Args:
        ratings: A table with `path`, `speaker` and `rating`, as a path or a data frame.
        background: A table of unrated recordings. By default the bundled mixtures are used.
        scale: The table's ratings for very masculine and very feminine, by default -3 and +3.
        seed: The same tables and seed give the same model.
    """
    study = Study.open(ratings, background, [method], features, front_end, scale, seed, progress)
    if method == "steady":
        from femcore.training.steady.trainer import SteadyTrainer

        trainer = SteadyTrainer.prepare(study)
        return Model.assemble(trainer.maker.front_end, trainer.fit(features))
    mixtures = study.mixtures([method], features)
    estimator: Estimator
    if method == "likelihood":
        likelihoods = mixtures.likelihoods(STREAMS[features])
        inputs = np.hstack([*study.inputs(mixtures, [likelihoods])[0].values()])
        fitted = fit_least_squares(inputs, study.ratings.mean)
        estimator = LikelihoodEstimator(features, likelihoods, *fitted)
    else:
        supervectors = mixtures.supervectors(STREAMS[features])
        inputs = np.hstack([*study.inputs(mixtures, [supervectors])[0].values()])
        fitted = fit_svr(inputs, study.ratings.mean, study.speakers, seed)
        estimator = SupervectorEstimator(features, supervectors, *fitted)
    return Model.assemble(mixtures.front_end, estimator)
