"""What `evaluate` returns, and how its tables are made from the held-out calls."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from lps_py._for_omiclass import UNCLASS
from omiclass.core.groups import count_groups
from omiclass.evaluation.fitting import Calls
from omiclass.evaluation.measures import MEASURES, Interval, Truth, measure
from rbase_py.semantics.record import Record

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_EPSILON = np.finfo(float).eps
"""scikit-learn's bound on probabilities, which keeps the log loss finite."""


class Comparison(Record):
    """The best method against the next, on the same patients."""

    best: Any
    runner_up: Any
    difference: float
    """In balanced accuracy, with its 95% interval from `low` to `high`."""
    low: float
    high: float
    p_value: float
    ahead: bool
    """Whether the interval lies above 0."""

    def __str__(self) -> str:
        verdict = "is ahead of" if self.ahead else "is not clearly ahead of"
        return (
            f"{self.best} {verdict} {self.runner_up}: {self.difference:+.3f} in balanced accuracy "
            f"(95% interval {self.low:+.3f} to {self.high:+.3f}, p = {self.p_value:.2g})."
        )


class Evaluation(Record):
    """The result of `evaluate`. In every table, the best method comes first."""

    overall: pd.DataFrame
    """By method: `n`, `patients`, `balanced_accuracy` and `accuracy` with the `_low` and `_high`
    ends of their 95% intervals, the classes' mean `auc`, and `log_loss`."""
    summary: pd.DataFrame
    """By method and class: `n`, the measures against the rest, their `_sd` over the splits,
    intervals, and `patients`."""
    confusion: pd.DataFrame
    """By method and true class: the number of samples that got each call, in the mean round."""
    predictions: pd.DataFrame
    """A row for each `method`, `sample` and `round`: its `group`, the `split` that held it out,
    the `truth`, the called `class`, `prob_CLASS` for each class, and the model's `note`."""
    selection_frequency: pd.DataFrame
    """Features x methods: the share of splits in which the model used the feature."""
    comparison: Comparison | None
    """None for a single method."""
    scores: pd.DataFrame
    """What `auc` ranks by, in the rows of `predictions`: each class's log-odds, or else the
    model's `decision_function`."""

    def __str__(self) -> str:
        overall, splits = self.overall, self.predictions["split"].nunique()
        n, patients = overall[["n", "patients"]].iloc[0]
        groups = f" in {patients} groups" if patients < n else ""
        setting = " of a second cohort" if splits == 1 else f", by {splits} splits"
        table = overall[["auc", "log_loss"]].set_axis(["AUC", "Log loss"], axis=1)
        table.insert(0, "Balanced accuracy", _with_interval(overall, "balanced_accuracy"))
        text = table.rename_axis(None).to_string(float_format="%.3f", na_rep="-")
        text = f"Tested on {n} samples{groups}{setting}, with 95% intervals.\n{text}"
        return text if self.comparison is None else f"{text}\n{self.comparison}"

    def plot(self, method: Any = None) -> Figure:
        """Draw the ranking, and a method's confusion matrix, ROC curves and calibration curve.

        The method is the best one unless it is named.
        """
        from omiclass.evaluation.figure import plot_evaluation

        return plot_evaluation(self, method)


def tabulate(truth: Truth, calls: dict[Any, Calls], frequency: pd.DataFrame) -> Evaluation:
    """Rank the methods by their calls. `frequency` is their `selection_frequency`."""
    by_class = {name: _by_class(truth, one) for name, one in calls.items()}
    rows = [_overall(truth, calls[name], by_class[name]) for name in calls]
    overall = pd.DataFrame(rows, frequency.columns)
    # Rounded, so that the log loss and not the order of a sum decides between equals.
    order = np.lexsort((overall["log_loss"], -overall["balanced_accuracy"].round(9)))
    ranked, levels = overall.index[order], truth.classes.levels

    def stack(tables: list[pd.DataFrame]) -> pd.DataFrame:
        return pd.concat(tables, keys=ranked, names=["method"])

    comparison = None
    if len(ranked) > 1:
        best, second = (calls[name].codes == truth.classes.codes for name in ranked[:2])
        lead, p_value = truth.design().lead(best, second, truth.weights())
        comparison = Comparison(ranked[0], ranked[1], *lead, p_value, ahead=lead.low > 0)
    names = levels  # Of the calls; code -1 picks the last.
    if any((one.codes < 0).any() for one in calls.values()):
        names = pd.Index([*levels, UNCLASS], tupleize_cols=False)
    predictions = stack([_predictions(truth, calls[name], names) for name in ranked])
    return Evaluation(
        overall.iloc[order],
        stack([by_class[name] for name in ranked]),
        stack([_confusion(truth, calls[name], names) for name in ranked]),
        predictions.reset_index("method").reset_index(drop=True),
        frequency.iloc[:, order],
        comparison,
        pd.DataFrame(
            np.vstack([one for name in ranked for one in calls[name].scores]), columns=levels
        ),
    )


def _by_class(truth: Truth, calls: Calls) -> pd.DataFrame:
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
    rows = []
    for k, member in enumerate(members):
        hits, mean = called[:, k] == member, dict(zip(MEASURES, means[k], strict=True))
        spread = pd.DataFrame([one[k] for one in by_split], columns=MEASURES).std()
        row = {"n": member.sum(), **mean, **spread.add_suffix("_sd")}
        row |= _columns("sensitivity", design.share(hits, member.astype(float)))
        row |= _columns("specificity", design.share(hits, (~member).astype(float)))
        rows.append(row | _columns("auc", design.auc(mean["auc"], member, hits)))
    table = pd.DataFrame(rows, levels.rename("class"))
    return table.assign(patients=count_groups(truth.classes, truth.groups))


def _overall(truth: Truth, calls: Calls, by_class: pd.DataFrame) -> dict[str, Any]:
    """The measures over all classes."""
    codes, design, weights = truth.classes.codes, truth.design(), truth.weights()
    hits = calls.codes == codes
    of_truth = calls.probabilities[:, np.arange(len(codes)), codes] / calls.probabilities.sum(2)
    losses = -np.log(of_truth.clip(_EPSILON, 1 - _EPSILON)).mean(axis=0)
    return {
        "n": len(codes),
        "patients": len(np.unique(truth.groups)),
        **_columns("balanced_accuracy", design.share(hits, weights)),
        **_columns("accuracy", design.share(hits, np.ones(len(codes)))),
        "auc": by_class["auc"].mean(),
        "log_loss": np.average(losses, weights=weights),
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
    return pd.DataFrame(
        {
            "sample": truth.names.to_flat_index()[sample],
            "group": truth.groups[sample],
            "round": rounds,
            "split": truth.splits.ravel(),
            "truth": levels[truth.classes.codes[sample]],
            "class": names[calls.codes.ravel()],
            **{f"prob_{x}": calls.probabilities[..., k].ravel() for k, x in enumerate(levels)},
            "note": calls.notes.ravel(),
        }
    )


def _columns(name: str, interval: Interval) -> dict[str, float]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), interval, strict=True))


def _with_interval(table: pd.DataFrame, name: str) -> list[str]:
    rows = table[[name, f"{name}_low", f"{name}_high"]].to_numpy()
    return ["{:.3f} ({:.3f} to {:.3f})".format(*row) for row in rows]
