"""Share random work among joblib's workers without changing its result."""

from numbers import Integral
from typing import Any

import numpy as np

from rbase_py.arguments import as_count


def spawn_seeds(seed: Any, count: int) -> list[np.random.SeedSequence]:
    """One independent seed per chain or split. No seed is seed 0, so that every run repeats."""
    return np.random.SeedSequence(0 if seed is None else as_count(seed, "seed", low=0)).spawn(count)


def as_n_jobs(n_jobs: Any) -> int | None:
    """Check a number of workers. None leaves the choice to `joblib.parallel_config`."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(f"n_jobs is {n_jobs!r}; give a number of workers, or -1 for all.")
    return None if n_jobs is None else int(n_jobs)
