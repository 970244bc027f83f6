"""The figures of a score, as plain values. A batch writes them without making a `Score`."""

from typing import Any

from femcore.models.model import Model
from femcore.scoring.choice import differ, is_open, open_choice, pick, summaries
from femcore.scoring.evidence import Evidence
from femcore.scoring.voices import VoiceEvidence
from femcore.screening.wording import WARNINGS, refusal
from femcore.speakers.names import ALL_VOICES

Figures = dict[str, Any]
"""The fields of a `Score`, by name."""

_PERSONAL = "this model was calibrated for one client, so its scores hold for that voice alone"


def numbers(evidence: Evidence, model: Model) -> Figures:
    """The score and its cues, whatever screening says. There must be a voiced frame."""
    found = model.core.figures(evidence.sums)
    return found | vars(model.python_method.estimate(evidence)) if model.python_method else found


def figure(evidence: Evidence, model: Model, name: str) -> Figures:
    """Of a take, or of several pooled. `name` starts the message of a refusal."""
    if error := refusal(evidence.sums, name):
        raise error
    found = numbers(evidence, model)
    found["warnings"] = [
        *evidence.audio_warnings,
        *map(WARNINGS.__getitem__, evidence.sums.warnings),
        *[_PERSONAL] * model.personal,
    ]
    found["model_hash"] = model.hash
    return found


def figure_voices(
    found: list[VoiceEvidence], model: Model, name: str, voice: str | None = None
) -> tuple[Figures, Evidence, list[tuple[VoiceEvidence, Figures]]]:
    """The take's figures, their evidence, and each voice that says enough with its own."""
    picked = pick(found, voice, name)
    own = figure(picked.evidence, model, name)
    each = [
        (one, own if one is picked else figure(one.evidence, model, name))
        for one in found
        if one is picked or (one.scorable and not one.evidence.sums.refusal)
    ]
    whole: Figures = own | {"voice_count": len(each)}
    if voice is not None:
        whole["chosen_voice"] = voice if voice == ALL_VOICES else picked.name
    elif len(each) > 1:
        advice = "choose another with --voice, or take them together with --voices 1"
        distinct = any(differ(own, other) for _, other in each)
        whole["warnings"] = [
            *whole["warnings"],
            f"there are {len(each)} voices, and the score is of {picked.name}, which speaks most; "
            + (advice if distinct else "they differ no more than takes of one voice do"),
        ]
    return whole, picked.evidence, each


def choose_evidence(found: list[VoiceEvidence], model: Model, name: str | None) -> Evidence:
    """For pooling, where a voice that is too short to score still counts."""
    voices = [voice for voice in found if voice.scorable]
    if name is None and len(voices) > 1 and is_open([numbers(v.evidence, model) for v in voices]):
        raise open_choice(summaries(voices), "")
    return pick(found, name, "").evidence
