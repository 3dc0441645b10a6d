"""From held-out calls to the tables of an evaluation."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import confusion_matrix, log_loss

from omiclass.core.groups import count_groups
from omiclass.evaluation.calls import Calls
from omiclass.evaluation.intervals import Design, Interval
from omiclass.evaluation.rates import MEASURES, measure
from rbase_py.plumbing.arrays import Floats, Ints
from rbase_py.semantics.factor import Factor

NO_CALL = "UNCLASS"


class Truth(NamedTuple):
    """The samples that were called."""

    names: pd.Index
    classes: Factor
    groups: Ints
    splits: Ints
    """Rounds x samples: the split that held the sample out."""

    def design(self) -> Design:
        return Design(self.groups, cross_validated=bool(self.splits.any()))

    def weights(self) -> Floats:
        """Each sample's weight, so that every class counts the same."""
        return 1 / self.classes.counts()[self.classes.codes]


def by_class(truth: Truth, calls: Calls) -> pd.DataFrame:
    """Each class against the rest: the measures, their spread over the splits, and intervals."""
    levels, design = truth.classes.levels, truth.design()
    members = truth.classes.codes == np.arange(len(levels))[:, None]
    called = calls.codes[:, None] == np.arange(len(levels))[:, None]  # Rounds x classes x samples.
    parts = [
        (members[:, held], called[at][:, held], calls.scores[at, held].T)
        for at, splits in enumerate(truth.splits)
        for held in splits == np.unique(splits)[:, None]
    ]
    by_split = np.array([measure(*part) for part in parts])  # Splits x classes x measures.
    areas = measure(members, called, calls.scores.transpose(0, 2, 1))[..., -1].mean(axis=0)
    spreads = (
        pd.DataFrame(by_split.reshape(len(parts), -1)).std().to_numpy().reshape(len(levels), -1)
    )

    rows = []
    for k, member in enumerate(members):
        right = called[:, k] == member
        sensitivity, specificity = (design.share(right, 1.0 * side) for side in (member, ~member))
        rows.append(
            {
                "n": member.sum(),
                "accuracy": right.mean(),
                "sensitivity": sensitivity.estimate,
                "specificity": specificity.estimate,
                "balanced_accuracy": (sensitivity.estimate + specificity.estimate) / 2,
                "auc": areas[k],
                **{f"{name}_sd": sd for name, sd in zip(MEASURES, spreads[k], strict=True)},
                **_bounds("sensitivity", sensitivity),
                **_bounds("specificity", specificity),
                **_bounds("auc", design.auc(areas[k], member, right)),
            }
        )
    table = pd.DataFrame(rows, levels.rename("class"))
    return table.assign(patients=count_groups(truth.classes, truth.groups))


def overall(truth: Truth, calls: Calls, classes: pd.DataFrame) -> dict[str, Any]:
    """The measures over all classes. `classes` is the table of `by_class`."""
    right, weights = calls.codes == truth.classes.codes, truth.weights()
    balanced, plain = (truth.design().share(right, x) for x in (weights, np.ones(len(weights))))
    chances, loss = np.concatenate(calls.probabilities), np.nan
    if np.isfinite(chances).all():
        loss = log_loss(
            np.tile(truth.classes.codes, len(right)),
            chances / chances.sum(axis=1, keepdims=True),
            sample_weight=np.tile(weights, len(right)),
            labels=np.arange(len(classes)),
        )
    return {
        "n": len(weights),
        "patients": len(np.unique(truth.groups)),
        "balanced_accuracy": balanced.estimate,
        **_bounds("balanced_accuracy", balanced),
        "accuracy": plain.estimate,
        **_bounds("accuracy", plain),
        "auc": classes["auc"].mean(),
        "log_loss": loss,
    }


def confusion(truth: Truth, calls: Calls, width: int) -> pd.DataFrame:
    """The samples of each class (row) that got each call, in the mean round.

    A `width` of one more than the classes adds a column for the samples without a call.
    """
    levels = truth.classes.levels
    known, rounds = truth.classes.codes, len(calls.codes)
    counts = confusion_matrix(
        np.tile(known, rounds), calls.codes.ravel() % width, labels=range(width)
    )
    table = counts[: len(levels)] / rounds
    return pd.DataFrame(table, levels.rename("class"), _call_names(levels)[:width])


def predictions(truth: Truth, calls: Calls) -> pd.DataFrame:
    """One row for each round and sample."""
    levels, (rounds, n) = truth.classes.levels, truth.splits.shape
    sample = np.tile(np.arange(n), rounds)
    codes = calls.codes.ravel()
    return pd.DataFrame(
        {
            "sample": truth.names.to_flat_index()[sample],
            "group": truth.groups[sample],
            "round": np.repeat(np.arange(rounds), n),
            "split": truth.splits.ravel(),
            "truth": levels[truth.classes.codes[sample]],
            "class": (_call_names(levels) if (codes < 0).any() else levels)[codes],
            **{f"prob_{x}": calls.probabilities[..., k].ravel() for k, x in enumerate(levels)},
            "note": calls.notes.ravel(),
        }
    )


def _call_names(levels: pd.Index) -> pd.Index:
    return pd.Index([*levels, NO_CALL], name="call", tupleize_cols=False)


def _bounds(name: str, interval: Interval) -> dict[str, float]:
    return {f"{name}_low": interval.low, f"{name}_high": interval.high}
