"""The small network that tells voices apart. recipes/voices.py trains it."""

from functools import cache

from femcore import _core
from femcore._util import records
from femcore._util.arrays import Floats

BUNDLED_FILE = records.BUNDLED_FOLDER / "voices.femcore"

_LAYERS = ("first", "second", "direction")
_KIND = "voices"


def encode(layers: list[Floats], projection: Floats, between: Floats) -> bytes:
    """Each layer, and the projection, is (inputs + 1, units) with the biases last."""
    named = dict(zip(_LAYERS, layers, strict=True))
    return records.encode(_KIND, records.Record(**named, projection=projection, between=between))


@cache
def voice_network() -> _core.VoiceNetwork:
    fields = records.decode(_KIND, BUNDLED_FILE.read_bytes()).fields
    layers = [fields[name] for name in _LAYERS]
    return _core.VoiceNetwork(layers, fields["projection"], fields["between"])
