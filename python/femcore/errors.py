"""The errors that femcore raises for its inputs. Each message is one line that names the cause."""


class FemcoreError(Exception):
    """Base of every femcore error."""


class AudioError(FemcoreError):
    """The audio cannot be read."""


class NoSpeechError(FemcoreError):
    """The audio was read, but holds no speech that can be scored."""


class ModelError(FemcoreError):
    """A model file cannot be used."""


class TableError(FemcoreError):
    """A table cannot be used."""
