"""Predicts how feminine or masculine a voice sounds to listeners, from -3 to +3."""

from femcore.errors import AudioError, FemcoreError, ModelError, NoSpeechError, TableError

__all__ = ["AudioError", "FemcoreError", "ModelError", "NoSpeechError", "TableError"]
