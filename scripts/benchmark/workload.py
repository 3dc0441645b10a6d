"""What a row of the benchmark is made of."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

Size = Literal["small", "goal", "large"]
"""The size of the R manual's example, the size that the goal names, and ten times that."""


class Workload(NamedTuple):
    """One timed call, with the goals that it has. Each package lists its own in `WORKLOADS`."""

    name: str
    data: Callable[[Size], dict[str, Any]]
    """Makes the inputs. R gets the DataFrames, Series, arrays and numbers, by the same names."""
    ours: Callable[..., object]
    """Timed, with the inputs as keyword arguments."""
    prepare: Callable[..., dict[str, Any]] | None = None
    """Not timed: makes further arguments for `ours` from the inputs, such as a fitted model."""
    r: str = ""
    """The timed R expression."""
    r_prepare: str = ""
    """R code that runs first, untimed, such as `library(CCM)`."""
    times_r: float | None = None
    peer: Callable[..., object] | None = None
    peer_name: str = ""
    times_peer: float | None = None
    seconds: float | None = None
    """A limit on the time itself, where there is nothing to compare with."""
    grows: bool = True
    """Whether there is a large size. Ten times some inputs would not fit in memory."""


def expression(
    genes: int, samples: int, classes: int = 2, seed: int = 0
) -> tuple[pd.DataFrame, pd.Series]:
    """Simulate genes x samples and their labels. One gene in twenty differs between classes."""
    profile = np.random.default_rng(0)
    means = profile.normal(8, 2, (genes, 1)) + profile.normal(size=(genes, classes)) * (
        profile.random((genes, 1)) < 0.05
    )
    codes = np.arange(samples) % classes
    values = np.random.default_rng(seed + 1).normal(size=(genes, samples))
    values += means[:, codes]
    names = [f"s{j}" for j in range(samples)]
    data = pd.DataFrame(values, index=[f"g{i}" for i in range(genes)], columns=names, copy=False)
    return data, pd.Series([f"c{code}" for code in codes], index=names)


def counts(genes: int, cells: int, classes: int) -> tuple[csr_array, np.ndarray]:
    """Simulate cells x genes as float32 counts, nine in ten of them 0, and their labels."""
    data, labels = expression(genes, cells, classes)
    values = np.random.default_rng(0).poisson(2 ** (data.to_numpy().T - 12.7))
    return csr_array(values.astype(np.float32)), labels.to_numpy()
