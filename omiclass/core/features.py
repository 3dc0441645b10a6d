"""Finding a model's features in new data, and imputing their missing values."""

from typing import Annotated, NamedTuple

import numpy as np
import pandas as pd

from omiclass.core.samples import Samples
from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.plumbing.matrix import Matrix, require_finite, surely_finite
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.plumbing.names import (
    by_name,
    is_named,
    is_repeated,
    locate_features,
    match,
    match_names,
)
from rbase_py.semantics.record import Record


class Layout(NamedTuple):
    """Where new data hold the columns that a model's preparation takes."""

    names: pd.Index
    columns: Ints
    """The column of the new data that holds each of the `names`, or -1."""
    used: Ints
    """The positions among the `names` of those that are scored."""

    @classmethod
    def whole(cls, names: pd.Index) -> "Layout":
        """For data that are taken as they come."""
        return cls(names, np.arange(len(names)), np.arange(len(names)))

    def select(self, block: Floats, samples: pd.Index) -> Matrix:
        """A block of new samples in this layout. An infinite value is refused if it is used."""
        if not np.array_equal(self.columns, np.arange(block.shape[1])):
            block = block[:, self.columns]
            block[:, self.columns < 0] = np.nan
        if not surely_finite(block) and (infinite := np.isinf(block)).any():
            used = Matrix(block[:, self.used], samples, self.names[self.used])
            require_finite(used, "X", allow_gaps=True)
            block = np.where(infinite, np.nan, block)
        return Matrix(block, samples, self.names)


class Undetected(Record):
    """The used features whose missing values mean "too low to detect", and their low values."""

    features: Annotated[Ints, "undetected < used"]
    lows: Annotated[Floats, "undetected"]

    def impute(self, values: Floats, present: Bools) -> Floats:
        """A copy of samples x used features. One that is not `present` was not measured at all."""
        lows = np.full(values.shape[1], np.nan)
        lows[self.features] = self.lows
        return np.where(np.isnan(values) & present, lows, values)


class Features(Record):
    """The features of the training data."""

    names: Annotated[pd.Index, "features"]
    from_frame: bool
    """Whether the data labelled their columns, if only with numbers."""
    used: Annotated[Ints, "used < features"]
    """The positions of those that the method scores."""
    means: Annotated[Floats, "used"]
    fill_by_rank: bool
    """Whether a gap takes the sample's own value at its feature's rank, and not the mean."""
    usual_gaps: float
    """The largest share of gaps in a training sample."""
    most_absent: float
    """The share of the used features that new data may lack."""
    undetected: Undetected | None = None

    def locate(self, new: Samples, estimator: str) -> Layout:
        """Match the features to the columns of `new`, which may lack a few."""
        frames, wanted = new.is_frame and self.from_frame, self.names[self.used]
        found = locate_features(
            self.names, new.columns, "X", used=self.used, frames=frames, model=estimator
        )
        absent = wanted[found < 0]
        if len(absent):
            lacks = f"{len(absent)} of the model's {len(wanted)} features ({a_few(absent)})"
            if len(absent) > self.most_absent * len(wanted):
                advice = "train on the shared features"
                if (match(wanted, new.rows) >= 0).mean() > 0.5:
                    advice = "it looks transposed (--transpose)"
                elif len(absent) == len(wanted):
                    advice = f"it has {a_few(new.columns, 3)}, so give both one kind of name"
                raise ValueError(
                    f"The new matrix lacks {lacks}, which is over {self.most_absent:.0%}; {advice}."
                )
            warn(f"The new matrix lacks {lacks}; the calls rest on the others.")
        if new.columns.inferred_type == "string" and not is_named(self.names):
            warn(
                f"X has feature names, but {estimator} was fitted without feature names, so they "
                "are taken by position. Train on named features to have them matched."
            )
        if not by_name(new.columns, self.names, frames=frames) or new.columns.equals(self.names):
            return Layout(self.names, np.arange(len(self.names)), self.used)
        # The other features only show a sample's scale, so doubtful ones are simply left out.
        columns = match_names(self.names, new.columns, None)
        columns[is_repeated(new.columns, columns) | self.names.duplicated(keep=False)] = -1
        columns[self.used] = found
        return Layout(self.names, columns, self.used)

    def impute(self, values: Floats) -> Floats:
        """A copy of samples x used features, without gaps."""
        return fill_gaps(values, self.means, self.fill_by_rank)


def fill_gaps(values: Floats, means: Floats, by_rank: bool = False) -> Floats:
    """A copy in which each gap holds its column's mean.

    With `by_rank` it holds the sample's value at the rank that its column has in `means`. The
    means themselves would be outliers in a sample on another scale, and decide its correlations.
    """
    filled = np.where(np.isnan(values), means, values)
    if not by_rank:
        return filled
    order = np.argsort(means, kind="stable")
    for row, out in zip(values, filled, strict=True):
        gaps = np.isnan(row)[order]
        if gaps.any() and not gaps.all():
            observed_below = np.cumsum(~gaps)[gaps]
            out[order[gaps]] = np.sort(row)[np.maximum(observed_below - 1, 0)]
    return filled


def survey(samples: Samples) -> tuple[Floats, Bools, float]:
    """Each feature's mean, the features without any value, and the largest share of gaps.

    Infinite values, and samples without any value, are refused.
    """
    n_samples, n_features = samples.shape
    totals, counts, gaps = np.zeros(n_features), np.full(n_features, n_samples), np.zeros(n_samples)
    for rows, columns, block in samples.tiles():
        with np.errstate(all="ignore"):
            sums = np.ones(len(block)) @ block
        if not np.isfinite(sums).all():
            named = Matrix(block, samples.rows[rows], samples.columns[columns])
            require_finite(named, "X", allow_gaps=True)
            missing = np.isnan(block)
            sums = block.sum(axis=0, where=~missing)
            counts[columns] -= missing.sum(axis=0)
            gaps[rows] += missing.sum(axis=1)
        totals[columns] += sums
    refuse_empty(samples.rows[gaps == n_features], "feature")
    return totals / np.maximum(counts, 1), counts == 0, float(gaps.max() / n_features)


def refuse_empty(samples: pd.Index, features: str) -> None:
    """Refuse these samples, if there are any, as having no values."""
    if len(samples):
        raise ValueError(
            f"Sample(s) have no value for any {features}: {a_few(samples)}; leave them out."
        )
