"""The table that an R file holds: a matrix, a data frame, or part of a Bioconductor experiment."""

from contextlib import suppress

import pandas as pd

from omiclass.readers.r.file import Refusal, RValue, choose, parse_r_file, plain_errors
from omiclass.readers.r.values import convert, data_frame, row_names
from rbase_py.plumbing.files import FilePath
from rbase_py.plumbing.messages import a_few, warn


def r_table(
    content: bytes, path: FilePath, sheet: str | None, samples: bool = False
) -> pd.DataFrame:
    """The matrix, data frame or named vector in an R file, with R's row and column names.

    An experiment gives its values, or with `samples` the table of its samples. `sheet` names
    the object, its assay, or both, as in "study$counts".
    """
    objects, _ = parse_r_file(content, path)
    with plain_errors(path):
        name, assay = sheet, None
        for each, value in objects.items():
            is_meant = len(objects) == 1 or str(sheet).startswith(f"{each}$")
            if sheet and sheet not in objects and is_meant and is_experiment(value):
                name, assay = each, sheet.removeprefix(f"{each}$")
        value = choose(objects, name, "sheet (--sheet, --labels-sheet or --test-sheet)", path)
        if is_experiment(value):
            table = _sample_table(value) if samples else _assay(value, assay)
        else:
            table = convert(value)
    if isinstance(table, pd.Series) and not isinstance(table.index, pd.RangeIndex):
        return table.to_frame("x")
    if not isinstance(table, pd.DataFrame) or isinstance(table.columns, pd.RangeIndex):
        raise ValueError(
            f"{path} holds no matrix, data frame or vector with sample names. If it is a trained "
            "model, use omiclass.read_r in Python."
        )
    if isinstance(table.index, pd.RangeIndex):
        table.index += 1
    return table.rename_axis(index=None)


def is_experiment(value: RValue) -> bool:
    """Whether this is an ExpressionSet, a SummarizedExperiment, or of a class that extends one."""
    slots = value.attributes().keys()
    return slots >= {"assayData", "phenoData"} or slots >= {"assays", "colData"}


def _sample_table(experiment: RValue) -> pd.DataFrame:
    """R's `pData` or `colData`, without the columns that hold more than one value a sample."""
    if "phenoData" in experiment.attributes():
        frame = experiment.slot("phenoData", "data")
        columns, rows = frame.items(), row_names(frame)
    else:
        frame = experiment.slot("colData")
        columns, names = frame.slot("listData").items(), frame.labels("rownames")
        rows = pd.Index(names) if names else pd.RangeIndex(frame.slot("nrows").node.value[0])
    plain = [data_frame([], rows)]
    for column in columns:
        with suppress(Refusal):
            plain.append(data_frame([column], rows))
    return pd.concat(plain, axis=1)


def _assay(experiment: RValue, name: str | None) -> pd.DataFrame:
    """One matrix of genes x samples: by default R's `exprs`, or the first assay."""
    slots = experiment.attributes()
    stored = slots.get("assayData") or slots["assays"]
    if stored.kind == "S4":
        stored = stored.slot("data", "listData")
    assays = {title or str(at): matrix for at, (title, matrix) in enumerate(stored.items(), 1)}
    if name is None and assays:
        name = "exprs" if "exprs" in assays else next(iter(assays))
        if len(assays) > 1:
            warn(f"{experiment.path} has the assays {a_few(assays)}; {name!r} was read.")
    if name is None or name not in assays:
        raise Refusal(f"{experiment.path} has no assay {name!r}; it has {a_few(assays) or 'none'}.")
    if not isinstance(matrix := convert(assays[name]), pd.DataFrame):
        raise assays[name].refuse("no matrix")
    if "colData" in slots:  # The assays themselves need have no names, or may have outdated ones.
        matrix.index = _gene_names(experiment) or matrix.index
        matrix.columns = slots["colData"].labels("rownames") or matrix.columns
    return matrix


def _gene_names(experiment: RValue) -> list[str] | None:
    if (ranges := experiment.attributes().get("rowRanges")) is None:
        return experiment.labels("NAMES")
    slots = ranges.attributes()  # Of a GRanges, or of a list of them with one for each gene.
    return slots["ranges" if "ranges" in slots else "partitioning"].labels("NAMES")
