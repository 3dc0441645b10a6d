"""Spectra with their classes, and with the replicates that their folders show."""

import os
from collections.abc import Collection, Sequence
from pathlib import PurePath
from typing import NamedTuple

import pandas as pd

from omiclass.readers.align import align_labels
from omiclass.readers.spectra.files import Spectrum, find_spectra, in_folders, name_patients
from omiclass.readers.spectra.table import as_table, join_batches
from ppc_py._for_omiclass import REPLICATE, SAMPLE, subfolder_kind
from rbase_py.plumbing.files import FilePath
from rbase_py.plumbing.messages import warn
from rbase_py.plumbing.names import match_names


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
    top, spectra, keys = os.fspath(folder), find_spectra(folder, skip), None
    if labels is not None:
        keys = _keys(spectra, labels.index)
        found = align_labels(pd.DataFrame(columns=list(dict.fromkeys(keys))), labels)
        spectra = [one for one, key in zip(spectra, keys, strict=True) if key in found.index]
        keys = [key for key in keys if key in found.index]
        classes = found[keys].tolist()
    elif any(one.folders for one in spectra):
        spectra = in_folders(spectra)
        classes = [one.folders[0] for one in spectra]
    else:
        raise ValueError(
            f"{top} has no class folders; put the spectra in {top}/CLASS/, or give a sample sheet."
        )
    X, kind = as_table(spectra, None, peaks), _kind(spectra, classes, keys, subfolders, top)
    names = name_patients(spectra) if kind == "batches" else list(X.index)
    facts = pd.DataFrame({"class": classes, "listed": keys}, names)
    groups = None
    if kind == "batches":
        X, facts = join_batches(X, spectra, names), facts[~facts.index.duplicated()]
    elif len(set(samples := _samples(spectra, classes, keys, kind))) < len(samples):
        groups = pd.Series(samples, names, name="sample")
        warn(f"Took the {len(X)} spectra of {top} as replicates of {groups.nunique()} samples.")
    return LabelledSpectra(X, facts["class"], groups, None if keys is None else facts["listed"])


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
        found = match_names(distinct, listed, None) >= 0
        return found[codes].sum(), found.sum(), distinct.isin(listed).sum()

    return max(ways, key=fit)


def _kind(
    spectra: Sequence[Spectrum],
    classes: list[str],
    keys: list[str] | None,
    given: str | None,
    top: str,
) -> str | None:
    """What the innermost folders are, if they are more than the classes."""
    homes = {(label, one.folders) for label, one in zip(classes, spectra, strict=True)}
    depths = {len(one.folders) for one in spectra}
    if max(depths) < (2 if keys is None else 1):
        return None
    if given is None and len(homes) == len(set(classes)) and max(depths) < 2:
        return None
    if len(depths) > 1 or (given is None and any(one.is_bruker for one in spectra)):
        return given or "replicates"
    if given is None and keys is not None and len(set(keys)) < len(keys):
        by_folder = len({(key, one.folders) for key, one in zip(keys, spectra, strict=True)})
        return "batches" if by_folder == len(keys) else None
    places = [
        (label, one.folders[-1], one.parts[-1]) for label, one in zip(classes, spectra, strict=True)
    ]
    mixed = len(homes) > len({one.folders for one in spectra})  # Such as a day's or a plate's.
    if given is None and mixed and len({(label, name) for label, _, name in places}) == len(places):
        return None
    return subfolder_kind(places, given, top)


def _samples(
    spectra: Sequence[Spectrum], classes: list[str], keys: list[str] | None, kind: str | None
) -> list[str]:
    """The sample of each spectrum: its row of the sheet, its folder, its file, or its name."""
    if keys is not None and len(set(keys)) < len(keys):
        return keys
    files = ["/".join((*one.folders, one.stem)) for one in spectra]
    names = ["/".join(one.parts) for one in spectra]
    if keys is None and _are_samples(files, classes):
        names = files
    if _are_samples(stems := [REPLICATE.sub("", name) for name in names], classes):
        names = stems
    if kind != "replicates":
        return names
    above = 1 if keys is None else 0  # The class folder.
    inner = [at for at, one in enumerate(spectra) if len(one.folders) > above]
    folders = _sample_folders([spectra[at].folders for at in inner], [classes[at] for at in inner])
    for at, folder in zip(inner, folders, strict=True):
        names[at] = folder
    return names


def _are_samples(names: list[str], classes: list[str]) -> bool:
    """Not if a class has only one, as in control_rep1, control_rep2."""
    return bool(pd.Series(names).groupby(classes).nunique().min() > 1)


def _sample_folders(paths: list[tuple[str, ...]], classes: list[str]) -> list[str]:
    """Of nested folders, such as PATIENT/VISIT or PLATE/PATIENT, those that stand for samples.

    They are the outermost that are named like samples, or else the innermost whose names do not
    recur in another class.
    """
    levels = pd.DataFrame(paths).dropna(axis=1)
    varied = [at for at in levels if levels[at].groupby(classes).nunique().max() > 1]
    named = [at for at in varied if levels[at].str.match(SAMPLE).all()]
    own = [at for at in varied if pd.Series(classes).groupby(levels[at]).nunique().max() == 1]
    level = next(iter(named + own[::-1]), None)
    if level in own:
        return levels[level].tolist()
    return ["/".join(path if level is None else path[: level + 1]) for path in paths]
