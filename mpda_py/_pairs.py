"""Several classes as pairs, each with its own number of dimensions."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
import pandas as pd

from mpda_py._crossval import Validation, choose_dimension
from mpda_py._gram import gram_pays
from mpda_py._lda import class_pairs
from mpda_py._problem import Problem, centre, one_pair, two_classes
from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.plumbing.matrix import Matrix
from rbase_py.plumbing.messages import progress
from rbase_py.semantics.factor import Factor

T = TypeVar("T")


def fit_pairs(
    fit: Callable[[Problem, int, Ints, Bools | None], T],
    X: Matrix,
    labels: Factor,
    prior: Floats | None,
    masks: Bools | None,
    plan: Validation,
    verbose: bool,
) -> list[T]:
    """Call `fit` with each pair's problem, chosen dimension, rows of `X` and row of `masks`."""
    pairs = class_pairs(len(labels.levels))
    labelled = np.flatnonzero(labels.codes >= 0)
    gram = _shared_gram(X, labelled, plan) if masks is None and plan.reg > 0 else None

    # A function of its own, so that a pair's copy of the data is freed before the next is made.
    def fit_pair(k: int) -> T:
        mask = None if masks is None else masks[k]
        columns = None if mask is None else np.flatnonzero(mask)
        rows, both, shares = one_pair(labels, pairs[k], prior)
        problem = two_classes(X, both, shares, columns, rows)
        if plan.reg <= 0:
            return fit(problem, problem.dimensions(plan.max_dim), rows, mask)
        at = labelled.searchsorted(rows)
        dimension, _ = choose_dimension(problem, plan, None if gram is None else gram[at][:, at])
        return fit(problem, dimension, rows, mask)

    return [fit_pair(k) for k in progress(range(len(pairs)), "Pairs", verbose)]


def pair_names(levels: pd.Index) -> pd.MultiIndex:
    """Label each pair with its two classes."""
    codes = np.transpose(class_pairs(len(levels)))
    return pd.MultiIndex([levels, levels], codes, verify_integrity=False)


def _shared_gram(X: Matrix, rows: Ints, plan: Validation) -> Floats | None:
    if not gram_pays((len(rows), len(X.columns)), plan.max_dim or len(rows), 2 * plan.n_seg):
        return None
    values = centre(X, None if len(rows) == len(X.rows) else rows, None).values
    return values @ values.T
