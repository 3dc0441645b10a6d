"""The table that an R file holds: a matrix, a data frame, or part of a Bioconductor experiment."""

from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd

from omiclass.readers.r.file import RValue, choose, parse_r_file, plain_errors
from omiclass.readers.r.values import convert, data_frame, row_names
from rbase_py.plumbing import limits
from rbase_py.plumbing.files import FilePath, Source
from rbase_py.plumbing.messages import a_few, warn

_SHEET = "sheet (--sheet, --labels-sheet or --test-sheet), or read a trained model with read_r"
# The lists of edgeR and limma, with the members that hold the values and the sample sheet.
_LISTS = {"DGEList": ("counts", "samples"), "EList": ("E", "targets"), "EListRaw": ("E", "targets")}


def r_table(source: Source, sheet: str | None, samples: bool = False) -> pd.DataFrame:
    """The matrix, data frame or named vector in an R file, with R's row and column names.

    An experiment gives its values, or with `samples` the table of its samples. `sheet` names
    the object, a member or assay of it, or both, as in "study$counts".
    """
    path, (objects, _) = source.path, parse_r_file(source)
    with plain_errors(path):
        value, part = _find(dict(_members(objects.items())), sheet, path)
        if value.classes and value.classes[0] in _LISTS:
            matrix, sample_sheet = _LISTS[value.classes[0]]
            part = part or (sample_sheet if samples else matrix)
            value = choose(dict(value.items()), part, _SHEET, path)
        if _is_experiment(value):
            table = _sample_table(value) if samples else _assay(value, part)
        elif "data.frame" in value.classes:
            table = data_frame(value.items(), row_names(value), whole=not samples)
        else:
            table = convert(value)
    if isinstance(table, pd.Series) and not isinstance(table.index, pd.RangeIndex):
        return table.to_frame("x")
    if not isinstance(table, pd.DataFrame) or isinstance(table.columns, pd.RangeIndex):
        raise ValueError(f"{path} holds no matrix, data frame or vector with sample names.")
    limits.check(len(table), limits.R_ITEMS, "rows", path)  # Each will be given a name.
    if isinstance(table.index, pd.RangeIndex):
        table.index += 1
    return table.rename_axis(index=None)


def _is_experiment(value: RValue) -> bool:
    """Whether this is an ExpressionSet, a SummarizedExperiment, or of a class that extends one."""
    slots = value.attributes().keys()
    return slots >= {"assayData", "phenoData"} or slots >= {"assays", "colData"}


def _members(objects: Iterable[tuple[str, RValue]]) -> Iterator[tuple[str, RValue]]:
    """The objects, with each plain list replaced by those of its members that could be tables."""
    for name, value in objects:
        items = value.items() if value.kind == "VEC" and not value.classes else []
        if members := [(item.where, item) for _, item in items if item.attributes()]:
            yield from _members(members)
        else:
            yield name, value


def _find(objects: dict[str, RValue], sheet: str | None, path: FilePath) -> tuple[RValue, Any]:
    """The object that `sheet` names, whole or by the end of its name, and the part of it."""
    if sheet is not None and sheet not in objects:
        ending = [name for name in objects if name.endswith(f"${sheet}")]
        if len(ending) == 1:
            return objects[ending[0]], None
        for name, value in objects.items():
            has_parts = _is_experiment(value) or _LISTS.keys() & value.classes
            if has_parts and (len(objects) == 1 or sheet.startswith(f"{name}$")):
                return value, sheet.removeprefix(f"{name}$")
    return choose(objects, sheet, _SHEET, path), None


def _sample_table(experiment: RValue) -> pd.DataFrame:
    """R's `pData` or `colData`."""
    if "phenoData" in experiment.attributes():
        frame = experiment.slot("phenoData", "data")
        return data_frame(frame.items(), row_names(frame), whole=False)
    frame = experiment.slot("colData")
    rows = frame.labels("rownames") or range(frame.slot("nrows").node.value[0])
    return data_frame(frame.slot("listData").items(), rows, whole=False)


def _assay(experiment: RValue, name: str | None) -> pd.DataFrame:
    """One matrix of genes x samples: by default R's `exprs`, or the first assay."""
    slots, path = experiment.attributes(), experiment.file.path
    stored = slots.get("assayData") or slots["assays"]
    if stored.kind == "S4":
        stored = stored.slot("data", "listData")
    assays = {title or str(at): matrix for at, (title, matrix) in enumerate(stored.items(), 1)}
    if name is None and assays:
        name = "exprs" if "exprs" in assays else next(iter(assays))
        if len(assays) > 1:
            warn(f"{path} has the assays {a_few(assays)}; {name!r} was read.")
    matrix = pd.DataFrame(convert(choose(assays, name, _SHEET, path)))
    if "colData" in slots:  # The assays themselves need have no names, or may have outdated ones.
        matrix.index = _gene_names(experiment) or matrix.index
        matrix.columns = slots["colData"].labels("rownames") or matrix.columns
    return matrix


def _gene_names(experiment: RValue) -> list[str] | None:
    if (ranges := experiment.attributes().get("rowRanges")) is None:
        return experiment.labels("NAMES")
    slots = ranges.attributes()  # Of a GRanges, or of a list of them with one for each gene.
    return slots["ranges" if "ranges" in slots else "partitioning"].labels("NAMES")
