"""Load a folder of labelled expression cohorts.

Each `NAME.npz` holds `X` (samples x genes, as published), `genes`, `samples` and `y`.
`FAMILY__a.npz`, `FAMILY__b.npz` and so on are independent studies of one question.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

_LARGEST_LOG = 50


@dataclass(frozen=True)
class Cohort:
    """One study: samples x genes, and each sample's class."""

    name: str
    X: pd.DataFrame
    y: pd.Series


def load_cohort(path: Path) -> Cohort:
    with np.load(path) as stored:
        X = pd.DataFrame(stored["X"].astype(float), stored["samples"], stored["genes"])
        return Cohort(path.stem, X, pd.Series(stored["y"], X.index))


def single_cohorts(folder: Path) -> list[Cohort]:
    """The cohorts that belong to no family."""
    return [load_cohort(path) for path in sorted(folder.glob("*.npz")) if "__" not in path.stem]


def families(folder: Path) -> dict[str, list[Cohort]]:
    """The studies of each family."""
    found: dict[str, list[Cohort]] = {}
    for path in sorted(folder.glob("*__*.npz")):
        found.setdefault(path.stem.split("__")[0], []).append(load_cohort(path))
    return found


def logged(X: pd.DataFrame) -> pd.DataFrame:
    """What the peers get: log2(x + 1) of a study that is not logged yet, negatives taken as 0."""
    return np.log2(X.clip(lower=0) + 1) if np.nanmax(X) > _LARGEST_LOG else X
