"""Find the samples that are not independent, and so must stay on one side of a split."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from omiclass.core.copies import connect, find_copies, pair_up
from omiclass.core.samples import Samples, as_samples
from rbase_py.plumbing.arrays import Ints
from rbase_py.plumbing.folds import count_groups
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.semantics.factor import Factor, as_factor

_NO_VALUE = ["", "na", "n/a", "#n/a", "nan", "none", "null", "unknown", "-", "--", "?", "."]
ID_WORDS = r"(id|identifier|name|no|nr|num|number|code|barcode|uuid)"
_PATIENT_HEADING = re.compile(
    r"(bcr|characteristics|submitted)?"
    rf"(patient|subject|donor|individual|participant|person|animal|mouse)s?{ID_WORDS}?(ch1)?"
    rf"|(cases?|pat|pt|u?subj)(submitter)?{ID_WORDS}"
)
_TCGA_PATIENT = r"^(TCGA[-._]\w\w[-._]\w{4})[-._]"
LEAST_GROUPS = 3
"""For each class: two to train on, and one to test."""


def find_groups(
    X: Any, y: Any, groups: Any = None, sheet: pd.DataFrame | None = None
) -> Ints | None:
    """Number the samples so that those of one patient, and near copies, share a number.

    A warning says what was grouped beyond `groups`.

    Parameters
    ----------
    X : any container of shape (n_samples, n_features)
    y : array-like of shape (n_samples,), or str
    groups : array-like of shape (n_samples,), str or False, optional
        Each sample's patient or batch, or the heading of that column in the sheet. A column
        that plainly names the patient counts in any case. False groups nothing.
    sheet : DataFrame, optional
        One row for each sample, in the order of `X`. By default AnnData's `obs`.

    Returns
    -------
    ndarray of shape (n_samples,), or None if every sample stands alone.
    """
    samples = as_samples(X)
    samples = samples if sheet is None else replace(samples, sheet=sheet)
    codes = group_cohorts([samples], [samples.labels(y, "y")], [groups])
    return None if codes.max() + 1 == len(codes) else codes


def group_cohorts(
    cohorts: Sequence[Samples], classes: Sequence[Factor], groups: Sequence[Any]
) -> Ints:
    """As `find_groups`, for the samples of one or more cohorts in turn. Numbers start at 0."""
    names = [name for cohort in cohorts for name in cohort.rows]
    if groups[0] is False:
        return np.arange(len(names))
    given = [sample_values(*one, "groups") for one in zip(cohorts, groups, strict=True)]
    n, pairs = len(names), _same(given)
    found = [find_patients(*one) for one in zip(cohorts, classes, strict=True)]
    numbers, by_patient = connect(n, pairs), _same(patients for patients, _ in found)
    if (numbers[by_patient[0]] != numbers[by_patient[1]]).any():
        source = " and ".join(dict.fromkeys(source for _, source in found if source))
        known = sum(pd.notna(patients).sum() for patients, _ in found)
        warn(
            f"By {source}, {known} samples come from {known - by_patient.shape[1]} patients. "
            "Each patient's samples stay on one side of every split."
        )
    pairs = np.hstack([pairs, by_patient])

    copies = _copies(cohorts, [one.counts()[one.codes] for one in classes])
    numbers, by_copy = connect(n, pairs), pair_up(copies)
    if len(new := by_copy[:, numbers[by_copy[0]] != numbers[by_copy[1]]].T):
        examples = "; ".join(f"{a_few([names[a]])} and {a_few([names[b]])}" for a, b in new[:3])
        warn(
            f"{np.isin(copies, copies[new]).sum()} samples are copies or near copies of others, "
            f"such as {examples}. Each set stays on one side of every split."
        )
    return connect(n, np.hstack([pairs, by_copy]))


def require_groups(samples: Samples, classes: Factor, groups: Ints) -> None:
    """Refuse classes that cannot be both trained on and tested."""
    if len(classes.levels) < 2:
        raise ValueError(f"y has one class, {a_few(classes.levels)}; give at least two.")
    if (small := count_groups(classes.codes, groups, len(classes.levels)) < LEAST_GROUPS).any():
        unit, advice = "samples", "Merge those classes or leave them out."
        if (classes.counts()[small] >= LEAST_GROUPS).all():
            source = find_patients(samples, classes)[1]
            unit = f"patients (taken from {source})" if source else "patients or other groups"
            advice = "If the samples are independent, give --no-groups (groups=False in Python)."
        raise ValueError(
            f"y has under {LEAST_GROUPS} {unit} of class(es) {a_few(classes.levels[small])}, too "
            f"few to train on two and test on one. {advice}"
        )


def _same(keys: Iterable[np.ndarray]) -> Ints:
    """Join the samples that have the same key, unless it is missing: 2 x pairs."""
    codes = pd.factorize(np.concatenate(list(keys)))[0]
    pairs = pair_up(codes)
    return pairs[:, codes[pairs[0]] >= 0]


def _copies(cohorts: Sequence[Samples], class_sizes: list[Ints]) -> Ints:
    if all(cohort.columns.equals(cohorts[0].columns) for cohort in cohorts):
        return find_copies(cohorts, np.concatenate(class_sizes))
    # Spectra on different m/z axes can only be compared within their cohort.
    parts = [find_copies([one], sizes) for one, sizes in zip(cohorts, class_sizes, strict=True)]
    return np.concatenate([len(parts) * part + at for at, part in enumerate(parts)])


def find_patients(samples: Samples, classes: Factor) -> tuple[np.ndarray, str]:
    """Each sample's patient or a missing value, and where they were found."""
    for source, column in _candidates(samples):
        patients = without_gaps(column)
        known = patients.notna().to_numpy()
        count = patients.nunique()
        # A column such as "patient: yes or no", or one that holds the classes, names no one.
        pairs = len(set(zip(patients[known], classes.codes[known], strict=True)))
        if count > 2 and not count == pairs <= len(classes.levels):
            return patients.to_numpy(), source
    return np.full(len(samples.rows), None), ""


def names_patients(heading: object) -> bool:
    """Whether a sample sheet's column is headed like one of patients, donors or animals."""
    return is_headed(heading, _PATIENT_HEADING)


def is_headed(heading: object, pattern: re.Pattern[str]) -> bool:
    """Whether a heading fits a pattern, but for its letter case, spaces and punctuation."""
    return bool(pattern.fullmatch(re.sub(r"[\W_]", "", str(heading).lower())))


def sample_values(samples: Samples, values: Any, argument: str) -> np.ndarray:
    """One value or gap for each sample, matched by name. A string names a column of the sheet."""
    if values is None:
        return np.full(len(samples.rows), None)
    if isinstance(values, str) and samples.sheet is not None:
        if values not in samples.sheet:
            raise ValueError(f"{argument} is {values!r}; the sheet has {a_few(samples.sheet, 20)}.")
        values = samples.sheet[values].values
    factor = as_factor(values, argument, samples.rows, len(samples.columns))
    return factor.label(factor.codes, samples.rows).to_numpy(dtype=object)


def _candidates(samples: Samples) -> list[tuple[str, Any]]:
    """The columns and index levels that are headed like a patient, then the samples' names."""
    rows = samples.rows
    columns = [] if samples.sheet is None else list(samples.sheet.items())
    columns += [(name, rows.get_level_values(at)) for at, name in enumerate(rows.names)]
    found = [(f"column {name!r}", column) for name, column in columns if names_patients(name)]
    if rows.inferred_type == "string":
        found.append(("their TCGA barcodes", rows.str.extract(_TCGA_PATIENT, expand=False)))
        if rows.has_duplicates:
            found.append(("their repeated names", rows))
    return found


def without_gaps(column: Any, gap: Any = None) -> pd.Series:
    """The cells of a column, with `gap` for a missing value and for the usual words for one."""
    codes, levels = pd.factorize(np.asarray(column, dtype=object))
    levels[[isinstance(x, str) and x.strip().lower() in _NO_VALUE for x in levels]] = gap
    return pd.Series(np.append(levels, gap)[codes], dtype=object)  # A missing value has code -1.
