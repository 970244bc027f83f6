import numpy as np
from numpy.typing import NDArray

from femcore.arrays import Doubles, Floats

def simd_level() -> str: ...
def simd_levels() -> list[str]: ...
def thread_count() -> int: ...

class SvrOptions:
    def __init__(
        self, *, C: float, epsilon: float, tol: float, cache_size: float = ..., max_iter: int = ...
    ) -> None: ...

def svr_fit(
    kernel: str,
    x: Floats | Doubles,
    y: Doubles,
    start: Doubles | None,
    gamma: float,
    options: SvrOptions,
    /,
) -> tuple[Doubles, float, Doubles, int, bool]: ...
def svr_predict_linear(weights: Doubles, x: Floats | Doubles, /) -> Doubles: ...
def svr_predict_rbf(support: Doubles, beta: Doubles, gamma: float, x: Doubles, /) -> Doubles: ...
def svr_gram(x: Floats | Doubles, /) -> Floats | Doubles: ...
def svr_held_out(
    gram: Floats | Doubles,
    y: Doubles,
    groups: NDArray[np.int64],
    wanted: list[int],
    options: SvrOptions,
    /,
) -> tuple[Doubles, bool]: ...
