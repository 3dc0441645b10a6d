"""Imputing and standardising. Features are in rows."""

from typing import Any, NamedTuple

import numpy as np

from rbase_py.plumbing.arguments import as_choice
from rbase_py.plumbing.arrays import Floats, Ints, blocks
from rbase_py.plumbing.matrix import Matrix, require_finite
from rbase_py.semantics.quantile import quantile
from rbase_py.semantics.sums import mean_sd, row_means


class SharedArguments(NamedTuple):
    """The arguments that training and testing share, as the caller gave them."""

    standardization: Any
    imputeNA: Any
    byrow: Any
    imputeValue: Any
    classProbCut: Any
    r_quirks: bool = False


def prepare(data: Matrix, rows: Ints | None, how: SharedArguments, argument: str) -> Floats:
    """Check, impute and standardise the given rows, or all. The result may be read-only."""
    statistic = as_choice(how.imputeValue, ("median", "mean"), "imputeValue")
    if how.standardization and len(data.columns) < 2:
        raise ValueError(
            f"{argument} has one sample, but standardising within a batch needs at least two. "
            "The classifiers in omiclass scale with their training data, and take single samples."
        )
    used = data
    if rows is not None:
        used = Matrix(np.asarray(data.values[rows], np.float64), data.rows[rows], data.columns)
    impute = require_finite(used, argument, allow_gaps=True) and how.imputeNA
    if not (impute or how.standardization):
        return used.values
    if impute and not how.byrow:
        require_finite(data, argument, allow_gaps=True)
        by_sample = _typical(np.asarray(data.values.T, np.float64), statistic)
    out = np.empty_like(used.values) if rows is None else used.values
    for part in blocks(*out.shape):
        block = used.values[part]
        if impute:
            fill = _typical(block, statistic)[:, None] if how.byrow else by_sample
            block = np.where(np.isnan(block), fill, block)
        out[part] = standardize(block, *mean_sd(block)) if how.standardization else block
    return out


@np.errstate(all="ignore")
def standardize(values: Floats, means: Floats, sds: Floats) -> Floats:
    """Centre and scale each row. A row whose sd is 0 becomes missing."""
    scaled = values - means[:, None]
    scaled /= np.where(sds > 0, sds, np.nan)[:, None]
    return scaled


def _typical(values: Floats, statistic: str) -> Floats:
    if statistic == "mean":
        return row_means(values)
    return np.concatenate([quantile(values[rows], 0.5)[:, 0] for rows in blocks(*values.shape)])
