"""From held-out calls to the tables of an `Evaluation`."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lps_py._for_omiclass import UNCLASS
from omiclass.evaluation.fitting import Calls
from omiclass.evaluation.measures import (
    MEASURES,
    Interval,
    Truth,
    calibration_slope,
    measure,
    specificity_at,
)
from omiclass.evaluation.results import Comparison, Evaluation
from rbase_py.plumbing.messages import a_few

_EPSILON = np.finfo(float).eps
"""scikit-learn's bound on probabilities, which keeps the log loss finite."""
ByMethod = dict[Any, Calls]


def tabulate(truth: Truth, calls: ByMethod, settings: dict[str, Any]) -> Evaluation:
    """Rank the methods by their calls: within batches, if any batch has several classes."""
    by_class = {name: _by_class(truth, one, settings) for name, one in calls.items()}
    rows = [_overall(truth, calls[name], by_class[name], settings["cut"]) for name in calls]
    overall = pd.DataFrame(rows, pd.Index(list(calls), name="method", tupleize_cols=False))
    weights, ranked_by = truth.ranking()
    hits = [one.codes == truth.classes.codes for one in calls.values()]
    shares = np.average(np.mean(hits, axis=1), axis=1, weights=weights)
    # Rounded, so that the log loss and not the order of a sum decides between equals.
    order = np.lexsort((overall["log_loss"], -shares.round(9)))
    ranked, levels = overall.index[order], truth.classes.levels
    comparison = None
    if len(ranked) > 1:
        lead, p_value = truth.design().lead(hits[order[0]], hits[order[1]], weights)
        comparison = Comparison(ranked[0], ranked[1], *lead, p_value, lead.low > 0, ranked_by)
    names = _call_names(levels, calls)
    predictions = _stack([_predictions(truth, calls[name], names) for name in ranked], ranked)
    features = pd.concat([calls[name].features for name in ranked], axis=1)
    scores = np.vstack([one for name in ranked for one in calls[name].scores])
    return Evaluation(
        overall.iloc[order],
        _stack([by_class[name] for name in ranked], ranked),
        _stack([_confusion(truth, calls[name], names) for name in ranked], ranked),
        predictions.reset_index("method").reset_index(drop=True),
        features[["chosen"]].fillna(0).set_axis(ranked, axis=1),
        comparison,
        pd.DataFrame(scores, columns=levels),
        importances=features[["importance"]].set_axis(ranked, axis=1),
        settings=settings,
    )


def with_batches(result: Evaluation, truth: Truth, calls: ByMethod, apart: ByMethod) -> Evaluation:
    """Add the figures by batch. `apart` holds any calls of models that never saw the batch."""
    codes, design, ranked = truth.classes.codes, truth.design(), result.overall.index
    rows, tables = [], []
    for name in ranked:
        hits = calls[name].codes == codes
        between = apart[name].codes == codes if apart else np.full((1, len(codes)), np.nan)
        within, chance = truth.within_batches(hits, codes)
        row = _columns("within_batches", within) | {"within_batches_chance": chance}
        rows.append(row | _columns("between_batches", design.share(between, truth.weights())))
        table = pd.DataFrame({"balanced_accuracy": hits.mean(0), "between_batches": between[0]})
        cells = table.groupby([pd.Index(truth.batches, name="batch"), codes])
        sizes = cells.size().groupby("batch").agg(n="sum", classes="size")
        tables.append(sizes.join(cells.mean().groupby("batch").mean()))
    overall = result.overall.join(pd.DataFrame(rows, ranked))
    return replace(result, overall=overall, batches=_stack(tables, ranked))


def with_other_classes(result: Evaluation, truth: Truth, calls: ByMethod) -> Evaluation:
    """Add the calls of the samples whose classes a finished model lacks."""
    names, ranked = _call_names(result.scores.columns, calls), result.overall.index
    tables = [_confusion(truth, calls[name], names) for name in ranked]
    called = ", ".join(f"{n:.0f} called {call}" for call, n in tables[0].sum().items() if n)
    lacking = f"{len(truth.names)} sample(s) are of class(es) that the model lacks"
    finding = f"{lacking} ({a_few(truth.classes.levels)}), and are counted apart: {called}."
    findings = (finding, *result.findings)
    return replace(result, other_classes=_stack(tables, ranked), findings=findings)


def _by_class(truth: Truth, calls: Calls, settings: dict[str, Any]) -> pd.DataFrame:
    """Each class against the rest: the measures, their spread over the splits, and intervals."""
    levels, design = truth.classes.levels, truth.design()
    codes = np.arange(len(levels))[:, None]
    members = truth.classes.codes == codes
    called, scores = calls.codes[:, None] == codes, calls.scores.transpose(0, 2, 1)
    means = measure(members, called, scores).mean(axis=0)  # Over the rounds.
    by_split = [
        measure(members[:, held], called[at][:, held], scores[at][:, held])
        for at, splits in enumerate(truth.splits)
        for held in splits == np.unique(splits)[:, None]
    ]
    priors, sensitivity = settings["priors"], settings["sensitivity"]
    weights = truth.weights(truth.classes.counts() if priors is None else list(priors.values()))
    rows = []
    for k, member in enumerate(members):
        hits, mean = called[:, k] == member, dict(zip(MEASURES, means[k], strict=True))
        spread = pd.DataFrame([one[k] for one in by_split], columns=MEASURES).std()
        row = {"n": member.sum(), **mean, **spread.add_suffix("_sd")}
        row |= _columns("sensitivity", design.share(hits, member.astype(float)))
        row |= _columns("specificity", design.share(hits, (~member).astype(float)))
        row |= _columns("auc", design.auc(mean["auc"], member, hits))
        row["patients"] = len(np.unique(truth.groups[member]))
        row["ppv"] = _share(member, np.where(called[:, k], weights, 0))
        row["npv"] = _share(~member, np.where(called[:, k], 0, weights))
        row["specificity_at_sensitivity"] = specificity_at(sensitivity, scores[:, k], member)
        if truth.batches is not None:
            row["within_batches"] = truth.within_batches(hits, member.astype(int))[0].estimate
        rows.append(row)
    return pd.DataFrame(rows, levels.rename("class"))


def _overall(truth: Truth, calls: Calls, by_class: pd.DataFrame, cut: float) -> dict[str, Any]:
    """The measures over all classes. Those of probabilities are NaN for a model without any."""
    codes, design, weights = truth.classes.codes, truth.design(), truth.weights()
    hits, members = calls.codes == codes, codes[:, None] == np.arange(len(by_class))
    of_truth = calls.probabilities[:, members] / calls.probabilities.sum(axis=2)
    # With two classes, the customary Brier score counts only one of the two equal errors.
    errors = np.square(calls.probabilities - members).sum(axis=2) / (2 if len(by_class) == 2 else 1)
    called = (calls.codes >= 0) & (calls.probabilities.max(axis=2) >= cut)
    return {
        "n": len(codes),
        "patients": len(np.unique(truth.groups)),
        **_columns("balanced_accuracy", design.share(hits, weights)),
        **_columns("accuracy", design.share(hits, np.ones(len(codes)))),
        "auc": by_class["auc"].mean(),
        "log_loss": np.average(-np.log(of_truth.clip(_EPSILON)).mean(axis=0), weights=weights),
        "brier": np.average(errors.mean(axis=0), weights=weights),
        "calibration_slope": calibration_slope(calls.probabilities, members, weights),
        "called": np.nan if np.isnan(errors).any() else called.mean(),
        "called_accuracy": _share(hits, called),
    }


def _confusion(truth: Truth, calls: Calls, names: pd.Index) -> pd.DataFrame:
    """The samples of each class (row) that got each call, in the mean round."""
    levels = truth.classes.levels
    counts = np.zeros((len(levels), len(names)))
    np.add.at(counts, (truth.classes.codes, calls.codes), 1)
    return pd.DataFrame(counts / len(calls.codes), levels.rename("class"), names.rename("call"))


def _predictions(truth: Truth, calls: Calls, names: pd.Index) -> pd.DataFrame:
    """One row for each round and sample."""
    levels = truth.classes.levels
    rounds, sample = np.indices(truth.splits.shape).reshape(2, -1)
    columns = {
        "sample": truth.names.to_flat_index()[sample],
        "group": truth.groups[sample],
        "round": rounds,
        "split": truth.splits.ravel(),
        "truth": levels[truth.classes.codes[sample]],
        "class": names[calls.codes.ravel()],
        **{f"prob_{x}": calls.probabilities[..., k].ravel() for k, x in enumerate(levels)},
    }
    return pd.DataFrame(columns).assign(note=calls.notes.ravel())


def _columns(name: str, interval: Interval) -> dict[str, float]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), interval, strict=True))


def _share(marks: np.ndarray, weights: np.ndarray) -> float:
    return float(weights.sum(where=marks) / weights.sum()) if weights.any() else np.nan


def _stack(tables: list[pd.DataFrame], methods: pd.Index) -> pd.DataFrame:
    return pd.concat(tables, keys=methods, names=["method"])


def _call_names(levels: pd.Index, calls: dict[Any, Calls]) -> pd.Index:
    """The classes, and last, for code -1, "UNCLASS" if any sample got no call."""
    all_called = all((one.codes >= 0).all() for one in calls.values())
    return levels if all_called else pd.Index([*levels, UNCLASS], tupleize_cols=False)
