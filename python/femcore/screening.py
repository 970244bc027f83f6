"""Decides whether a take holds speech that can be scored, and what to warn of."""

from dataclasses import dataclass

from femcore.features import FRAME_RATE, Speech

LEAST_VOICED_SECONDS = 0.5


@dataclass(frozen=True)
class Screening:
    """What screening found in one passage or more."""

    usable: bool = True
    """Whether the speech counts toward the score."""

    def __add__(self, other: "Screening") -> "Screening":
        return Screening(self.usable or other.usable)

    def refusal(self, voiced_frames: int) -> str | None:
        """Why the take cannot be scored, given the voiced frames of its usable passages."""
        seconds = voiced_frames / FRAME_RATE
        if seconds >= LEAST_VOICED_SECONDS:
            return None
        if voiced_frames == 0:
            return "no voiced speech was found"
        return f"only {seconds:.2f} s of voiced speech, where a score needs half a second"

    def warnings(self, voiced_frames: int, clipped_fraction: float) -> list[str]:
        return []


def screen(speech: Speech) -> Screening:
    return Screening()
