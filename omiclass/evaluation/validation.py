"""Test classifiers, as they are used, on samples that played no part in their training."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from sklearn import get_config
from sklearn.frozen import FrozenEstimator
from sklearn.utils.validation import check_is_fitted

from mpda_py._for_omiclass import as_prior
from omiclass.core.jobs import run_jobs, spawn_seeds
from omiclass.core.samples import as_samples
from omiclass.evaluation.findings import findings
from omiclass.evaluation.fitting import Calls, require_classifier, run_split
from omiclass.evaluation.results import Evaluation
from omiclass.evaluation.sizes import Sizes, by_size, size_table
from omiclass.evaluation.splits import (
    Study,
    between_cohorts,
    has_layers,
    leave_batches_out,
    within_cohort,
    without_training,
)
from omiclass.evaluation.tables import ByMethod, tabulate, with_batches, with_other_classes
from rbase_py.plumbing.arguments import as_number
from rbase_py.plumbing.arrays import Ints
from rbase_py.plumbing.messages import a_few, quietly, warn
from rbase_py.semantics.factor import Factor


def evaluate(
    X: Any,
    y: Any,
    models: Any,
    groups: Any = None,
    *,
    batches: Any = None,
    test: tuple[Any, ...] | None = None,
    top_n: Sequence[int] | None = None,
    priors: Any = None,
    cut: float = 0.9,
    sensitivity: float = 0.9,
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
        A dict's keys name the methods; otherwise their classes do. A fitted model in
        scikit-learn's `FrozenEstimator` is tested as it is, on all the samples.
    groups : array-like of shape (n_samples,), str or False, optional
        Each sample's patient or batch, given as `y` is. A group stays on one side of every split,
        and is passed to any `fit` that takes it. Copies, near copies and the samples that a column
        of `obs` plainly gives to one patient are kept together too. False groups nothing.
    batches : array-like of shape (n_samples,), str or False, optional
        Each tested sample's batch or site, given as `y` is, for the accuracy within and between
        batches. By default a column of `obs` that is plainly headed as the batch.
    test : (X, y) or (X, y, groups), optional
        A second cohort. The models are then trained once, on the features that both cohorts have.
        Test samples that share a group with a training sample are left out.
    top_n : list of int, optional
        The sizes of panel to compare, for one `AutoClassifier`. They name the methods. A size
        above the number of features becomes that number.
    priors : mapping of class to number, optional
        The classes' prevalences, for `ppv` and `npv`. By default those of the cohort.
    cut : float, default 0.9
        The probability from which a sample counts as `called`. It changes no other measure.
    sensitivity : float, default 0.9
        The one at which `specificity_at_sensitivity` is read from the ROC curve.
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
        `overall`, `summary`, `confusion`, `predictions`, `findings` and more. Print it for a
        short report, or call its `plot`.

    Examples
    --------
    >>> from omiclass import CCMClassifier, LPSClassifier, load_golub
    >>> result = evaluate(*load_golub(), [CCMClassifier(), LPSClassifier()])
    >>> result.comparison.ahead
    False
    """
    models = _by_name(models)
    cut, sensitivity = as_number(cut, "cut", 0, 1), as_number(sensitivity, "sensitivity", 0, 1)
    finished = [model.estimator for model in models.values() if isinstance(model, FrozenEstimator)]
    if n_splits is not None and (finished or test is not None):
        raise ValueError("A second cohort is tested without splits; leave their number out.")
    if layer is None and finished and has_layers(X):
        layer = getattr(finished[0], "layer", None)
    samples, others = as_samples(X, layer).loaded(), None
    if finished:
        levels = _classes_of(finished, alone=test is None and len(finished) == len(models))
        study, others = without_training(samples, y, groups, batches, levels)
    elif test is None:
        study = within_cohort(samples, y, groups, batches, n_splits, seed)
    else:
        study = between_cohorts(samples, y, groups, batches, test, layer)
    truth, n_features = study.truth, len(study.samples.columns)
    models = models if top_n is None else by_size(models, top_n, n_features)
    settings = {
        "design": "finished model" if finished else "second cohort" if test else "cross-validation",
        "models": {name: repr(_unfrozen(model)) for name, model in models.items()},
        "descriptions": {name: getattr(one, "description", "") for name, one in models.items()},
        "features": n_features,
        "rounds": len(truth.splits),
        "folds": len(study.splits) // len(truth.splits),
        "seed": seed,
        "batches": None if truth.batches is None else truth.batches.name,
        "priors": _prevalences(priors, truth.classes),
        "cut": cut,
        "sensitivity": sensitivity,
    }
    calls = _run(study, models, seed, n_jobs)
    result = tabulate(truth, calls, settings)
    probabilities = calls[result.overall.index[0]].probabilities.mean(axis=0)
    result = replace(result, findings=tuple(chain(*findings(truth, probabilities, samples))))
    with quietly():  # The models have given their warnings once.
        if others is not None:
            result = with_other_classes(result, others.truth, _run(others, models, seed, n_jobs))
        if truth.batches is not None:
            apart = leave_batches_out(study)
            between = _run(apart, models, seed, n_jobs) if apart else {}
            result = with_batches(result, truth, calls, between)
    sizes = None if top_n is None else size_table(result.overall, truth, calls)
    return replace(result, sizes=sizes)


def _prevalences(priors: Any, classes: Factor) -> dict[Any, float] | None:
    if (shares := as_prior(priors, classes.levels, "priors")) is None:
        return None
    if len(absent := classes.levels[classes.counts() == 0]):
        raise ValueError(f"No sample is of class(es) {a_few(absent)}; leave the priors out.")
    return dict(zip(classes.levels, shares.tolist(), strict=True))


def _run(study: Study, models: dict[Any, Any], seed: Any, n_jobs: Any) -> ByMethod:
    """Each model's calls over all the splits."""
    values, truth = study.samples.values, study.truth._replace(sheet=None)
    study = study._replace(samples=replace(study.samples, values=None, sheet=None), truth=truth)
    together = [models] if isinstance(models, Sizes) else [{x: models[x]} for x in models]
    jobs = [
        (values, study, some, at, int(one.generate_state(1)[0] // 2), get_config())
        for at, one in enumerate(spawn_seeds(seed, len(study.splits)))
        for some in together
    ]
    calls, warnings = zip(*chain(*run_jobs(run_split, jobs, n_jobs, "Fits")), strict=True)
    own = {name: slice(at, None, len(models)) for at, name in enumerate(models)}
    _pass_on_warnings({name: warnings[part] for name, part in own.items()})
    return {name: _by_round(calls[part], truth.splits) for name, part in own.items()}


def _classes_of(finished: list[Any], alone: bool) -> pd.Index:
    for model in finished:
        check_is_fitted(model)
    if not alone or len({frozenset(model.classes_) for model in finished}) > 1:
        raise ValueError("Test a finished model on X, alone or beside finished ones like it.")
    return pd.Index(finished[0].classes_)


def _unfrozen(model: Any) -> Any:
    return model.estimator if isinstance(model, FrozenEstimator) else model


def _by_name(models: Any) -> dict[Any, Any]:
    if not isinstance(models, Mapping):
        models = list(models) if isinstance(models, list | tuple) else [models]
        kinds = [type(_unfrozen(model)).__name__ for model in models]
        numbered = [f"{kind} {kinds[: at + 1].count(kind)}" for at, kind in enumerate(kinds)]
        names = np.where(pd.Index(kinds).duplicated(keep=False), numbered, kinds).tolist()
        models = dict(zip(names, models, strict=True))
    if not models:
        raise ValueError("models is empty; give a classifier, such as AutoClassifier().")
    for model in models.values():
        require_classifier(model, "One of models")
    return dict(models)


def _pass_on_warnings(warnings: dict[Any, Sequence[list[str]]]) -> None:
    """Give each method's warnings of one split, and those that methods share only once."""
    methods = defaultdict(list)
    for name, splits in warnings.items():
        if said := [one for one in splits if one]:
            where = f", in {len(said)} of {len(splits)} splits, such as" if len(splits) > 1 else ""
            methods[f"{where}: {' '.join(dict.fromkeys(said[0]))}"].append(str(name))
    for message, names in methods.items():
        warn(", ".join(names) + message)


def _by_round(calls: Sequence[Calls], splits: Ints) -> Calls:
    """Put the splits' calls back in the order of the samples, round by round."""
    places = np.argsort(np.argsort(splits, axis=None, kind="stable")).reshape(splits.shape)
    *by_sample, features = zip(*calls, strict=True)
    codes, probabilities, scores, notes = (np.concatenate(parts)[places] for parts in by_sample)
    return Calls(codes, probabilities, scores, notes, sum(features) / len(calls))
