"""Labelled cohorts for the tests of training and testing."""

import numpy as np
import pandas as pd
import pytest

import lps_py

each_family = pytest.mark.parametrize("family", ["LPS", "PRPS", "PS"])

X = pd.DataFrame(
    [[1.0, 2, 3, 4, 6, 7, 8, 10], [9, 7, 8, 5, 4, 2, 6, 1], [2, 5, 3, 6, 4, 7, 1, 8]],
    index=["g1", "g2", "g3"],
    columns=[f"s{j}" for j in range(1, 9)],
    dtype=float,
)
GROUPS = list("aaaabbbb")
W = pd.Series([2, -1, 0.5], index=X.index)


def x_with(rows, columns, values):
    """A copy of X in which some values are replaced."""
    changed = X.copy()
    changed.loc[rows, columns] = values
    return changed


def simulated(seed, genes=20, samples=16, gaps=0.0):
    rng = np.random.default_rng(seed)
    is_b = np.arange(samples) % 2
    values = rng.normal(size=(genes, samples)) + np.outer(rng.normal(size=genes), is_b)
    values[rng.random(values.shape) < gaps] = np.nan
    data = pd.DataFrame(values).add_prefix("g", axis=0).add_prefix("s", axis=1)
    return data, pd.Series(np.where(is_b, "b", "a"), data.columns)


def train(family, data=X, groups=GROUPS, **options):
    name = f"{family}training{'WithWeights' if 'weights' in options else ''}"
    return getattr(lps_py, name)(data, groupInfo=groups, **options)


def apply(family, model, data=X, **options):
    """The table of the family's testing function, without the family in its column names."""
    return plain(getattr(lps_py, f"{family}testing")(model, data, **options))


def trained(model):
    """The table of the training samples, likewise."""
    return plain(next(model[name] for name in model if name.endswith("_train")))


def plain(table):
    return table.rename(
        columns=lambda name: name if name == "true_class" else name.split("_", 1)[1]
    )
