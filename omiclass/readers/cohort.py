"""A matrix read together with its sample sheet, so that each settles the other's names."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from omiclass.readers.align import align_labels, count_shared, transposed
from omiclass.readers.headings import plain
from omiclass.readers.labels import find_heading, name_columns, take_labels
from omiclass.readers.measurements import HOW_TO_KEEP
from omiclass.readers.sheet import Sheet
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.plumbing.names import match_names

# With fewer samples beyond the first of each class, a gene's counts may follow them by chance.
_FEWEST_REPEATS = 8
# A table of no more values than 0, 1, 2 and missing holds markers, which may well be perfect.
_GENOTYPES = 4


class Cohort(NamedTuple):
    """Samples in rows, their classes, and the sample sheet's other columns as text."""

    X: pd.DataFrame
    y: pd.Series
    sheet: pd.DataFrame

    def column(self, heading: str, argument: str) -> pd.Series:
        """A column of the sheet, in any letter case. `argument` is the option that names it."""
        at = find_heading(self.sheet.columns.tolist(), heading, argument, "the sample sheet")
        return self.sheet.iloc[:, at]


def as_cohort(matrix: pd.DataFrame, sheet: Sheet, keep: Sequence[str], training: bool) -> Cohort:
    """Label a matrix of genes x samples. For `training` the samples with no label are left out.

    The classes, groups and batches are left out of the genes, unless `keep` names them.
    """
    _refuse_transposed(matrix, sheet)
    labels, rest = take_labels(sheet, matrix.columns)
    found = match_names(matrix.columns, labels.index, None, any_case=True)
    rest = rest.reset_index(drop=True).reindex(found).set_axis(matrix.columns)
    known = np.append(labels.notna(), False)[found]
    # Only training leaves the unlabelled samples out, which is what `align_labels` says of them.
    y = align_labels(matrix if training or not known.any() else matrix.iloc[:0, known], labels)
    if training and not known.all():
        matrix, rest = matrix.loc[:, known], rest[known]
    if (y == "NA").any():  # It is a name, but R also writes a gap so when told not to quote.
        warn(f"'NA' in {sheet.path} counts as a class. If it is none, give --missing NA.")
    y, grouping = y.reindex(matrix.columns), set(map(plain, sheet.options.grouping))
    headings = [heading for heading in rest if plain(heading) in grouping]
    described = matrix.index.isin(headings) | _follow_the_classes(matrix, y)
    if (described := described & ~matrix.index.isin(keep)).any():
        names = a_few(matrix.index[described])
        if described.all():
            raise ValueError(f"All genes ({names}) only repeat the sheet's labels. {HOW_TO_KEEP}")
        warn(f"Left {names} out of the genes, as it repeats the sheet's labels. {HOW_TO_KEEP}")
        matrix = matrix[~described]
    return Cohort(matrix.T, y, rest.loc[:, ~rest.columns.isin(matrix.index)])


def _refuse_transposed(matrix: pd.DataFrame, sheet: Sheet) -> None:
    """The sheet's likeliest column that names most of either axis shows where the samples are."""
    is_matrix = matrix.columns.isin([heading for heading, _ in sheet.columns]).mean() > 0.5
    if sheet.in_order or is_matrix:
        return
    for _, names in (sheet.columns[at] for at in name_columns(sheet)):
        if 2 * count_shared(names, matrix.columns) > matrix.shape[1]:
            return
        if 2 * len(names) > len(matrix) and 2 * count_shared(names, matrix.index) > len(matrix):
            raise transposed(matrix)


def _follow_the_classes(matrix: pd.DataFrame, y: pd.Series) -> np.ndarray:
    """The rows with one number for each class and few gaps, which would pass for perfect genes."""
    classes = matrix.T.groupby(y.to_numpy())
    lows, highs = classes.min(), classes.max()
    follow = (lows == highs).all() & (highs.min() < highs.max())
    if y.count() - len(highs) < _FEWEST_REPEATS or len(np.unique(highs)) <= _GENOTYPES:
        follow &= matrix.index == y.name
    return np.array(follow & (5 * classes.count().sum() >= 4 * y.count()))
