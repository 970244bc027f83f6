"""The front end's settings, as a model stores them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Protocol, get_args

import numpy as np

from femcore import _core
from femcore._util.arrays import Floats, Pcm
from femcore._util.records import Record
from femcore.audio import SAMPLE_RATE
from femcore.features.frames import BANDS, FFT_SIZE, HOP, WINDOW

FrontEndKind = Literal["native", "reference"]

_FRAMING = {"sample_rate": SAMPLE_RATE, "hop": HOP, "fft_size": FFT_SIZE}


class FrameStream(Protocol):
    def push(self, samples: Pcm, *, last: bool) -> _core.Frames:
        """The frames that 16 kHz samples complete, or with `last` all that remain."""


@dataclass(frozen=True, eq=False)
class FrontEnd:
    kind: FrontEndKind
    window: Floats
    filterbank: Floats

    def stream(self) -> FrameStream:
        if self.kind == "native":
            return _core.FrameStream(self.bank)
        from femcore.features.reference import ReferenceStream

        return ReferenceStream(self.window, self.filterbank)

    @cached_property
    def bank(self) -> _core.MelBank:
        return _core.MelBank(self.window, self.filterbank)

    def to_record(self) -> Record:
        return Record(kind=self.kind, window=self.window, filterbank=self.filterbank, **_FRAMING)

    @classmethod
    def from_record(cls, record: Record) -> "FrontEnd":
        for name, value in _FRAMING.items():
            record.choice(name, [value])
        window = record.array("window", (WINDOW,), low=0, high=1)
        filterbank = record.array("filterbank", (BANDS, FFT_SIZE // 2 + 1), low=0, high=1)
        record.require(window.any() and filterbank.any(axis=1).all(), "has an empty filter")
        kind = record.choice("kind", get_args(FrontEndKind))
        return cls(kind, window.astype(np.float32), filterbank.astype(np.float32))
