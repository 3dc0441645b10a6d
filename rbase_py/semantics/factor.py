"""Vectors with one value per sample, and class labels as R's factors."""

from collections.abc import Mapping, Set
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rbase_py.plumbing.arrays import ALL, Ints
from rbase_py.plumbing.matrix import as_pandas
from rbase_py.plumbing.messages import a_few
from rbase_py.plumbing.names import (
    is_named,
    is_repeated,
    match,
    match_names,
    naming_levels,
    repeated,
)
from rbase_py.semantics.session import collation_key, dictionary_key, session_is_unknown, warn_once

_TRANSPOSED = " The matrix looks transposed."
_CHOOSE_ORDER = "Pass the labels as a pd.Categorical, or use omiclass.like_r(locale='en_US')."


class Factor(NamedTuple):
    """Labels as positions in an ordered list of levels."""

    codes: Ints
    """One per sample; -1 where the label is missing."""
    levels: pd.Index
    """The caller's own labels: in a categorical's order, or else sorted."""
    ambiguous: bool = False
    """Whether they were sorted for a port by code point, and most users' R would differ."""

    def counts(self) -> Ints:
        """The number of samples at each level."""
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.levels))

    def drop_unused(self) -> "Factor":
        """The same labels, without the levels that no sample has."""
        used = self.counts() > 0
        renumbered = np.append(np.cumsum(used) - 1, -1)
        return Factor(renumbered[self.codes], self.levels[used], self.ambiguous)

    def categorical(self) -> pd.Categorical:
        """The labels in a form that keeps their order, without the names that aligned them."""
        return pd.Categorical.from_codes(self.codes, self.levels)

    def label(self, codes: Ints, samples: pd.Index) -> pd.Series:
        """Turn codes back into the caller's labels, -1 into a missing one."""
        levels = self.levels
        if (codes < 0).any() and levels.dtype.kind in "iub":
            levels = levels.astype(object)  # A NaN would turn 1 into 1.0.
        return pd.Series(levels.array.take(codes, allow_fill=True), index=samples)


def as_factor(
    labels: Any, argument: str, samples: pd.Index, n_features: int | None = None
) -> Factor:
    """Read one label per sample, aligned as in `align_samples`."""
    labels = align_samples(labels, argument, samples, n_features, item="label")
    if isinstance(labels.dtype, pd.CategoricalDtype):
        return Factor(labels.codes.astype(np.intp), labels.categories)
    codes, seen = pd.factorize(labels)
    levels = seen.tolist()
    keys = [collation_key(level) if isinstance(level, str) else level for level in levels]
    try:
        order = sorted(range(len(levels)), key=keys.__getitem__)
    except TypeError:  # Labels of mixed kinds are all text to R.
        order = sorted(range(len(levels)), key=lambda i: collation_key(str(levels[i])))
    renumbered = np.append(np.argsort(order), -1).astype(np.intp)
    ordered = pd.Index([levels[i] for i in order], tupleize_cols=False)
    return Factor(renumbered[codes], ordered, session_is_unknown() and orders_differ(ordered))


def as_character(label: Any) -> str:
    """A label as R's `as.character` writes it, so that 1 and 1.0 are the same group."""
    if isinstance(label, bool | np.bool_):
        return str(label).upper()
    return f"{label:.15g}" if isinstance(label, float | np.floating) else str(label)


def orders_differ(levels: pd.Index) -> bool:
    """Whether these labels are text that an English R would put in another order."""
    return levels.inferred_type == "string" and list(levels) != sorted(levels, key=dictionary_key)


def warn_of_order(labels: Factor, what: str) -> None:
    """Warn if `what`, such as "the folds", rests on an order of classes that is in doubt."""
    if labels.ambiguous:
        warn_once("order", f"{_two_orders(labels)} That changes {what}. {_CHOOSE_ORDER}")


def require_order(labels: Factor, argument: str) -> None:
    """Refuse an argument that goes by the position of classes whose order is in doubt."""
    if labels.ambiguous:
        raise ValueError(
            f"{argument} goes by position, but the order is in doubt. {_two_orders(labels)} "
            f"Give {argument} by the classes' names, or fix the order. {_CHOOSE_ORDER}"
        )


def _two_orders(labels: Factor) -> str:
    ours, usual = a_few(labels.levels, 10), a_few(sorted(labels.levels, key=dictionary_key), 10)
    return f"The labels sort as {ours} here and in R's C locale, but as {usual} in most users' R."


def require_labelled(codes: Ints, samples: pd.Index, argument: str) -> None:
    """Refuse missing labels."""
    if (missing := codes < 0).any():
        raise ValueError(
            f"{argument} has a missing label (NaN) for {missing.sum()} sample(s) "
            f"({a_few(samples[missing])}); label them or leave them out."
        )


def require_two_each(labels: Factor, argument: str, purpose: str, item: str = "sample") -> None:
    """Refuse a class with only one member, as `purpose` needs two."""
    if (single := labels.counts() < 2).any():
        found = f"{argument} has only one {item} of class {a_few(labels.levels[single])}"
        raise ValueError(f"{found}; {purpose} needs at least two of each class.")


def align_samples(
    given: Any, argument: str, samples: pd.Index, n_features: int | None = None, item: str = "value"
) -> Any:
    """Put any vector with one `item` per sample in the samples' order, as a flat array.

    If both sides have names, they are matched or refused. Anything else goes by position.
    `n_features`, the length of the data's other axis, lets the error spot a transposed matrix.

    >>> align_samples({"s2": 0.5, "s1": 2.0}, "sample_weight", pd.Index(["s1", "s2"]))
    array([2. , 0.5])
    """
    values = as_pandas(given)
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if isinstance(values, Mapping):
        values = pd.Series(values)
    if isinstance(values, Set) or not pd.api.types.is_list_like(values):
        raise TypeError(f"{argument} is {values!r}; give one {item} per sample.")
    if getattr(values, "ndim", 1) != 1:
        raise ValueError(f"{argument} has shape {values.shape}; give one {item} per sample.")
    if isinstance(values, pd.Series):
        values = values.iloc[_positions(samples, values.index, argument, n_features)]
    if isinstance(values, pd.Series | pd.Index):
        values = values.values
    elif not hasattr(values, "dtype"):
        values = np.fromiter(values, dtype=object)
    if len(values) != len(samples):
        raise ValueError(
            f"{argument} has {len(values)} {item}s for {len(samples)} samples; "
            f"give one {item} per sample.{_TRANSPOSED if len(values) == n_features else ''}"
        )
    return values


def _positions(
    samples: pd.Index, names: pd.Index, argument: str, n_features: int | None
) -> Ints | slice:
    """Where each sample stands among `names`."""
    if not is_named(samples) or names.equals(samples):
        return ALL
    samples, names = naming_levels(samples, names)
    found = match_names(samples, names, None, any_case=True)
    if (absent := found < 0).any():
        if not is_named(names) or _only_row_numbers(samples, names):
            return ALL
        if absent.all():
            transposed = len(samples) != len(names) == n_features
            raise ValueError(
                f"{argument} names none of the samples: it has {a_few(names, 3)}, and the data "
                f"have {a_few(samples, 3)}. Give both the same sample names."
                + (_TRANSPOSED if transposed else "")
            )
        raise ValueError(
            f"{argument} is indexed by sample name but lacks {absent.sum()} of the samples "
            f"({a_few(samples[absent])}); add them, or leave them out of the data. scikit-learn "
            "splits by position, so first put it in the samples' order, as in y.loc[X.index]."
        )
    # Stacked tables repeat their row numbers, and so does a table drawn with replacement.
    if not is_named(names) and len(names) == len(samples) and samples.has_duplicates:
        raise ValueError(
            f"The samples' numbers repeat ({a_few(repeated(samples))}), so {argument} could "
            "go by number or by position; give it as a list in sample order."
        )
    if (twice := is_repeated(names, found)).any():
        raise ValueError(
            f"{argument} lists {a_few(names[found[twice]].unique())} more than once, so it cannot "
            "be aligned by name; keep one of each."
        )
    return match_names(samples, names, f"samples to {argument}", any_case=True)


def _only_row_numbers(first: pd.Index, second: pd.Index) -> bool:
    """Whether one side has names, and the other the numbers that splitting a table left on it.

    Ids that are numbers are known by their index having a name, as `set_index` gives it.
    """
    numbered = [names.dtype.kind in "iu" and names.name is None for names in (first, second)]
    return numbered[0] != numbered[1] and bool((match(first, second) < 0).all())
