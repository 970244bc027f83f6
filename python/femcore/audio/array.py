"""Samples that the caller already holds."""

from collections.abc import Iterator

from femcore.audio.chunks import Chunk, Samples, UnreadableError, chunk_frames


def array_chunks(array: Samples, rate: float) -> Iterator[Chunk]:
    """Cuts (frames,), (channels, frames) or (frames, channels): the longer axis is time."""
    kind = array.dtype.kind
    if not (kind == "f" or (kind in "iu" and array.itemsize <= 4)):
        raise UnreadableError(
            f"samples must be floats or integers of 8 to 32 bits, not {array.dtype.name}"
        )
    if array.ndim not in (1, 2):
        raise UnreadableError(f"samples must have one or two axes, not shape {array.shape}")
    if array.size == 0:
        return
    if array.ndim == 1:
        array = array[None]
    elif array.shape[0] > array.shape[1]:
        array = array.T
    step = chunk_frames(rate, len(array))
    for first in range(0, array.shape[1], step):
        yield Chunk(array[:, first : first + step], rate)
