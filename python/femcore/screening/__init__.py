"""Decides whether a take holds speech that can be scored, and what to warn of.

See docs/refusals.md.
"""

from femcore.screening.judge import screen
from femcore.screening.stretches import sift
from femcore.screening.verdict import LEAST_VOICED_SECONDS, Screening

__all__ = ["LEAST_VOICED_SECONDS", "Screening", "screen", "sift"]
