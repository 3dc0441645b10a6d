"""A matrix read together with its sample sheet, so that each settles the other's names."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from omiclass.readers.align import align_labels, best_pair
from omiclass.readers.labels import by_sample, find_heading, name_candidates, take_labels
from omiclass.readers.matrix import candidates
from omiclass.readers.measurements import Measurements
from omiclass.readers.sheet import Sheet
from rbase_py.plumbing.files import FilePath
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.plumbing.names import match_names

# Among fewer samples, a real gene's few counts may follow the classes by chance.
_FEWEST_TO_JUDGE = 10


class Cohort(NamedTuple):
    """Samples in rows, their classes, and the sample sheet's other columns as text."""

    X: pd.DataFrame
    y: pd.Series
    sheet: pd.DataFrame

    def column(self, heading: str, argument: str) -> pd.Series:
        """A column of the sheet, in any letter case. `argument` is the option that names it."""
        at = find_heading(self.sheet.columns.tolist(), heading, argument, "the sample sheet")
        return self.sheet.iloc[:, at]


def listed_samples(
    file: Measurements, sheet: Sheet, column: str | None, samples: str | None
) -> list[str] | None:
    """The sheet's column of names that best matches any names of the matrix's samples."""
    if sheet.in_order:
        return None
    lists = [sheet.columns[at][1] for at in name_candidates(sheet, samples, column)]
    return lists[best_pair(candidates(file)[1], lists)[1]]


def as_cohort(
    matrix: pd.DataFrame,
    sheet: Sheet,
    column: str | None,
    samples: str | None,
    groups: str | None,
    training: bool,
) -> Cohort:
    """Label a matrix of genes x samples. All samples are kept; `y` has gaps for the unlabelled.

    Where one table holds both, the classes and the `groups` are left out of the genes.
    """
    frame = by_sample(sheet, samples, matrix.columns, column)
    labels, rest = take_labels(frame, column, sheet.path, groups)
    known = match_names(matrix.columns, labels.dropna().index, None) >= 0
    # Only training leaves the unlabelled samples out, which is what `align_labels` says of them.
    asked = matrix if training or not known.any() else matrix.iloc[:0, known]
    y = align_labels(asked, labels).reindex(matrix.columns)
    found = match_names(matrix.columns, rest.index, None)
    rest = rest.reset_index(drop=True).reindex(found).set_axis(matrix.columns)
    described = _follow_the_classes(matrix, y)
    grouping = None if groups is None else Cohort(matrix, y, rest).column(groups, "groups").name
    if (described := described | (matrix.index == grouping)).any():
        warn(f"Left {a_few(matrix.index[described])} out of the genes, as it holds labels.")
        matrix = matrix[~described]
    return Cohort(matrix.T, y, rest.loc[:, ~rest.columns.isin(matrix.index)])


def refuse_unusable(X: pd.DataFrame, path: FilePath, may_be_empty: bool = False) -> None:
    """Refuse infinite values, and samples (the rows) that have no values."""
    values = X.to_numpy()
    if (infinite := np.isinf(values)).any():
        sample, gene = np.unravel_index(infinite.argmax(), values.shape)
        raise ValueError(
            f"{path} has {infinite.sum()} infinite value(s), the first for gene "
            f"{X.columns[gene]!r} in sample {X.index[sample]!r}. If they are the "
            "logarithm of 0, take that of the value plus 1; otherwise write NA."
        )
    if not may_be_empty and (empty := np.isnan(values, out=infinite).all(axis=1)).any():
        raise ValueError(
            f"{path} has no values for sample(s) {a_few(X.index[empty])}; remove them."
        )


def check_classes(labels: pd.Series, least: int, path: FilePath) -> None:
    """Refuse a single class, or one of fewer than `least` samples."""
    counts = labels.value_counts(sort=False)
    if len(counts) < 2:
        raise ValueError(
            f"{path} puts all the samples in one class, {a_few(counts.index)}; two are needed."
        )
    if len(small := counts.index[counts < least]):
        raise ValueError(
            f"{path} has too few samples of class(es) {a_few(small)}: each needs {least}. "
            "Merge those classes, or remove their labels."
        )
    # The readers keep NA as a name, but R also writes a gap so when told not to quote.
    if "NA" in counts.index:
        warn(
            f"'NA' in {path} counts as a class, of {counts['NA']} sample(s). "
            "If their class is unknown, leave those cells empty."
        )


def _follow_the_classes(matrix: pd.DataFrame, y: pd.Series) -> np.ndarray:
    """The rows with one number for each class and few gaps, which would pass for perfect genes."""
    codes, classes = y.factorize()
    values, labelled = matrix.to_numpy(), np.flatnonzero(codes >= 0)
    first = np.array([np.argmax(codes == code) for code in range(len(classes))])
    rows = np.flatnonzero(np.ptp(values[:, first], axis=1) != 0)
    if len(labelled) - len(classes) < _FEWEST_TO_JUDGE - 2:
        rows = rows[matrix.index[rows] == y.name]
    of_class, gaps = values[:, first], np.zeros(len(matrix), int)
    for sample in labelled:
        own, usual = values[rows, sample], of_class[rows, codes[sample]]
        of_class[rows, codes[sample]] = usual = np.where(np.isnan(usual), own, usual)
        gaps[rows] += np.isnan(own)
        rows = rows[(own == usual) | (np.isnan(own) & (5 * gaps[rows] <= len(labelled)))]
    return np.isin(np.arange(len(matrix)), rows[np.ptp(of_class[rows], axis=1) > 0])
