"""Test classifiers, as they are used, on samples that played no part in their training."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn import get_config

from omiclass.core.jobs import as_n_jobs, run_jobs, spawn_seeds
from omiclass.core.samples import as_samples
from omiclass.evaluation import measures
from omiclass.evaluation.calls import Calls, Outcome, Study, run_split
from omiclass.evaluation.classifiers import require_classifier
from omiclass.evaluation.cohorts import Plan, between_cohorts, within_cohort
from omiclass.evaluation.results import Comparison, Evaluation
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
    models, n_jobs = _by_name(models), as_n_jobs(n_jobs)
    samples = as_samples(X, layer).loaded()
    if test is None:
        plan = within_cohort(samples, y, groups, n_splits, seed)
    elif n_splits is None:
        plan = between_cohorts(samples, y, groups, test, layer)
    else:
        raise ValueError("A second cohort is tested without splits; leave their number out.")

    shell = replace(plan.samples, values=None, sheet=None)
    study = Study(shell, plan.classes, plan.groups, plan.new, get_config())
    states = [int(one.generate_state(1)[0] >> 1) for one in spawn_seeds(seed, len(plan.splits))]
    jobs = [
        (plan.samples.values, study, name, model, train, held_out, state)
        for (train, held_out), state in zip(plan.splits, states, strict=True)
        for name, model in models.items()
    ]
    done = run_jobs(run_split, jobs, n_jobs, "Fits")
    outcomes = {name: done[at :: len(models)] for at, name in enumerate(models)}
    _pass_on_warnings(outcomes)
    return _report(plan, outcomes)


def _by_name(models: Any) -> dict[Any, Any]:
    if not isinstance(models, Mapping):
        models = list(models) if isinstance(models, list | tuple) else [models]
        kinds = [type(model).__name__ for model in models]
        models = {
            kind if kinds.count(kind) == 1 else f"{kind} {kinds[: at + 1].count(kind)}": model
            for at, (kind, model) in enumerate(zip(kinds, models, strict=True))
        }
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
            where = f", in {len(said)} of {len(splits)} splits, such as" * (len(splits) > 1)
            methods[f"{where}: {' '.join(dict.fromkeys(said[0]))}"].append(str(name))
    for message, names in methods.items():
        warn(", ".join(names) + message)


def _report(plan: Plan, outcomes: dict[Any, list[Outcome]]) -> Evaluation:
    truth = plan.truth
    calls = {name: _by_round(splits, truth.splits) for name, splits in outcomes.items()}
    classes = {name: measures.by_class(truth, one) for name, one in calls.items()}
    rows = [measures.overall(truth, calls[name], classes[name]) for name in calls]
    overall = pd.DataFrame(rows, pd.Index(list(calls), name="method", tupleize_cols=False))
    # Rounded, so that the log loss and not the order of a sum decides between equals.
    overall = overall.iloc[
        np.lexsort((overall["log_loss"], -overall["balanced_accuracy"].round(9)))
    ]
    ranked, levels = overall.index, truth.classes.levels

    def stack(tables: list[pd.DataFrame]) -> pd.DataFrame:
        return pd.concat(tables, keys=ranked, names=["method"])

    comparison = None
    if len(ranked) > 1:
        best, second = (calls[name].codes == truth.classes.codes for name in ranked[:2])
        lead, p_value = truth.design().lead(best, second, truth.weights())
        comparison = Comparison(ranked[0], ranked[1], *lead, p_value, ahead=lead.low > 0)
    width = len(levels) + any((one.codes < 0).any() for one in calls.values())
    predictions = stack([measures.predictions(truth, calls[name]) for name in ranked])
    shares = [np.mean([one.chosen for one in outcomes[name]], axis=0) for name in ranked]
    scores = np.array([calls[name].scores for name in ranked])
    return Evaluation(
        overall,
        stack([classes[name] for name in ranked]),
        stack([measures.confusion(truth, calls[name], width) for name in ranked]),
        predictions.reset_index("method").reset_index(drop=True),
        pd.DataFrame(np.transpose(shares), plan.samples.columns, ranked),
        comparison,
        pd.DataFrame(scores.reshape(-1, len(levels)), columns=levels),
    )


def _by_round(outcomes: list[Outcome], splits: Ints) -> Calls:
    """Put the splits' calls back in the order of the samples, round by round."""
    places = np.argsort(np.argsort(splits, axis=None, kind="stable")).reshape(splits.shape)
    fields = zip(*(one.calls for one in outcomes), strict=True)
    return Calls(*(np.concatenate(parts)[places] for parts in fields))
