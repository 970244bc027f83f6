"""Fits models to rated takes, and measures them on held-out speakers. See docs/training.md."""

from femcore.training.fitting import train
from femcore.training.validation import CrossValidation, Evaluation, cross_validate, evaluate

__all__ = ["CrossValidation", "Evaluation", "cross_validate", "evaluate", "train"]
