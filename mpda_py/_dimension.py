"""Choose the number of dimensions."""

from typing import Any

import numpy as np
import pandas as pd

from mpda_py._crossval import assign_folds, cross_validate, most_dimensions
from mpda_py._inputs import as_validation, read_problem
from rbase_py.semantics.record import Record
from rbase_py.semantics.session import r_function


class DimensionChoice(Record):
    """What `pdaDim` returns.

    Attributes
    ----------
    Dimension : int
    Corrects : boolean DataFrame of shape (n_samples, n_dimensions)
        Whether each sample was called right while held out. Column k is for k + 1 dimensions.
    """

    Dimension: int
    Corrects: pd.DataFrame


@r_function
def pdaDim(
    y: Any,
    X: Any,
    reg: float = 0.5,
    prior: Any = None,
    max_dim: int | None = None,
    selected: Any = None,
    n_seg: int = 10,
    verbose: bool = True,
) -> DimensionChoice:
    """Find by cross-validation the fewest dimensions that do about as well as the best number.

    Parameters
    ----------
    y, X, selected
        As in `pda`. Each class needs two samples.
    reg : float, default 0.5
        Fewer dimensions are taken if McNemar's test against the best number has a p-value above
        this. So 1 keeps the best, and smaller values give simpler models.
    prior : array-like of shape (2,) or dict, optional
        By default the class shares in each training fold.
    max_dim : int, optional
        The most dimensions to try. By default as many as every training fold allows.
    n_seg : int, default 10
        The number of folds; with `n_samples` or more, one sample is left out at a time. Folds are
        not random: the samples are sorted by class and dealt out in turn.
    verbose : bool, default True
        Show a progress bar if the work lasts.

    Returns
    -------
    DimensionChoice

    Examples
    --------
    >>> X = [[1, 2], [2, 1], [3, 4], [7, 3], [6, 3], [7, 6], [8, 4], [9, 5]]
    >>> choice = pdaDim(list("aaaabbbb"), X, n_seg=4)
    >>> choice.Dimension, choice.Corrects.mean().tolist()
    (1, [0.75, 0.625])
    """
    search = as_validation(reg, max_dim, n_seg)
    problem, data, _ = read_problem(y, X, prior, selected)
    folds = assign_folds(problem, search.n_seg)
    held_out = cross_validate(problem, folds, search.max_dim, until_perfect=False, verbose=verbose)
    count, found = most_dimensions(problem, folds, search.max_dim), held_out.corrects
    corrects = found[np.arange(count).clip(max=len(found) - 1)].T
    return DimensionChoice(held_out.dimension(search.reg), pd.DataFrame(corrects, data.rows))
