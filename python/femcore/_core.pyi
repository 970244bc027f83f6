import numpy as np
from numpy.typing import NDArray

from femcore.arrays import Doubles, Floats

def simd_level() -> str: ...
def simd_levels() -> list[str]: ...
def thread_count() -> int: ...

class MelBank:
    def __init__(self, window: Floats, filterbank: Floats) -> None: ...

class MelAnalyser:
    def __init__(self, bank: MelBank) -> None: ...
    def push(self, samples: Floats, *, last: bool) -> tuple[Floats, Floats]: ...

class PitchTracker:
    def push(self, samples: Floats, *, last: bool) -> tuple[Floats, Floats]: ...

def voicing_cues(samples: Floats) -> Floats: ...
def describe_passage(
    levels: Floats,
    power: Floats,
    f0: Floats,
    periodicity: Floats,
    voiced: NDArray[np.bool_],
    level: float,
    moments: int,
) -> tuple[Floats, Floats]: ...

class Envelope:
    def __init__(
        self,
        smoothing: Floats,
        basis: Floats,
        *,
        first_band: int,
        hz_per_row: float,
        floor_db: float,
    ) -> None: ...
    def features(self, levels: Floats, f0: Floats, weights: Floats) -> Floats: ...

class Mixture:
    def __init__(self, weights: Doubles, means: Doubles, variances: Doubles) -> None: ...
    def log_likelihoods(self, frames: Floats) -> Floats: ...
    def posteriors(self, frames: Floats) -> Floats: ...
    def statistics(self, frames: Floats) -> tuple[Doubles, Doubles, float]: ...
    def project(self, frames: Floats, map: Floats) -> Floats: ...
    def adapted_means(self, counts: Doubles, sums: Doubles, relevance: float) -> Doubles: ...

def kmeans_start(
    frames: Floats, components: int, seed: int
) -> tuple[Doubles, Doubles, Doubles]: ...
def fit_em(
    frames: Floats,
    weights: Doubles,
    means: Doubles,
    variances: Doubles,
    *,
    max_iter: int,
    tol: float,
    variance_floor: float,
) -> tuple[tuple[Doubles, Doubles, Doubles], list[float], list[int], bool]: ...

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
