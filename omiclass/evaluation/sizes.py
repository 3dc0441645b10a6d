"""Panels of several sizes: how accuracy grows with size, and the smallest that will do."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from omiclass.estimators.auto.classifier import AutoClassifier
from omiclass.evaluation.measures import Truth
from rbase_py.plumbing.arguments import as_count


class Sizes(dict[Any, Any]):
    """A model for each size. They are fitted together, from one search for features."""


def by_size(models: dict[Any, Any], top_n: Any, n_features: int) -> Sizes:
    """The one model of `evaluate`, at each size. No panel is larger than the data."""
    model, *others = models.values()
    if others or not isinstance(model, AutoClassifier) or not np.size(top_n):
        raise ValueError("top_n lists the sizes of a panel; give some, and one AutoClassifier().")
    sizes = sorted({min(as_count(size, "top_n"), n_features) for size in np.ravel(top_n).tolist()})
    return Sizes({size: clone(model).set_params(top_n=size) for size in sizes})


def size_table(overall: pd.DataFrame, truth: Truth, calls: dict[Any, Any]) -> pd.DataFrame:
    """The `sizes` of an `Evaluation`. Each is compared with the best on the same patients."""
    hits = [calls[size].codes == truth.classes.codes for size in overall.index]
    leads = [truth.design().lead(hits[0], own, truth.ranking()[0])[0] for own in hits]
    behind = pd.DataFrame(leads, overall.index, ["behind", "behind_low", "behind_high"])
    table = overall.filter(regex="^(balanced_accuracy|within_batches)").join(behind)
    return table.assign(clearly_behind=behind["behind_low"] > 0).sort_index().rename_axis("top_n")
