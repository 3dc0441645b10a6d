"""Backward elimination of variables."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mpda_py._crossval import DimensionSearch, choose_dimension, p_value
from mpda_py._inputs import as_validation, read_many_classes, read_prior, read_two_classes
from mpda_py._lda import class_pairs, pair_names
from mpda_py._pls import fit_pls, importance
from mpda_py._problem import Problem, one_pair, two_classes
from rbase_py.plumbing.arguments import as_number
from rbase_py.plumbing.arrays import Bools, Floats
from rbase_py.plumbing.messages import a_few, progress
from rbase_py.semantics.record import Record
from rbase_py.semantics.session import r_function

_TIE = 1e-12  # VIPs this close are equal: rounding must not choose between identical variables.
_Rule = Callable[[Floats], Bools]
"""Tells from their VIPs which variables stay."""


class EliminationPath(Record):
    """What `eliminator` returns. Rows are labelled "Iteration 1", "Iteration 2", ...

    Attributes
    ----------
    Elimination : DataFrame of shape (n_iterations, 3)
        `N_variables`, the cross-validated `Accuracy`, and the `P_value` of McNemar's test
        against the latest best iteration so far.
    Selected : boolean DataFrame of shape (n_iterations, n_variables)
    """

    Elimination: pd.DataFrame
    Selected: pd.DataFrame


@r_function
def eliminator(
    y: Any,
    X: Any,
    reg: float = 0.5,
    prior: Any = None,
    max_dim: int | None = None,
    frac: float = 0.25,
    vip_lim: float = 1.0,
    n_seg: int = 10,
    verbose: bool = True,
) -> EliminationPath:
    """Drop the least important variables round by round, and follow the accuracy.

    Each round runs `pdaDim`, then rates the variables with `vipCriterion` at that dimension.
    It ends when one variable is left, or none is below `vip_lim`. All samples take part in the
    rating, so the accuracies after the first round flatter the model.

    Parameters
    ----------
    y, X, reg, prior, max_dim, n_seg, verbose
        As in `pdaDim`, but `n_seg` may not exceed the number of samples.
    frac : float, default 0.25
        The share of the variables below `vip_lim` that a round drops; at least one goes.
    vip_lim : float, default 1.0

    Returns
    -------
    EliminationPath

    Examples
    --------
    >>> X = [[1, 2, 5], [2, 1, 3], [3, 4, 4], [4, 3, 1], [6, 3, 2], [7, 6, 2], [8, 4, 6], [9, 5, 1]]
    >>> eliminator(list("aaaabbbb"), X, n_seg=4).Selected.iloc[-1].tolist()
    [True, False, False]
    """
    search, rule = as_validation(reg, max_dim, n_seg), _as_rule(frac, vip_lim)
    data, labels = read_two_classes(y, X, "mEliminator")
    pose = partial(two_classes, data, labels, read_prior(prior, labels))
    path = list(progress(_eliminate(pose, len(data.columns), search, rule), "Rounds", verbose))
    masks, accuracies, p_values = map(np.array, zip(*path, strict=True))
    names = pd.Index([f"Iteration {k + 1}" for k in range(len(path))])
    table = {"N_variables": masks.sum(axis=1), "Accuracy": accuracies, "P_value": p_values}
    selected = pd.DataFrame(masks, names, data.columns, copy=False)
    return EliminationPath(pd.DataFrame(table, index=names), selected)


@r_function
def mEliminator(
    y: Any,
    X: Any,
    reg1: float = 0.5,
    reg2: float = 1.0,
    prior: Any = None,
    max_dim: int | None = None,
    frac: float = 0.25,
    vip_lim: float = 1.0,
    n_seg: int = 10,
    verbose: bool = True,
) -> pd.DataFrame:
    """Select variables for each pair of classes with `eliminator`.

    Parameters
    ----------
    y, X, prior
        As in `mpda`.
    reg1 : float, default 0.5
        The `reg` of `eliminator`.
    reg2 : float, default 1.0
        The last iteration with a p-value of at least this is taken. Losing one sample gives a
        p-value of 1, so even the default may give up a sample for fewer variables.
    max_dim, frac, vip_lim, n_seg, verbose
        As in `eliminator`.

    Returns
    -------
    boolean DataFrame of shape (n_pairs, n_variables)
        The `selected` of `mpda`. Rows are labelled with their two classes.

    Examples
    --------
    >>> X = [[1, 2], [2, 1], [1, 1], [6, 2], [7, 2], [8, 1], [1, 9], [2, 8], [2, 9]]
    >>> mEliminator(list("aaabbbccc"), X, n_seg=3).to_numpy().tolist()
    [[True, False], [False, True], [False, True]]
    """
    search, rule = as_validation(reg1, max_dim, n_seg, "reg1"), _as_rule(frac, vip_lim)
    reg2 = as_number(reg2, "reg2", high=1)
    data, labels = read_many_classes(y, X, "eliminator")
    prior = read_prior(prior, labels)
    chosen = []
    for pair in progress(class_pairs(len(labels.levels)), "Pairs", verbose):
        rows, both, shares = one_pair(labels, pair, prior)
        pose = partial(two_classes, data, both, shares, rows=rows)
        path = _eliminate(pose, len(data.columns), search, rule)
        # A best iteration has a p-value of 1, so this is never before the last of them.
        chosen.append([step.mask for step in path if step.p_value >= reg2][-1])
    return pd.DataFrame(np.array(chosen), pair_names(labels.levels), data.columns, copy=False)


class _Round(NamedTuple):
    mask: Bools
    accuracy: float
    p_value: float


def _as_rule(frac: Any, vip_lim: Any) -> _Rule:
    frac, vip_lim = as_number(frac, "frac", 0, 1), as_number(vip_lim, "vip_lim")
    return partial(_survivors, frac=frac, vip_lim=vip_lim)


def _eliminate(
    pose: Callable[[Bools], Problem], n_variables: int, search: DimensionSearch, rule: _Rule
) -> Iterator[_Round]:
    """The rounds, in order. `pose` gives the problem of some of the variables."""
    if n_variables == 1:
        raise ValueError("X has one variable, so there is nothing to eliminate; give more.")
    mask, best = np.ones(n_variables, dtype=bool), np.zeros(0, dtype=bool)
    while True:
        right, vips = _rate(pose(mask), search)
        if right.sum() >= best.sum():
            best = right
        yield _Round(mask.copy(), right.mean(), 1.0 if best is right else p_value(best, right))
        if len(vips) == 1 or (keep := rule(vips)).all():
            return
        mask[np.flatnonzero(mask)] = keep


def _rate(problem: Problem, search: DimensionSearch) -> tuple[Bools, Floats]:
    """At the chosen dimension: which samples were called right, and each variable's VIP."""
    if search.n_seg > len(problem.second):
        raise ValueError(
            f"n_seg is {search.n_seg}, but the classes {a_few(problem.labels.levels)} have only "
            f"{len(problem.second)} samples; give at most that."
        )
    dimension, right = choose_dimension(problem, search)
    fit = fit_pls(problem.data, problem.second, dimension)
    return right, importance(fit.weights, fit.explained())


def _survivors(vips: Floats, frac: float, vip_lim: float) -> Bools:
    """Drop the lowest VIPs, the leftmost first among equals, but never the last variable."""
    unimportant = np.count_nonzero(vips < vip_lim * (1 - _TIE))
    if not unimportant:
        return np.ones(len(vips), dtype=bool)
    count = min(max(1, math.ceil(frac * unimportant)), len(vips) - 1)
    cut = np.partition(vips, count - 1)[count - 1]
    tied = np.abs(vips - cut) <= _TIE * max(cut, 0.01)  # A VIP of 0 is rounded too.
    drop = (vips < cut) & ~tied
    drop[np.flatnonzero(tied)[: count - np.count_nonzero(drop)]] = True
    return ~drop
