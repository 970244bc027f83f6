"""A model: a front end and an estimator, identified by the hash of its file."""

import hashlib
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

from femcore import storage
from femcore.arrays import Doubles
from femcore.atomic import write_atomically
from femcore.errors import ModelError
from femcore.estimators.base import Estimator, Method
from femcore.estimators.likelihood import LikelihoodEstimator
from femcore.estimators.steady import SteadyEstimator
from femcore.estimators.supervector import SupervectorEstimator
from femcore.features import FrontEnd
from femcore.storage import Record

BUNDLED_FOLDER = Path(__file__).parent / "models"
_BUNDLED = {"default": "default.femcore", "paper": "paper.femcore"}

_READERS: dict[Method, Callable[[Record], Estimator]] = {
    "likelihood": LikelihoodEstimator.from_record,
    "supervector": SupervectorEstimator.from_record,
    "steady": SteadyEstimator.from_record,
}


class Model:
    """Made by `load_model`, `train` or `calibrate`. It never changes, and threads may share it."""

    def __init__(self, data: bytes, name: str) -> None:
        """Every model is read from its bytes, so it scores the same before and after saving."""
        self.name = name
        self.hash = hashlib.sha256(data).hexdigest()
        self._data = data
        try:
            record = storage.decode("model", data)
            self.front_end = FrontEnd.from_record(record.record("front_end"))
            self.method = record.choice("method", list(_READERS))
            self.estimator = _READERS[self.method](record.record("estimator"))
        except ModelError as error:
            raise ModelError(f"{name}: {error}") from None

    @classmethod
    def assemble(cls, front_end: FrontEnd, estimator: Estimator) -> "Model":
        record = Record(
            method=estimator.method,
            front_end=front_end.to_record(),
            estimator=estimator.to_record(),
        )
        return cls(storage.encode("model", record), estimator.method)

    @property
    def voices(self) -> Doubles | None:
        """For a steady model, the shares (24, 24) of its training voices by pitch and by timbre
        score, from -3 to +3 in steps of 0.25."""
        return self.estimator.voices if isinstance(self.estimator, SteadyEstimator) else None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model's file. A failure leaves an existing file as it was."""
        write_atomically(path, self._data)

    def __reduce__(self) -> tuple[type["Model"], tuple[bytes, str]]:
        return Model, (self._data, self.name)

    def __repr__(self) -> str:
        return f"<Model {self.name!r}, {self.method}, {self.hash[:12]}>"


ModelSource = Model | str | os.PathLike[str]


def load_model(name_or_path: ModelSource = "default") -> Model:
    """A bundled model by its name, "default" or "paper", or a model file by its path."""
    if isinstance(name_or_path, Model):
        return name_or_path
    if isinstance(name_or_path, str) and name_or_path in _BUNDLED:
        return _load_bundled(name_or_path)
    path = Path(name_or_path)
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on some bad names)
        raise ModelError(f"{path}: no such model file; the bundled models are default and paper")
    return Model(read_model_file(path), str(path))


def read_model_file(path: Path) -> bytes:
    """Stops just past the size limit, so that a huge file is refused quickly."""
    try:
        with path.open("rb") as file:
            return file.read(min(path.stat().st_size, storage.MAX_BYTES + 1))
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror}") from None


@cache
def _load_bundled(name: str) -> Model:
    return Model(read_model_file(BUNDLED_FOLDER / _BUNDLED[name]), name)
