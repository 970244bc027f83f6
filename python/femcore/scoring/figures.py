"""The figures of a score, as plain values. A batch writes them without making a `Score`."""

from typing import Any

from femcore.features import FRAME_RATE
from femcore.models.model import Model
from femcore.scoring.choice import ALL_VOICES, pick
from femcore.scoring.cues import cue_fields
from femcore.scoring.evidence import Evidence
from femcore.scoring.voices import VoiceEvidence

Figures = dict[str, Any]
"""The fields of a `Score`, by name."""

_PERSONAL = "this model was calibrated for one client, so its scores hold for that voice alone"


def figure(evidence: Evidence, model: Model, name: str) -> Figures:
    """Of a take, or of several pooled. `name` starts the message of a refusal."""
    voiced_frames = evidence.pitch.frames
    clipped_fraction = evidence.clipped_samples / max(evidence.samples, 1)
    if refusal := evidence.screening.refusal(voiced_frames, name, clipped_fraction):
        raise refusal
    return {
        **vars(model.estimator.estimate(evidence)),
        **cue_fields(evidence.pitch, evidence.resonance),
        "speech_seconds": evidence.speech_frames / FRAME_RATE,
        "warnings": [
            *evidence.audio_warnings,
            *evidence.screening.warnings(voiced_frames, clipped_fraction),
            *[_PERSONAL] * model.personal,
        ],
        "model_hash": model.hash,
    }


def figure_voices(
    found: list[VoiceEvidence], model: Model, name: str, voice: str | None = None
) -> tuple[Figures, Evidence, list[tuple[VoiceEvidence, Figures]]]:
    """The take's figures, their evidence, and each voice that says enough with its own."""
    picked = pick(found, voice, name)
    own = figure(picked.evidence, model, name)
    each = [
        (one, own if one is picked else figure(one.evidence, model, name))
        for one in found
        if one is picked or one.scorable
    ]
    whole: Figures = own | {"voice_count": len(each)}
    if voice is not None:
        whole["chosen_voice"] = voice if voice == ALL_VOICES else picked.name
    elif len(each) > 1:
        whole["warnings"] = [
            *whole["warnings"],
            f"there are {len(each)} voices, and the score is of {picked.name}, who speaks most; "
            "choose another with --voice, or take them as one person with --voices 1",
        ]
    return whole, picked.evidence, each
