"""Share random work among joblib's workers without changing its result."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
from joblib import Parallel, delayed
from joblib.parallel import get_active_backend

from rbase_py.plumbing.arguments import as_count
from rbase_py.plumbing.messages import progress, quietly, warn

T = TypeVar("T")


def run_jobs(
    function: Callable[..., T], jobs: Sequence[tuple[Any, ...]], n_jobs: Any, description: str
) -> list[T]:
    """Call `function(*job)` for each job, under a progress bar that moves as each one ends.

    The results come in the order of `jobs`. The jobs' warnings are given here, and only once if
    they differ in no more than their numbers.

    >>> run_jobs(pow, [(2, 3), (3, 2)], n_jobs=1, description="Powers")
    [8, 9]
    """
    streams = get_active_backend()[0].supports_return_generator
    parallel = Parallel(as_n_jobs(n_jobs), return_as="generator_unordered" if streams else "list")
    try:
        ended = parallel(delayed(_run)(at, function, *job) for at, job in enumerate(jobs))
        outcomes = sorted(progress(ended, description, total=len(jobs)), key=lambda one: one[0])
    except BrokenExecutor as error:
        raise ChildProcessError(
            "A worker process was killed, most likely for lack of memory; use fewer jobs."
        ) from error
    said = (message for *_, messages in outcomes for message in messages)
    for message in {re.sub(r"[\d.]+", "", message): message for message in said}.values():
        warn(message)
    return [result for _, result, _ in outcomes]


def _run(at: int, function: Callable[..., T], *arguments: Any) -> tuple[int, T, list[str]]:
    with quietly() as messages:
        return at, function(*arguments), messages


def spawn_seeds(seed: Any, count: int) -> list[np.random.SeedSequence]:
    """One independent seed per chain or split. No seed is seed 0, so that every run repeats."""
    return np.random.SeedSequence(0 if seed is None else as_count(seed, "seed", low=0)).spawn(count)


def as_n_jobs(n_jobs: Any) -> int | None:
    """Check a number of workers. None leaves the choice to `joblib.parallel_config`."""
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise ValueError(f"n_jobs is {n_jobs!r}; give a number of workers, or -1 for all.")
    return None if n_jobs is None else int(n_jobs)
