"""Class labels as R's factors."""

from collections.abc import Mapping, Set
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rbase_py.arrays import Ints
from rbase_py.messages import a_few
from rbase_py.names import is_named, match, repeated


class Factor(NamedTuple):
    """Labels as positions in an ordered list of levels."""

    codes: Ints
    """One per sample; -1 where the label is missing."""
    levels: pd.Index
    """The caller's own labels: in a categorical's order, or else sorted (text by code point)."""

    def counts(self) -> Ints:
        """The number of samples at each level."""
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.levels))

    def drop_unused(self) -> "Factor":
        """The same labels, without the levels that no sample has."""
        used = self.counts() > 0
        if used.all():
            return self
        renumbered = np.append(np.cumsum(used) - 1, -1)
        return Factor(renumbered[self.codes], self.levels[used])

    def label(self, codes: Ints, samples: pd.Index, name: str | None = None) -> pd.Series:
        """Turn codes back into the caller's labels, -1 into a missing one."""
        levels = self.levels
        if (codes < 0).any() and levels.dtype.kind in "iub":
            levels = levels.astype(object)  # A NaN would turn 1 into 1.0.
        return pd.Series(levels.array.take(codes, allow_fill=True), index=samples, name=name)


def as_factor(
    labels: Any, argument: str, samples: pd.Index, n_features: int | None = None
) -> Factor:
    """Read one label per sample. A Series indexed by the sample names is aligned by name.

    `n_features`, the length of the data's other axis, lets the error spot a transposed matrix.
    """
    if isinstance(labels, pd.DataFrame) and labels.shape[1] == 1:
        labels = labels.iloc[:, 0]
    if isinstance(labels, Mapping):
        labels = pd.Series(labels)
    if isinstance(labels, Set) or not pd.api.types.is_list_like(labels):
        raise TypeError(f"{argument} is {labels!r}; give one label per sample.")
    if getattr(labels, "ndim", 1) != 1:
        raise ValueError(f"{argument} has shape {labels.shape}; give one label per sample.")
    if isinstance(labels, pd.Series):
        labels = _align(labels, samples, argument)
    if isinstance(labels, pd.Series | pd.Index):
        labels = labels.values
    elif not hasattr(labels, "dtype"):
        labels = np.fromiter(labels, dtype=object)
    if len(labels) != len(samples):
        hint = " The matrix looks transposed." if len(labels) == n_features else ""
        raise ValueError(
            f"{argument} has {len(labels)} labels for {len(samples)} samples; "
            f"give one label per sample.{hint}"
        )
    if isinstance(labels.dtype, pd.CategoricalDtype):
        return Factor(labels.codes.astype(np.intp), labels.categories)
    codes, seen = pd.factorize(labels)
    levels = seen.tolist()
    try:
        order = sorted(range(len(levels)), key=levels.__getitem__)
    except TypeError:  # Labels of mixed kinds are all text to R.
        order = sorted(range(len(levels)), key=lambda i: str(levels[i]))
    renumbered = np.append(np.argsort(order), -1).astype(np.intp)
    return Factor(renumbered[codes], pd.Index([levels[i] for i in order], tupleize_cols=False))


def require_labelled(codes: Ints, samples: pd.Index, argument: str) -> None:
    """Refuse missing labels."""
    if (missing := codes < 0).any():
        raise ValueError(
            f"{argument} has a missing label for sample(s) {a_few(samples[missing])}; "
            "label them or leave them out."
        )


def _align(labels: pd.Series, samples: pd.Index, argument: str) -> pd.Series:
    if samples.nlevels > labels.index.nlevels == 1:
        samples = _naming_level(samples, labels.index)
    if not is_named(samples) or labels.index.equals(samples):
        return labels
    found = match(samples, labels.index)
    if (found >= 0).all():
        # Stacked tables repeat their row numbers, and so does a table drawn with replacement.
        if not is_named(labels.index) and len(labels) == len(samples) and samples.has_duplicates:
            raise ValueError(
                f"The samples' numbers repeat ({a_few(repeated(samples))}), so {argument} could "
                "go by number or by position; give the labels as a list in sample order."
            )
        ambiguous = repeated(labels.index).intersection(labels.index[found])
        if len(ambiguous):
            raise ValueError(
                f"{argument} lists {a_few(ambiguous)} more than once, so it cannot be aligned "
                "by name; give the labels as a list in sample order."
            )
        return labels.iloc[found]
    if (found >= 0).any() and is_named(labels.index):
        raise ValueError(
            f"{argument} is indexed by sample name but lacks {(found < 0).sum()} of the samples "
            f"({a_few(samples[found < 0])}); add them, or leave them out of the data. To pair "
            "by position, as scikit-learn's splits do, give the labels as an array."
        )
    return labels


def _naming_level(samples: pd.Index, names: pd.Index) -> pd.Index:
    """The first level of a MultiIndex whose text is found among `names`, or else the whole."""
    levels = map(samples.get_level_values, range(samples.nlevels))
    return next((x for x in levels if x.dtype.kind == "O" and x.isin(names).any()), samples)
