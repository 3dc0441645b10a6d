"""Test classifiers, as they are used, on samples that played no part in their training."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn import get_config

from omiclass.core.jobs import run_jobs, spawn_seeds
from omiclass.core.samples import as_samples
from omiclass.evaluation.fitting import Calls, Outcome, require_classifier, run_split
from omiclass.evaluation.results import Evaluation, tabulate
from omiclass.evaluation.splits import between_cohorts, within_cohort
from rbase_py.plumbing.arrays import Ints
from rbase_py.plumbing.messages import warn


def evaluate(
    X: Any,
    y: Any,
    models: Any,
    groups: Any = None,
    *,
    test: tuple[Any, ...] | None = None,
    layer: str | None = None,
    n_splits: int | None = None,
    seed: int | None = None,
    n_jobs: int | None = 1,
) -> Evaluation:
    """Compare classifiers by cross-validation on shared splits, or on a second cohort.

    Each model is cloned and fitted whole in every split, so its normalising, selection and
    calibration never see a held-out sample.

    Parameters
    ----------
    X : container of shape (n_samples, n_features)
        An array, any data frame, a sparse matrix, AnnData, an h5ad file or a Dask array.
    y : array-like of shape (n_samples,), or str
        A Series is aligned by sample name. A string names a column of AnnData's `obs`.
        Each class needs three patients.
    models : scikit-learn classifier, or a list or dict of them
        A dict's keys name the methods; otherwise their classes do.
    groups : array-like of shape (n_samples,), str or False, optional
        Each sample's patient or batch, given as `y` is. A group stays on one side of every split,
        and is passed to any `fit` that takes it. Copies, near copies and the samples that a column
        of `obs` plainly gives to one patient are kept together too. False groups nothing.
    test : (X, y) or (X, y, groups), optional
        A second cohort. The models are then trained once, on the features that both cohorts have.
        Test samples that share a group with a training sample are left out.
    layer : str, optional
        The layer of an AnnData to use.
    n_splits : int, optional
        Rounded up to whole rounds of five to ten folds. By default two rounds of ten, or for
        over 500 patients one of five.
    seed : int, optional
        Fixes the splits, and any `random_state` of a model that is None. Without one, the result
        is still the same on every run.
    n_jobs : int, default 1
        joblib workers, or -1 for all. It does not change the result.

    Returns
    -------
    Evaluation
        `overall`, `summary`, `confusion`, `predictions`, `selection_frequency` and `comparison`.
        Print it for a short report, or call its `plot`.

    Examples
    --------
    >>> from omiclass import CCMClassifier, LPSClassifier, load_golub
    >>> result = evaluate(*load_golub(), [CCMClassifier(), LPSClassifier()])
    >>> result.comparison.ahead
    False
    """
    models = _by_name(models)
    samples = as_samples(X, layer).loaded()
    if test is None:
        study = within_cohort(samples, y, groups, n_splits, seed)
    elif n_splits is None:
        study = between_cohorts(samples, y, groups, test, layer)
    else:
        raise ValueError("A second cohort is tested without splits; leave their number out.")

    values = study.samples.values
    study = study._replace(samples=replace(study.samples, values=None, sheet=None))
    jobs = [
        (values, study, name, model, split, int(one.generate_state(1)[0] >> 1), get_config())
        for split, one in enumerate(spawn_seeds(seed, len(study.splits)))
        for name, model in models.items()
    ]
    done = run_jobs(run_split, jobs, n_jobs, "Fits")
    outcomes = {name: done[at :: len(models)] for at, name in enumerate(models)}
    _pass_on_warnings(outcomes)
    calls = {name: _by_round(splits, study.truth.splits) for name, splits in outcomes.items()}
    shares = np.mean([[one.chosen for one in splits] for splits in outcomes.values()], axis=1)
    methods = pd.Index(list(models), name="method", tupleize_cols=False)
    return tabulate(study.truth, calls, pd.DataFrame(shares.T, study.samples.columns, methods))


def _by_name(models: Any) -> dict[Any, Any]:
    if not isinstance(models, Mapping):
        models = list(models) if isinstance(models, list | tuple) else [models]
        kinds = [type(model).__name__ for model in models]
        numbered = [f"{kind} {kinds[: at + 1].count(kind)}" for at, kind in enumerate(kinds)]
        names = np.where(pd.Index(kinds).duplicated(keep=False), numbered, kinds).tolist()
        models = dict(zip(names, models, strict=True))
    if not models:
        raise ValueError("models is empty; give a classifier, such as AutoClassifier().")
    for model in models.values():
        require_classifier(model, "One of models")
    return dict(models)


def _pass_on_warnings(outcomes: dict[Any, list[Outcome]]) -> None:
    """Give each method's warnings of one split, and those that methods share only once."""
    methods = defaultdict(list)
    for name, splits in outcomes.items():
        if said := [one.warnings for one in splits if one.warnings]:
            where = f", in {len(said)} of {len(splits)} splits, such as" if len(splits) > 1 else ""
            methods[f"{where}: {' '.join(dict.fromkeys(said[0]))}"].append(str(name))
    for message, names in methods.items():
        warn(", ".join(names) + message)


def _by_round(outcomes: list[Outcome], splits: Ints) -> Calls:
    """Put the splits' calls back in the order of the samples, round by round."""
    places = np.argsort(np.argsort(splits, axis=None, kind="stable")).reshape(splits.shape)
    fields = zip(*(one.calls for one in outcomes), strict=True)
    return Calls(*(np.concatenate(parts)[places] for parts in fields))
