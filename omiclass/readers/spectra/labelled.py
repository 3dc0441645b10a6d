"""Spectra with their classes, and with the replicates that their folders show."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
import pandas as pd

from omiclass.core.copies import connect, pair_up
from omiclass.core.groups import find_groups, find_patients
from omiclass.core.samples import as_samples
from omiclass.readers.align import align_labels
from omiclass.readers.cohort import Cohort
from omiclass.readers.spectra.formats import read_file
from omiclass.readers.spectra.read import as_table, join_batches
from rbase_py.plumbing.files import FilePath, expand
from rbase_py.plumbing.messages import warn
from rbase_py.plumbing.names import match_names
from rbase_py.plumbing.spectra.folders import find_spectra, without_suffix
from rbase_py.plumbing.spectra.layout import (
    find_batches,
    find_replicates,
    in_folders,
    name_patients,
    subfolder_kind,
)
from rbase_py.plumbing.spectra.spectrum import Spectrum


class LabelledSpectra(NamedTuple):
    """All four are indexed by the spectra's names."""

    X: pd.DataFrame
    y: pd.Series
    groups: pd.Series | None
    """The sample that each spectrum is a replicate of; None if there are no replicates."""
    listed: pd.Series | None
    """The name that each has in `labels`."""


def read_labelled_spectra(
    folder: FilePath,
    labels: pd.Series | None = None,
    *,
    subfolders: str | None = None,
    peaks: bool | None = None,
    skip: Collection[FilePath] = (),
) -> LabelledSpectra:
    """Read training spectra, as `read_spectra` does, with their classes and their replicates.

    Parameters
    ----------
    folder : str or path
    labels : Series, optional
        Classes by the name of a spectrum, of its file or of its sample's folder, as from
        `read_labels`. Spectra without a label are left out, with a warning. By default the
        top folders are the classes.
    subfolders : {"batches", "replicates"}, optional
        What the folders within a class are. By default the names decide, and if they cannot, an
        error asks for it.
    peaks : bool, optional
        As for `read_spectra`.
    skip : collection of paths
        Files in the folder that are no spectra, such as the sample sheet.

    Returns
    -------
    X, y, groups, listed
    """
    spectra, keys = [one for one in find_spectra(folder, read_file, skip) if not one.fault], None
    if labels is not None:
        keys = _keys(spectra, labels.index)
        found = align_labels(pd.DataFrame(columns=list(dict.fromkeys(keys))), labels)
        spectra = [one for one, key in zip(spectra, keys, strict=True) if key in found.index]
        keys = [key for key in keys if key in found.index]
        classes = found[keys].tolist()
    else:
        spectra = in_folders(spectra, folder, "class")
        classes = [one.folders[0] for one in spectra]
    X, kind = as_table(spectra, peaks), subfolder_kind(spectra, classes, keys, subfolders)
    samples = find_replicates(spectra, classes, keys, kind)
    facts = pd.DataFrame({"class": classes, "sample": samples, "listed": keys}, X.index)
    if kind == "batches":
        rows = find_batches(spectra)
        X, facts = join_batches(X, rows), facts.iloc[rows.min(axis=1)].set_axis(rows.index)
    if samples:
        warn(f"Took the {len(X)} spectra of {folder} as replicates of {len(set(samples))} samples.")
    groups, listed = facts["sample"] if samples else None, facts["listed"] if keys else None
    return LabelledSpectra(X, facts["class"], groups, listed)


def names_in(folder: FilePath) -> list[str]:
    """The names by which a sample sheet may list the files and folders under a folder."""
    paths = expand(folder).rglob("*")
    return sorted({name for path in paths for name in (path.name, without_suffix(path.name))})


def with_sheet(spectra: LabelledSpectra, sheet: pd.DataFrame) -> Cohort:
    """The spectra, each with its row of the sample sheet."""
    X, y, _, listed = spectra
    if listed is not None:
        codes, keys = listed.factorize()
        rows = match_names(keys, sheet.index, None, any_case=True)[codes]
        sheet = sheet.iloc[rows].set_axis(X.index)
    return Cohort(X, y, sheet.reindex(X.index))


def name_groups(
    cohort: Cohort, replicates: pd.Series | None, heading: str | None, folder: FilePath
) -> list[str]:
    """Name the groups that must stay together: replicates, copies, and the sheet's patients.

    A group goes by its name in the sheet, which a second cohort may share, or else by its own.
    """
    X, y, _ = cohort
    given = None if heading is None else cohort.column(heading, "groups")
    found = find_groups(X, y, given, cohort.sheet)
    links = [pair_up(pd.factorize(one)[0]) for one in (found, replicates) if one is not None]
    codes = connect(len(X), np.hstack(links)) if links else np.arange(len(X))
    samples = replace(as_samples(X), sheet=cohort.sheet)
    names = find_patients(samples, samples.labels(y, "y"))[0] if given is None else given
    names = pd.Series(np.asarray(names, dtype=object)).groupby(codes).transform("first")
    own = [f"{folder} {code}" for code in codes]
    return np.where(names.isna(), own, names.astype(str)).tolist()


def _keys(spectra: Sequence[Spectrum], listed: pd.Index) -> list[str]:
    """What the sample sheet calls each spectrum: the way of naming that fits it best."""
    depth = max(len(one.parts) for one in spectra)
    ways = [["/".join(one.parts[-n:]) for one in spectra] for n in range(1, depth + 1)]
    ways += [[one.stem for one in spectra], [PurePath(one.path).name for one in spectra]]
    ways += [name_patients(spectra), [one.path for one in spectra]]
    ways += [["/".join((*one.folders, PurePath(one.path).name)) for one in spectra]]
    for n in range(1, depth):
        ways += [["/".join(one.folders[:n]) for one in spectra]]
        ways += [["/".join(one.folders[n - 1 : n]) for one in spectra]]
    listed = listed.astype(str)

    def fit(keys: list[str]) -> tuple[int, int, int]:
        codes, distinct = pd.factorize(pd.Index(keys))
        found = match_names(distinct, listed, None, any_case=True) >= 0
        return found[codes].sum(), found.sum(), distinct.isin(listed).sum()

    return max(ways, key=fit)
