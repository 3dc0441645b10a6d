"""Find the batches, and the other columns of a sample sheet that go with the classes."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from omiclass.core.groups import ID_WORDS, is_headed, sample_values, without_gaps
from omiclass.core.samples import Samples
from rbase_py.plumbing.arrays import Floats, Ints

_BATCH_HEADING = re.compile(rf".*batch(es)?{ID_WORDS}?(ch1)?")
LEAST_EXPLAINED = 0.1
"""Of a class's variance. A weaker association, under Cohen's "medium", is not worth a word."""
_FALSE_ALARMS = 0.02
"""The chance that a sheet of unrelated columns gets any finding, by Bonferroni's bound."""
_ENOUGH_REACHED = 5
"""Shuffling stops once so many tables are as extreme as the real one (Besag and Clifford 1991)."""
_MOST_NAMED = 5


def find_batches(samples: Samples, batches: Any) -> pd.Series | None:
    """Each sample's batch, in a Series that is named for its column.

    `batches` holds the values, or names a column of the sheet. None takes the columns that are
    plainly headed as a batch, crossed if there are several, and False takes none.
    """
    if batches is None and samples.sheet is not None:
        headed = ((str(name), x) for name, x in samples.sheet.items() if names_batches(name))
        if columns := _repeating(headed):
            crossed = [", ".join(map(str, row)) for row in zip(*columns.values(), strict=True)]
            return pd.Series(crossed, samples.rows, name=", ".join(columns))
    if batches is None or batches is False:
        return None
    name = batches if isinstance(batches, str) else getattr(batches, "name", None) or "batches"
    return as_levels(sample_values(samples, batches, "batches")).set_axis(samples.rows).rename(name)


def associated_columns(sheet: pd.DataFrame, codes: Ints, groups: Ints | None = None) -> list[Any]:
    """The headings of a few columns whose levels repeat and go with `codes`, strongest first.

    A patient's samples of one class count once, as replicates would inflate any association.
    """
    if groups is not None:
        rows = np.unique([groups, codes], axis=1, return_index=True)[1]
        sheet, codes = sheet.iloc[rows], codes[rows]
    tables = {name: contingency(x, codes) for name, x in _repeating(sheet.items()).items()}
    strength = pd.Series({name: explained(x).max(initial=0) for name, x in tables.items()})
    strong = strength[strength >= LEAST_EXPLAINED].sort_values(ascending=False, kind="stable")
    found = (name for name in strong.index if _beats_chance(tables[name], len(tables)))
    return list(islice(found, _MOST_NAMED))


def contingency(column: pd.Series, codes: Ints) -> Ints:
    """Levels x classes: the number of samples. The column is one from `as_levels`."""
    levels = pd.factorize(column)[0]
    table = np.zeros((levels.max() + 1, codes.max() + 1), dtype=np.intp)
    np.add.at(table, (levels, codes), 1)
    return table


def explained(table: Ints) -> Floats:
    """For each class, the adjusted R² of belonging to it on the levels; 0 where undefined."""
    n, sizes = table.sum(), table.sum(axis=0)
    with np.errstate(all="ignore"):
        squares = sizes - (table**2 / table.sum(axis=1, keepdims=True)).sum(axis=0)
        within, total = squares / (n - len(table)), (sizes - sizes**2 / n) / (n - 1)
        return np.nan_to_num(1 - within / total, neginf=0)


def as_levels(column: Any) -> pd.Series:
    """Gaps form a level of their own, as a column is often filled in for one batch only."""
    return without_gaps(column, gap="(none)")


def _repeating(columns: Iterable[tuple[Any, pd.Series]]) -> dict[Any, pd.Series]:
    """The levels of those columns that have several, of which some repeat."""
    levels = {name: as_levels(column) for name, column in columns}
    return {name: column for name, column in levels.items() if 1 < column.nunique() < len(column)}


def _beats_chance(table: Ints, n_tests: int) -> bool:
    """A permutation test of Pearson's chi-square, whose formula fails for rare levels."""
    from scipy.stats import random_table

    table = table[:, table.any(axis=0)]
    rows, columns = table.sum(axis=1), table.sum(axis=0)
    weights = 1 / np.outer(rows, columns)
    observed = (table**2 * weights).sum() - 1e-9  # Equal tables may round differently.
    shuffled, reached = random_table(rows, columns, seed=0), 0
    for _ in range(round(_ENOUGH_REACHED * n_tests / _FALSE_ALARMS / 250)):
        reached += ((shuffled.rvs(250) ** 2 * weights).sum(axis=(1, 2)) >= observed).sum()
        if reached >= _ENOUGH_REACHED:
            return False
    return True


def names_batches(heading: object) -> bool:
    """Whether a sample sheet's column is headed like one of batches."""
    return is_headed(heading, _BATCH_HEADING)
