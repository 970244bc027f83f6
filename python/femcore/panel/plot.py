"""Listeners beside the model: each take's mean rating and interval, against its score."""

from collections import Counter

import numpy as np
from matplotlib.figure import Figure

from femcore._util.takes import Progress, no_progress
from femcore.errors import AudioError, FemcoreError, NoSpeechError
from femcore.models.model import ModelSource, load_model
from femcore.panel.answers import Answers
from femcore.panel.listeners import Heard
from femcore.scoring.scores import read_rated_take
from femcore.tables.ratings.agreement import correlation

_LIMITS = (-3.3, 3.3)
_MARKERS = "osD^v"
_COLOURS = ("#14646b", "#b0700a", "#6b4c9a", "#22282a", "#5b8a2e")
_OTHERS = "#8a9192"


def plot_answers(
    answers: Answers, model: ModelSource, progress: Progress = no_progress
) -> tuple[Figure, list[FemcoreError]]:
    """Return the figure, and the error of each take that has no score and so is not in it."""
    loaded = load_model(model)
    scores, errors = {}, list[FemcoreError]()
    for at, take in progress(enumerate(answers.takes), len(answers.takes), "Scoring"):
        try:
            scores[at] = read_rated_take(take.segment.path, take.segment, loaded).score.femininity
        except (AudioError, NoSpeechError) as error:
            errors.append(error)
    return _draw(answers, scores), errors


def _draw(answers: Answers, scores: dict[int, float]) -> Figure:
    """Speakers with several takes get a marker of their own."""
    heard = Heard.of(answers.judgements, answers.doubts)
    means = {take: mean for take in scores if (mean := heard.mean([take]))}
    speakers = Counter(answers.takes[take].speaker for take in means)
    named = [name for name, count in speakers.most_common(len(_MARKERS)) if count > 1]

    figure = Figure(figsize=(6, 6), layout="constrained")
    axes = figure.add_subplot()
    axes.plot(_LIMITS, _LIMITS, color="0.8", linewidth=1)
    legend = {}
    for take, mean in means.items():
        name = answers.takes[take].speaker
        at = named.index(name) if name in named else None
        marker, colour = ("o", _OTHERS) if at is None else (_MARKERS[at], _COLOURS[at])
        legend["others" if at is None else name] = axes.errorbar(
            scores[take], mean.value, mean.margin, fmt=marker, color=colour, elinewidth=1, ms=5
        )
    if named:
        for text in axes.legend(legend.values(), legend, loc="upper left").get_texts():
            text.set_parse_math(False)
    r = correlation(*np.reshape([(scores[at], m.value) for at, m in means.items()], (-1, 2)).T)
    axes.set(
        xlim=_LIMITS,
        ylim=_LIMITS,
        xlabel="score (−3 very masculine, +3 very feminine)",
        ylabel="listeners' mean rating, with its 90% interval",
        title=f"{len(means)} takes, {len(answers.listeners)} listeners"
        + ("" if r is None else f": r = {r:.2f}"),
    )
    return figure
