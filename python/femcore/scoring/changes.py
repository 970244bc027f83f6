"""The result of a comparison."""

from dataclasses import asdict, dataclass
from typing import Any

from femcore.scoring.scales import INTONATION, PITCH, RESONANCE, SCORE, WEIGHT, Scale, listed


@dataclass(frozen=True, kw_only=True)
class CueChange:
    """One cue's change, as after minus before. That of pitch is in semitones."""

    amount: float
    variation: float | None
    """How large a change chance can explain. An unchanged voice exceeds it one time in ten."""
    exceeds_variation: bool | None
    """It is None where there is no verdict."""
    before: float
    """The earlier `f0_median_hz`, `resonance_percent`, `weight_db` or `intonation_semitones`."""
    after: float
    """The same figure for the takes after."""
    movement: str
    """The change in words, such as "Pitch rose 2.0 semitones", with which a verdict begins."""
    summary: str
    """The verdict, as a sentence."""
    matched_percent: float | None
    """A steadier estimate of a change of resonance, from matching the takes with each other."""

    @property
    def matching(self) -> str:
        """What matching found, if the verdict rests on it.

        It is shown in place of `variation`, which then depends on the words of these very takes.
        """
        if self.matched_percent is None:
            return ""
        found = f"gives {RESONANCE.text(self.matched_percent)}"
        outcome = "confirms the change" if self.exceeds_variation else "leaves a change unconfirmed"
        return f"matching the takes depends less on the words: it {found}, and {outcome}"


@dataclass(frozen=True, kw_only=True)
class Example:
    """Where a vowel can be heard: in which of its side's takes, from 0, and at which seconds."""

    take: int
    start: float
    end: float


@dataclass(frozen=True, kw_only=True)
class SoundChange:
    """One vowel's change of resonance, pooled over the takes of each side."""

    label: str
    """The vowel in ARPAbet."""
    name: str
    """It names the vowel by a word, such as "ee, as in see"."""
    percent: float
    """By how much the resonances rose, as a percentage of their frequencies before."""
    interval_low: float
    interval_high: float
    """The intervals of all vowels hold together about nine times in ten."""
    moved: bool
    """Whether the interval excludes zero."""
    examples_before: list[Example]
    examples_after: list[Example]
    """The clearest come first."""

    def to_text(self) -> str:
        interval = f"{self.interval_low:+.1f}% to {self.interval_high:+.1f}%"
        return f"{self.name:<18}{self.percent:+5.1f}%, within {interval}{': moved' * self.moved}"


@dataclass(frozen=True, kw_only=True)
class Change:
    """What changed from the takes before to the takes after. An unknown field is None."""

    pitch: CueChange
    resonance: CueChange | None
    weight: CueChange | None
    """It has a verdict only if the takes seem to come from the same equipment."""
    intonation: CueChange | None
    """This, `resonance` and `weight` are None if one side holds only imported scores."""
    before: float
    """The score of the takes before."""
    after: float
    """The score of the takes after."""
    femininity: float
    variation: float | None
    """Nine in ten such comparisons of an unchanged voice differ in score by less than this."""
    exceeds_variation: bool | None
    pitch_score: float | None
    timbre_score: float | None
    f0_semitones: float
    """The same as `pitch.amount`."""
    equipment: list[str] | None
    """The signs of different equipment, if any. None if a take was given as a `Score`."""
    warnings: list[str]
    """The takes' own warnings, each preceded by "before:" or "after:"."""
    sounds: list[SoundChange] | None = None
    """The vowels that both sides hold often enough. None unless every take is a recording."""

    @property
    def summary(self) -> str:
        """The verdicts in a few plain sentences. The cues that changed come first."""
        cues = {scale: cue for scale, cue in self.by_scale.items() if isinstance(cue, CueChange)}
        sentences: list[str] = []
        for cue in cues.values():
            if cue.exceeds_variation:  # Only the first says what it is measured against.
                sentences += [f"{cue.movement}." if sentences else cue.summary]
        if steady := [scale.name for scale, cue in cues.items() if cue.exceeds_variation is False]:
            sentences += [f"{listed(steady).capitalize()} changed too little to tell."]
        sentences += [cue.summary for cue in cues.values() if cue.exceeds_variation is None]
        return " ".join(sentences)

    @property
    def sounds_summary(self) -> str:
        """Which vowels' resonance moved, as far as their intervals show."""
        if not self.sounds:
            return "There is too little speech to compare the vowels one by one."
        sentences = []
        for verb, sign in (("rose", 1), ("fell", -1)):
            names = [f'"{s.name}"' for s in self.sounds if s.moved and sign * s.percent > 0]
            if names:
                every = len(names) == len(self.sounds) > 2
                where = "every vowel that could be compared" if every else listed(names)
                sentences.append(f"Resonance {verb} in {where}.")
        return " ".join(sentences) or "No single vowel moved by enough to tell."

    @property
    def by_scale(self) -> "dict[Scale, CueChange | Change]":
        changes: dict[Scale, CueChange | Change | None]
        changes = {PITCH: self.pitch, RESONANCE: self.resonance, WEIGHT: self.weight}
        changes |= {INTONATION: self.intonation, SCORE: self}
        return {scale: change for scale, change in changes.items() if change}

    def to_dict(self) -> dict[str, Any]:
        """Every field and the summary, as plain values that JSON can hold."""
        return asdict(self) | {"summary": self.summary}

    def to_text(self) -> str:
        """The change as the command prints it."""
        rows = [_row(scale, change) for scale, change in self.by_scale.items()]
        if self.sounds:
            rows += [self.sounds_summary, *(f"  {sound.to_text()}" for sound in self.sounds)]
        if self.equipment:
            rows.append(f"the equipment or the room seems to differ: {', '.join(self.equipment)}")
        # Not every terminal has the typographic minus.
        lines = [line.replace("−", "-") for line in (self.summary, *rows)]
        return "\n  ".join([*lines, *(f"warning: {text}" for text in self.warnings)])


def _row(scale: Scale, change: CueChange | Change) -> str:
    row = f"{scale.name.lower():<11}{scale.text(change.before)} to {scale.text(change.after)}"
    row += f": {scale.change_text(change.before, change.after)}"
    if isinstance(change, CueChange) and change.matching:
        row += f"; {change.matching}"
    elif change.variation is not None:
        row += f", where chance explains up to {scale.size_text(change.variation)}"
    return row
