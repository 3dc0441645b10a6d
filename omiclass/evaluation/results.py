"""What `evaluate` returns."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pandas as pd

from rbase_py.semantics.record import Record

if TYPE_CHECKING:
    from matplotlib.figure import Figure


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
        first = self.overall.iloc[0]
        cell = "{:.3f} ({:.3f} to {:.3f})".format
        table = pd.DataFrame(
            {
                "Balanced accuracy": self.overall.filter(like="balanced").apply(
                    lambda row: cell(*row), axis=1
                ),
                "AUC": self.overall["auc"],
                "Log loss": self.overall["log_loss"],
            }
        )
        splits = self.predictions["split"].nunique()
        setting = " of a second cohort" if splits == 1 else f", by {splits} splits"
        patients = f" in {first['patients']:.0f} groups" * int(first["patients"] < first["n"])
        lines = [
            f"Tested on {first['n']:.0f} samples{patients}{setting}, with 95% intervals.",
            table.rename_axis(None).to_string(float_format="%.3f", na_rep="-"),
        ]
        return "\n".join(lines + [str(self.comparison)] * (self.comparison is not None))

    def plot(self, method: Any = None) -> Figure:
        """Draw the ranking, and a method's confusion matrix, ROC curves and calibration curve.

        The method is the best one unless it is named.
        """
        from omiclass.evaluation.figure import plot_evaluation

        return plot_evaluation(self, method)
