"""What `evaluate` returns, and how it reads in words."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from omiclass.evaluation.measures import Interval
from rbase_py.plumbing.files import FilePath
from rbase_py.semantics.record import Record

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Comparison(Record):
    """The best method against the next, on the same patients."""

    best: Any
    runner_up: Any
    difference: float
    """In the `measure`, with its 95% interval from `low` to `high`."""
    low: float
    high: float
    p_value: float
    ahead: bool
    """Whether the interval lies above 0."""
    measure: str = "balanced accuracy"
    """Or the same "within batches", where there is such a figure."""

    def __str__(self) -> str:
        verdict = "is ahead of" if self.ahead else "is not clearly ahead of"
        return (
            f"{self.best} {verdict} {self.runner_up}: {self.difference:+.3f} in {self.measure} "
            f"(95% interval {self.low:+.3f} to {self.high:+.3f}, p = {self.p_value:.2g})."
        )


class Evaluation(Record):
    """The result of `evaluate`. In every table, the best method comes first.

    Methods are ranked by balanced accuracy: within batches, if any batch has several classes.
    """

    overall: pd.DataFrame
    """By method: `n`, `patients`, `balanced_accuracy` and `accuracy` with the `_low` and `_high`
    ends of their 95% intervals, the classes' mean `auc`, `log_loss`, `brier`, `calibration_slope`,
    the share `called` at the cut and their `called_accuracy`. With batches, the balanced accuracy
    `within_batches` and `between_batches`."""
    summary: pd.DataFrame
    """By method and class: `n`, the measures against the rest, their `_sd` over the splits,
    intervals, `patients`, `ppv`, `npv` and `specificity_at_sensitivity`; with batches,
    `within_batches`."""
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

    findings: tuple[str, ...] = ()
    """Signs that the accuracy may mislead, in plain sentences."""
    batches: pd.DataFrame | None = None
    """By method and batch: `n`, its number of `classes`, the `balanced_accuracy` of its held-out
    calls, and the same `between_batches`, from a model that was trained without it."""
    other_classes: pd.DataFrame | None = None
    """As `confusion`, for the classes that a finished model lacks. No measure counts them."""
    importances: pd.DataFrame | None = None
    """Features x methods: the mean `feature_importances_` over the splits, or NaN."""
    settings: dict[str, Any] | None = None
    """How the test was run, for a methods paragraph."""
    sizes: pd.DataFrame | None = None
    """By `top_n`, smallest first: the `balanced_accuracy`, any `within_batches`, how far the size
    is `behind` the best in the one that ranks them, the `_low` and `_high` ends of the 95%
    intervals, and whether it is `clearly_behind`."""

    @property
    def smallest_size(self) -> int | None:
        """The smallest of the `sizes` that is not clearly behind the best."""
        return None if self.sizes is None else int(self.sizes["clearly_behind"].idxmin())

    def __str__(self) -> str:
        overall, splits = self.overall, self.predictions["split"].nunique()
        n, patients = overall[["n", "patients"]].iloc[0]
        groups = f" in {patients} groups" if patients < n else ""
        setting = " of a second cohort" if splits == 1 else f", by {splits} splits"
        if self.settings and self.settings["design"] == "finished model":
            setting = " (taken to be new to the model)"
        table = pd.DataFrame({"AUC": overall["auc"], "Log loss": overall["log_loss"]})
        table.insert(0, "Balanced accuracy", _with_interval(overall, "balanced_accuracy"))
        lines = [f"Tested on {n} samples{groups}{setting}, with 95% intervals."]
        if self.batches is not None:
            table.insert(0, "Within batches", _with_interval(overall, "within_batches"))
            lines.insert(0, self.verdict())
        closing: object = self.comparison
        if self.sizes is not None:
            table = table.sort_index().rename(self.label)
            closing = f"The smallest size not clearly behind the best is {self.smallest_size}."
        lines.append(table.rename_axis(None).to_string(float_format="%.3f", na_rep="-"))
        return "\n".join(str(line) for line in [*lines, closing, *self.findings] if line)

    def label(self, method: Any) -> Any:
        """A method's name in running text. Panels are named by their size alone in the tables."""
        return method if self.sizes is None else f"Panel of {method}"

    def verdict(self) -> str:
        """How the best method stands to chance, in words; within batches, if there are any."""
        name, best = self.label(self.overall.index[0]), self.overall.iloc[0]
        n_classes = np.count_nonzero(self.summary.loc[best.name, "n"])
        accuracy = _interval(best, "balanced_accuracy")
        if n_classes == 1:
            return f"{name} calls {accuracy.estimate:.0%} of the samples right, all of one class."
        if self.batches is None:
            return f"{name} has a balanced accuracy of {accuracy.against(1 / n_classes)}."
        if np.isnan(best["within_batches"]):
            return "Class and batch coincide, so these data cannot answer the question."
        within = _interval(best, "within_batches").against(best["within_batches_chance"])
        return f"Within batches, {name} has a balanced accuracy of {within}."

    def details(self) -> str:
        """The best method's probabilities in plain words; empty if it gives none."""
        name, best = self.label(self.overall.index[0]), self.overall.iloc[0]
        words = {
            "brier": "the Brier score",
            "calibration_slope": "the calibration slope",
            "called": f"the share called at a cut of {(self.settings or {}).get('cut')}",
            "called_accuracy": "the accuracy of those calls",
        }
        figures = [f"{words[x]} is {best[x]:.3f}" for x in words if pd.notna(best.get(x))]
        return f"For {name}, {'; '.join(figures)}." if figures else ""

    def plot(self, method: Any = None) -> Figure:
        """Draw the ranking, and a method's confusion matrix, ROC curves and calibration curve.

        The method is the best one unless it is named.
        """
        from omiclass.evaluation.figure import plot_evaluation

        return plot_evaluation(self, method)

    def report(self, path: FilePath) -> None:
        """Write one HTML page: the verdict, findings, measures, figures, signature and methods."""
        from omiclass.evaluation.report import write_validation

        write_validation(self, path)


def _interval(row: pd.Series, name: str) -> Interval:
    return Interval(row[name], row[f"{name}_low"], row[f"{name}_high"])


def _with_interval(table: pd.DataFrame, name: str) -> list[str]:
    rows = [_interval(row, name) for _, row in table.iterrows()]
    return ["-" if np.isnan(x.low) else "{:.3f} ({:.3f} to {:.3f})".format(*x) for x in rows]
