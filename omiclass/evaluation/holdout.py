"""Estimate how well each class can be told from the rest, on samples that training never saw."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from omiclass.core.groups import group_cohorts, require_groups
from omiclass.core.jobs import run_jobs, spawn_seeds
from omiclass.core.samples import as_samples
from omiclass.estimators.ppc import PPCClassifier
from omiclass.evaluation.fitting import (
    as_input,
    chosen_features,
    fit_clone,
    predict_codes,
    require_classifier,
)
from omiclass.evaluation.measures import MEASURES, measure
from omiclass.evaluation.splits import draw_holdouts
from rbase_py.plumbing.arguments import as_count, as_number
from rbase_py.plumbing.arrays import Bools, Floats, Ints, blocks
from rbase_py.plumbing.matrix import Matrix, require_finite
from rbase_py.plumbing.messages import a_few
from rbase_py.semantics.record import Record

_MIN_VARIANCE = 1e-9
"""The least pooled variance, as a share of the gene's total; `GaussianNB` has the same floor."""
_MOST_AT_ONCE = 32
"""Ranking genes for many splits in one matrix product is about twice as fast."""


class Holdout(Record):
    """The result of `repeated_holdout`."""

    summary: pd.DataFrame
    """One row per class: its size `n`, and the mean and `_sd` of each measure over the splits."""
    iterations: pd.DataFrame
    """One row per split and class: `split`, `class` and the measures."""
    selection_frequency: pd.DataFrame
    """Genes x classes: the share of splits that chose the gene, and whose classifier used it."""


def repeated_holdout(
    X: Any,
    y: Any,
    classifier: Any = None,
    *,
    groups: Any = None,
    n_iter: int = 100,
    train_fraction: float = 2 / 3,
    top_n: int | None = 50,
    seed: int | None = None,
    n_jobs: int | None = 1,
) -> Holdout:
    """Train and test each class against the rest, over many random splits.

    Genes are ranked by |t| within each training part, so their choice never sees a test sample.
    This is the published scheme; `evaluate` tests a model of all the classes, as it is used.

    Parameters
    ----------
    X : DataFrame or array of shape (n_samples, n_genes)
        Gaps need `top_n=None` and a classifier that takes them: one of omiclass, or a pipeline
        that begins with an imputer.
    y : array-like of shape (n_samples,)
        At least two classes of at least 3 patients. A Series indexed by the sample names is
        aligned by name.
    classifier : scikit-learn classifier, optional
        Cloned for each split and class, and given the chosen genes in their order in `X`, with
        their names. By default, diagonal LDA with equal priors.
    groups : array-like of shape (n_samples,) or False, optional
        Each sample's patient or batch, as for `evaluate`. A group stays on one side of every
        split, and so do copies and near copies. False groups nothing.
    n_iter : int, default 100
        The number of splits.
    train_fraction : float, default 2/3
        The share of each class's groups to train on. At least two train, and one is held out.
    top_n : int or None, default 50
        How many genes to choose; None for all. A `PPCClassifier` always gets all the columns,
        as it finds its own peaks in whole spectra.
    seed : int, optional
        Fixes the splits, and any `random_state` of the classifier that is None. Without one, the
        result is still the same on every run.
    n_jobs : int, default 1
        joblib workers, or -1 for all. It does not change the result.

    Returns
    -------
    Holdout
        `summary`, `iterations` and `selection_frequency`. The measures are `accuracy`,
        `sensitivity`, `specificity`, `balanced_accuracy` and `auc`, which is NaN for a classifier
        with neither `decision_function` nor `predict_proba`.

    Examples
    --------
    >>> from omiclass import load_golub
    >>> repeated_holdout(*load_golub()).summary[["n", "accuracy", "auc"]].round(2)
            n  accuracy  auc
    class
    ALL    27      0.96  1.0
    AML    11      0.96  1.0
    """
    samples = as_samples(X)
    data, classes = Matrix(samples.read(), samples.rows, samples.columns), samples.labels(y, "y")
    n_genes = len(data.columns)
    top_n = n_genes if top_n is None else min(as_count(top_n, "top_n"), n_genes)
    train_fraction = as_number(train_fraction, "train_fraction", 0, 1, ends=False)
    seeds = spawn_seeds(seed, as_count(n_iter, "n_iter"))
    if classifier is not None:
        require_classifier(classifier, "classifier")
        parts = [classifier, *classifier.get_params().values()]
        if any(isinstance(part, PPCClassifier) for part in parts):
            top_n = n_genes
    # A classifier that takes no gaps says so itself. Its tags cannot be asked instead, as those
    # of a pipeline or a search deny gaps even if it begins with an imputer.
    _require_usable(data, allow_gaps=classifier is not None and top_n == n_genes)
    groups = group_cohorts([samples], [classes], [groups])
    require_groups(samples, classes, groups)

    train, states = draw_holdouts(classes, groups, train_fraction, seeds)
    members = classes.codes == np.arange(len(classes.levels))[:, None]
    # The statistics of a batch of splits must take less room than the data. A classifier's fits
    # outweigh the ranking, and are better spread over the workers.
    most = min(len(data.rows) // len(members), _MOST_AT_ONCE) if classifier is None else 1
    batches = list(_batches(train, most))
    task = _Task(members, groups, top_n, classifier, data.columns)
    jobs = [(data.values, task, train[batch], states[batch]) for batch in batches]
    measures, counts = zip(*run_jobs(_run_splits, jobs, n_jobs, "Splits"), strict=True)

    levels = classes.levels.rename("class")
    index = pd.MultiIndex.from_product([range(len(seeds)), levels], names=["split", "class"])
    in_order = np.concatenate(measures)[np.argsort(np.concatenate(batches))]
    iterations = pd.DataFrame(np.concatenate(in_order), index, MEASURES)
    by_class = iterations.groupby("class", sort=False)
    summary = by_class.mean().join(by_class.std().add_suffix("_sd"))
    summary.insert(0, "n", classes.counts())
    frequency = pd.DataFrame(np.sum(counts, axis=0).T / len(seeds), data.columns, levels)
    return Holdout(summary, iterations.reset_index(), frequency)


class _Task(NamedTuple):
    """What all splits have in common, apart from the data."""

    members: Bools
    """Classes x samples."""
    groups: Ints
    top_n: int
    classifier: Any
    names: pd.Index


def _require_usable(data: Matrix, allow_gaps: bool) -> None:
    if require_finite(data, "X", allow_gaps=True) and not allow_gaps:
        gaps = np.isnan(data.values)
        raise ValueError(
            f"X has {gaps.sum()} missing (NaN) value(s), in {a_few(data.columns[gaps.any(0)])}; "
            "drop those genes, or give top_n=None and a classifier that takes gaps."
        )
    largest = max(np.fmax.reduce(data.values, None), -np.fmin.reduce(data.values, None))
    if largest > 1e100 or 0 < largest < 1e-100:
        raise ValueError(f"X has values of size {largest:g}, too extreme to square; rescale it.")


def _batches(train: Bools, most: int) -> Iterator[Ints]:
    """Batch splits of one size that share a training sample, as `top_genes` needs."""
    pending, sizes = np.arange(len(train)), train.sum(axis=1)
    while len(pending):
        alike = sizes[pending] == sizes[pending[0]]
        shared = alike & train[pending, train[pending[alike]].sum(axis=0).argmax()]
        batch, pending = pending[shared], pending[~shared]
        yield from (batch[part] for part in blocks(len(batch), 1, cells=most))


def _run_splits(values: Floats, task: _Task, train: Bools, states: Ints) -> tuple[Floats, Any]:
    """The measures (splits x classes x measures), and how often each class used each gene."""
    members, n_genes = task.members, values.shape[1]
    shape = len(train), len(members)
    mirrored = len(members) == 2  # The second class against the rest is the first, reversed.
    genes: Ints = np.arange(n_genes)
    if task.top_n < n_genes:
        genes = top_genes(values, train, members[:1] if mirrored else members, task.top_n)
    genes = np.broadcast_to(genes, (*shape, task.top_n))

    truth = np.array([members[:, ~split] for split in train])
    calls, scores = np.empty_like(truth), np.empty(truth.shape)
    counts = np.zeros((len(members), n_genes), dtype=np.uint8)
    for cell in np.ndindex(shape):
        split, k = cell
        problem = values, train[split], members[k], genes[cell]
        if task.classifier is None:
            scores[cell] = -scores[split, 0] if mirrored and k == 1 else diagonal_lda(*problem)
            calls[cell], used = scores[cell] > 0, genes[cell]
        else:
            calls[cell], scores[cell], used = _fit_and_test(task, *problem, int(states[split]))
        counts[k, used] += 1
    return measure(truth, calls, scores), counts


def _fit_and_test(
    task: _Task, values: Floats, train: Bools, member: Bools, genes: Ints, seed: int
) -> tuple[Bools, Floats, Ints]:
    """Fit one class (1) against the rest (0). Return the calls, the scores and the genes used."""
    names = task.names[genes]
    known, held_out = (as_input(values[np.ix_(rows, genes)], names) for rows in (train, ~train))
    model = fit_clone(task.classifier, known, member[train].astype(int), task.groups[train], seed)
    calls = predict_codes(model, held_out, pd.RangeIndex(2)) == 1
    scores = np.full(len(calls), np.nan)
    if hasattr(model, "decision_function"):
        scores = np.ravel(model.decision_function(held_out))
    elif hasattr(model, "predict_proba"):
        scores = np.asarray(model.predict_proba(held_out))[:, 1]
    return calls, scores, genes[chosen_features(model, len(genes))]


def top_genes(values: Floats, train: Bools, members: Bools, top_n: int) -> Ints:
    """The columns of largest |t| for each split and class, in column order.

    `train` is splits x samples, and some sample must train in all of them. `members` is classes x
    samples. Returns splits x classes x `top_n`. Ties go to the earlier column.
    """
    # Single precision makes genes that tie on paper tie here, however their sums were rounded.
    strength = np.empty((len(train), len(members), values.shape[1]), dtype=np.float32)
    for part, difference, variance in _contrasts(values, train, members):
        with np.errstate(invalid="ignore"):  # A constant gene, 0 / 0, ranks last.
            np.fmax(difference**2 / variance, -1, out=strength[..., part])

    return np.apply_along_axis(_largest, -1, strength, top_n)


def _largest(values: Floats, count: int) -> Ints:
    contenders = np.flatnonzero(values >= np.partition(values, -count)[-count])
    return np.sort(contenders[np.argsort(-values[contenders], kind="stable")[:count]])


def diagonal_lda(values: Floats, train: Bools, member: Bools, genes: Ints) -> Floats:
    """Score the held-out samples for one class against the rest; above 0 means the class."""
    scores = np.zeros(np.count_nonzero(~train))
    chosen = values if len(genes) == values.shape[1] else values[:, genes]
    for part, differences, variances in _contrasts(chosen, train[None], member[None]):
        difference, variance = differences[0, 0], variances[0, 0]
        shifted = chosen[:, part] - chosen[train.argmax(), part]
        weights = np.divide(difference, variance, out=np.zeros_like(variance), where=variance > 0)
        midpoint = shifted[train & member].mean(axis=0) - difference / 2
        # Not a matrix product, which can round equal samples differently and so break their tie.
        scores += ((shifted[~train] - midpoint) * weights).sum(axis=1)
    return scores


def _contrasts(
    values: Floats, train: Bools, members: Bools
) -> Iterator[tuple[slice, Floats, Floats]]:
    """By block of genes: each class less the rest, and their pooled variance, in training.

    Both are splits x classes x genes. Values are measured from a sample that trains in all the
    splits. Sums of squares are then safe at any offset, a gene that is constant in training gives
    exact zeros, and no held-out value reaches the result, even through rounding.
    """
    inside, outside = train[:, None] & members, train[:, None] & ~members
    n_in, n_out = (x.sum(axis=2, keepdims=True) for x in (inside, outside))
    n, anchor = np.count_nonzero(train[0]), train.all(axis=0).argmax()
    trains = train.astype(float)
    weights = np.vstack(np.select([inside, outside], [1 / n_in, -1 / n_out]))
    for part in blocks(values.shape[1], max(len(values), 2 * len(weights))):
        shifted = values[:, part] - values[anchor, part]
        total = (trains @ shifted**2 - (trains @ shifted) ** 2 / n)[:, None]
        difference = (weights @ shifted).reshape(len(train), len(members), -1)
        within = total / (n - 2) - n_in * n_out / (n * (n - 2)) * difference**2
        yield part, difference, np.maximum(within, _MIN_VARIANCE / (n - 1) * total, out=within)
