"""What the folders and names of spectra say: their classes, their batches and their replicates.

`keys` is always what a sample sheet calls each spectrum, or None if the top folders are classes.
"""

import re
from collections.abc import Sequence

import pandas as pd

from rbase_py.plumbing.arguments import as_choice
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.plumbing.spectra.spectrum import Spectrum

_BATCH = re.compile(r"(?i)batch|fraction")
_SAMPLE = re.compile(r"(?i)sample|patient|subject|donor|isolate|strain|culture")
_REPLICATE = re.compile(r"(?i)(?<![a-z])(rep|replicate)[ _.-]?\d+$")


def in_folders(spectra: list[Spectrum], top: object, kind: str) -> list[Spectrum]:
    """Leave out the files that lie beside the top folders, whose `kind` is "class" or "batch"."""
    kept = [one for one in spectra if one.folders]
    if not kept:
        raise ValueError(
            f"{top} has no {kind} folders; put the spectra in {top}/{kind.upper()}/"
            + (", or give a sample sheet." if kind == "class" else ".")
        )
    if loose := dict.fromkeys(one.path for one in spectra if not one.folders):
        warn(f"Left out {len(loose)} file(s) beside the folders: {a_few(loose)}.")
    return kept


def subfolder_kind(
    spectra: Sequence[Spectrum], classes: list[str], keys: list[str] | None, given: str | None
) -> str | None:
    """Whether the innermost folders are "batches", hold "replicates", or say nothing."""
    folders = [one.folders for one in spectra]
    depths = set(map(len, folders))
    if max(depths) < (2 if keys is None else 1):
        return None
    if given is not None:
        return as_choice(given, ("batches", "replicates"), "subfolders")
    homes = set(zip(classes, folders, strict=True))
    if len(homes) == len(set(classes)) and max(depths) < 2:
        return None
    if len(depths) > 1 or any(one.is_bruker for one in spectra):
        return "replicates"
    if keys is not None and _repeat(keys):
        return None if _repeat(keys, folders) else "batches"
    names = [one.parts[-1] for one in spectra]
    # Folders that mix the classes and repeat no name are days or plates.
    if len(homes) > len(set(folders)) and not _repeat(classes, names):
        return None
    return _kind_by_names(classes, [path[-1] for path in folders], names)


def find_replicates(
    spectra: Sequence[Spectrum], classes: list[str], keys: list[str] | None, kind: str | None
) -> list[str] | None:
    """The sample of each spectrum: its row of the sheet, its folder, its file, or its name.

    None if no two spectra are of one sample.
    """
    if kind == "batches":
        return None
    if keys is not None and _repeat(keys):
        return keys
    files = ["/".join((*one.folders, one.stem)) for one in spectra]
    names = ["/".join(one.parts) for one in spectra]
    if keys is None and _are_samples(files, classes):
        names = files
    if _are_samples(stems := [_REPLICATE.sub("", name) for name in names], classes):
        names = stems
    if kind == "replicates":
        above = 1 if keys is None else 0  # The class folder.
        inner = [at for at, one in enumerate(spectra) if len(one.folders) > above]
        found = _sample_folders([spectra[i].folders for i in inner], [classes[i] for i in inner])
        for at, folder in zip(inner, found, strict=True):
            names[at] = folder
    return names if _repeat(names) else None


def name_patients(spectra: Sequence[Spectrum]) -> list[str]:
    """Where the innermost folders are batches: the names, after any folders that differ."""
    places = [(one.folders[:-1], one.title or one.stem) for one in spectra]
    if len({name for _, name in places}) == len(set(places)):
        return [name for _, name in places]
    return ["/".join((*above, name)) for above, name in places]


def find_batches(spectra: Sequence[Spectrum]) -> pd.DataFrame:
    """Patients x batches: the position of each spectrum, whose innermost folder is its batch."""
    rows: dict[str, dict[str, int]] = {}
    for row, (patient, one) in enumerate(zip(name_patients(spectra), spectra, strict=True)):
        if not one.folders:
            raise ValueError(f"{one.path} is in no batch folder; move it to one.")
        other = rows.setdefault(patient, {}).setdefault(one.folders[-1], row)
        if other != row:
            raise ValueError(f"{spectra[other].path} and {one.path} name the same sample.")
    batches = {one.folders[-1] for one in spectra}
    for own in rows.values():
        if lacking := sorted(batches - own.keys()):
            raise ValueError(
                f"{spectra[min(own.values())].path} has no file of the same name in batch "
                f"{a_few(lacking)}; give each patient one file in every batch."
            )
    return pd.DataFrame(list(rows.values()), list(rows), sorted(batches))


def _kind_by_names(classes: list[str], folders: list[str], names: list[str]) -> str:
    """A batch has a file of every patient, so its folder recurs in each class but theirs do not."""
    if len(set(folders)) == 1 or all(map(_BATCH.match, folders)):
        return "batches"
    if all(map(_SAMPLE.match, folders)) or all(map(_REPLICATE.search, names)):
        return "replicates"
    recur = _repeat(classes, names)
    own_folders = _in_one_class(folders, classes) and (len(set(classes)) > 1 or not recur)
    own_names = recur and _in_one_class(names, classes)
    if own_folders != own_names:
        return "replicates" if own_folders else "batches"
    raise ValueError(
        f"The names do not show what the folders {a_few(sorted(set(folders)), 3)} hold. Give "
        "subfolders (--subfolders): 'replicates' if each is one sample's, or 'batches' if each has "
        "a file of every patient."
    )


def _sample_folders(paths: list[tuple[str, ...]], classes: list[str]) -> list[str]:
    """Of nested folders, such as PATIENT/VISIT or PLATE/PATIENT, those that stand for samples.

    They are the outermost that are named like samples, or else the innermost whose names do not
    recur in another class.
    """
    levels = pd.DataFrame(paths).dropna(axis=1)
    varied = [at for at in levels if levels[at].groupby(classes).nunique().max() > 1]
    named = [at for at in varied if levels[at].str.match(_SAMPLE).all()]
    own = [at for at in varied if _in_one_class(levels[at], classes)]
    level = next(iter(named + own[::-1]), None)
    if level in own:
        return levels[level].tolist()
    return ["/".join(path if level is None else path[: level + 1]) for path in paths]


def _are_samples(names: list[str], classes: list[str]) -> bool:
    """Not if a class has only one, as in control_rep1, control_rep2."""
    return bool(pd.Series(names).groupby(classes).nunique().min() > 1)


def _in_one_class(names: Sequence[str], classes: list[str]) -> bool:
    return len(set(zip(names, classes, strict=True))) == len(set(names))


def _repeat(*columns: Sequence[object]) -> bool:
    """Whether two spectra agree in all of these."""
    return len(set(zip(*columns, strict=True))) < len(columns[0])
