"""Estimate how well each class can be told from the rest, on samples that training never saw."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from omiclass.evaluation.jobs import as_n_jobs, spawn_seeds
from omiclass.evaluation.ranking import diagonal_lda, top_genes
from rbase_py.arguments import as_count, as_number
from rbase_py.arrays import Bools, Floats, Ints, blocks
from rbase_py.factor import Factor, as_factor, require_labelled
from rbase_py.matrix import Matrix, as_matrix, require_finite
from rbase_py.messages import a_few
from rbase_py.names import is_named
from rbase_py.rank import rank_rows
from rbase_py.record import Record


class Holdout(Record):
    """The result of `repeated_holdout`."""

    summary: pd.DataFrame
    """One row per class: its size `n`, and the mean and `_sd` of each measure over the splits."""
    iterations: pd.DataFrame
    """One row per split and class: `split`, `class` and the measures."""
    selection_frequency: pd.DataFrame
    """Genes x classes: the share of splits that chose the gene."""


def repeated_holdout(
    X: Any,
    y: Any,
    classifier: Any = None,
    *,
    n_iter: int = 100,
    train_fraction: float = 2 / 3,
    top_n: int | None = 50,
    seed: int | None = None,
    n_jobs: int | None = 1,
) -> Holdout:
    """Train and test each class against the rest, over many random splits.

    Genes are ranked by |t| within each training part, so their choice never sees a test sample.

    Parameters
    ----------
    X : DataFrame or array of shape (n_samples, n_genes)
        Samples must be independent: give one row per patient. Gaps need `top_n=None` and a
        classifier that takes them: one of omiclass, or a pipeline that begins with an imputer.
    y : array-like of shape (n_samples,)
        At least two classes of at least 3 samples. A Series indexed by the sample names is
        aligned by name.
    classifier : scikit-learn classifier, optional
        Cloned for each split and class, and given the chosen genes in their order in `X`, with
        their names. By default, diagonal LDA with equal priors.
    n_iter : int, default 100
        The number of splits.
    train_fraction : float, default 2/3
        The share of each class to train on. At least two samples train, and one is held out.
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
    data = as_matrix(X, "X")
    classes = _as_classes(y, data)
    n_genes = len(data.columns)
    top_n = n_genes if top_n is None else min(as_count(top_n, "top_n"), n_genes)
    train_fraction = as_number(train_fraction, "train_fraction", 0, 1, ends=False)
    seeds, n_jobs = spawn_seeds(seed, as_count(n_iter, "n_iter")), as_n_jobs(n_jobs)
    if classifier is not None:
        from omiclass.evaluation import classifiers  # Loads scikit-learn.

        classifiers.require_classifier(classifier)
        if classifiers.needs_whole_spectra(classifier):
            top_n = n_genes
    # A classifier that takes no gaps says so itself. Its tags cannot be asked instead, as those
    # of a pipeline or a search deny gaps even if it begins with an imputer.
    _require_usable(data, allow_gaps=classifier is not None and top_n == n_genes)

    train, states = draw_splits(classes, train_fraction, seeds)
    members = classes.codes == np.arange(len(classes.levels))[:, None]
    # scikit-learn refuses names that repeat, or that are partly text and partly numbers.
    named = is_named(data.columns) and data.columns.is_unique
    named &= data.columns.inferred_type != "mixed-integer"
    task = _Task(members, top_n, classifier, data.columns if named else None)
    # Ranking is quicker for many splits at once, while their statistics take less room than the
    # data. A classifier's fits outweigh it, and are better spread over the workers.
    most = int(np.clip(len(data.rows) // len(members), 1, 32)) if classifier is None else 1
    batches = list(_batches(train, most))
    outcomes = Parallel(n_jobs)(
        delayed(_run_splits)(data.values, task, train[batch], states[batch]) for batch in batches
    )

    measures = np.empty((len(seeds), len(members), len(_MEASURES)))
    chosen = np.full((len(members), n_genes), len(seeds) if top_n == n_genes else 0)
    for batch, (measured, genes) in zip(batches, outcomes, strict=True):
        measures[batch] = measured
        if genes is not None:
            np.add.at(chosen, (np.arange(len(members))[:, None], genes), 1)
    levels = classes.levels.rename("class")
    frequency = pd.DataFrame(chosen.T / len(seeds), index=data.columns, columns=levels)
    return Holdout(*_tables(measures, levels, classes.counts()), frequency)


def draw_splits(
    classes: Factor, train_fraction: float, seeds: list[np.random.SeedSequence]
) -> tuple[Bools, Ints]:
    """Mark each split's training samples (splits x samples), and draw it a `random_state`."""
    sizes = classes.counts()
    # Halves round up, also where binary leaves them just short, as with 0.7 * 45.
    n_train = np.clip(np.floor(train_fraction * sizes + 0.5 + 1e-9), 2, sizes - 1)
    leads_class = np.concatenate([np.arange(n) < k for n, k in zip(sizes, n_train, strict=True)])
    train = np.empty((len(seeds), len(classes.codes)), dtype=bool)
    states = np.empty(len(seeds), dtype=np.intp)
    for split, stream in enumerate(map(np.random.default_rng, seeds)):
        train[split, np.lexsort((stream.random(train.shape[1]), classes.codes))] = leads_class
        states[split] = stream.integers(2**31)
    return train, states


_MEASURES = ("accuracy", "sensitivity", "specificity", "balanced_accuracy", "auc")


class _Task(NamedTuple):
    """What all splits have in common, apart from the data."""

    members: Bools
    """Classes x samples."""
    top_n: int
    classifier: Any
    names: pd.Index | None


def _as_classes(y: Any, data: Matrix) -> Factor:
    classes = as_factor(y, "y", data.rows, len(data.columns)).drop_unused()
    require_labelled(classes.codes, data.rows, "y")
    if len(classes.levels) < 2:
        raise ValueError(f"y has one class, {a_few(classes.levels)}; give at least two.")
    if (small := classes.counts() < 3).any():
        raise ValueError(
            f"y has under 3 samples of class(es) {a_few(classes.levels[small])}, too few to train "
            "on two and test on one; merge them or leave them out."
        )
    return classes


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
    """Group the splits so that those of a group share a training sample, as `top_genes` needs."""
    pending = np.arange(len(train))
    while len(pending):
        shared = train[pending, train[pending].sum(axis=0).argmax()]
        group, pending = pending[shared], pending[~shared]
        yield from (group[part] for part in blocks(len(group), 1, cells=most))


def _run_splits(
    values: Floats, task: _Task, train: Bools, states: Ints
) -> tuple[Floats, Ints | None]:
    """The measures (splits x classes x measures), and the chosen genes unless all are used."""
    members, n_genes = task.members, values.shape[1]
    shape = len(train), len(members)
    mirrored = len(members) == 2  # The second class against the rest is the first, reversed.
    genes: Ints = np.arange(n_genes)
    if task.top_n < n_genes:
        genes = top_genes(values, train, members[:1] if mirrored else members, task.top_n)
    genes = np.broadcast_to(genes, (*shape, task.top_n))

    truth = np.array([members[:, ~split] for split in train])
    calls, scores = np.empty_like(truth), np.empty(truth.shape)
    for cell in np.ndindex(shape):
        split, k = cell
        problem = values, train[split], members[k], genes[cell]
        if task.classifier is None:
            scores[cell] = -scores[split, 0] if mirrored and k else diagonal_lda(*problem)
            calls[cell] = scores[cell] > 0
        else:
            from omiclass.evaluation.classifiers import fit_and_test

            calls[cell], scores[cell] = fit_and_test(
                task.classifier, *problem, task.names, int(states[split])
            )
    return measure(truth, calls, scores), genes if task.top_n < n_genes else None


def measure(truth: Bools, calls: Bools, scores: Floats) -> Floats:
    """The `_MEASURES`, in place of the last axis, which holds the test samples."""
    n_in, n_out = truth.sum(axis=-1), (~truth).sum(axis=-1)
    sensitivity = (calls & truth).sum(axis=-1) / n_in
    specificity = (~calls & ~truth).sum(axis=-1) / n_out
    ranks = rank_rows(scores.reshape(-1, scores.shape[-1])).reshape(scores.shape)
    auc = ((ranks * truth).sum(axis=-1) - n_in * (n_in + 1) / 2) / (n_in * n_out)
    accuracy, balanced = (calls == truth).mean(axis=-1), (sensitivity + specificity) / 2
    return np.stack([accuracy, sensitivity, specificity, balanced, auc], axis=-1)


def _tables(measures: Floats, levels: pd.Index, sizes: Ints) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The summary and the iterations."""
    n_splits = len(measures)
    means = measures.mean(axis=0)
    sds = measures.std(axis=0, ddof=1) if n_splits > 1 else np.full_like(means, np.nan)
    names = [*_MEASURES, *(f"{name}_sd" for name in _MEASURES)]
    summary = pd.DataFrame(np.hstack([means, sds]), index=levels, columns=names)
    summary.insert(0, "n", sizes)
    splits, codes = np.divmod(np.arange(n_splits * len(levels)), len(levels))
    columns = dict(zip(_MEASURES, measures.reshape(len(codes), -1).T, strict=True))
    return summary, pd.DataFrame({"split": splits, "class": levels[codes], **columns})
