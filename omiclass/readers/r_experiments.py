"""Bioconductor's ExpressionSet and SummarizedExperiment, and the classes that extend them."""

from contextlib import suppress

import pandas as pd

from omiclass.readers.r_file import Refusal, RValue
from omiclass.readers.r_values import convert, data_frame, row_names
from rbase_py.plumbing.messages import a_few, warn


def is_experiment(value: RValue) -> bool:
    """Whether this holds matrices of values together with a table of their samples."""
    slots = value.attributes().keys()
    return slots >= {"assayData", "phenoData"} or slots >= {"assays", "colData"}


def sample_table(experiment: RValue) -> pd.DataFrame:
    """R's `pData` or `colData`, without the columns that hold more than one value a sample."""
    if "phenoData" in experiment.attributes():
        frame = _slot(experiment, "phenoData", "data")
        columns, rows = frame.items(), row_names(frame)
    else:
        frame = _slot(experiment, "colData")
        columns, names = _slot(frame, "listData").items(), frame.labels("rownames")
        rows = pd.Index(names) if names else pd.RangeIndex(_slot(frame, "nrows").node.value[0])
    plain = [data_frame([], rows)]
    for column in columns:
        with suppress(Refusal):
            plain.append(data_frame([column], rows))
    return pd.concat(plain, axis=1)


def assay(experiment: RValue, name: str | None) -> pd.DataFrame:
    """One matrix of genes x samples: by default R's `exprs`, or the first assay."""
    is_set = "assayData" in experiment.attributes()
    items = _slot(experiment, "assayData").items() if is_set else _assays(experiment)
    assays = {title or str(at): matrix for at, (title, matrix) in enumerate(items, 1)}
    if name is None and assays:
        name = "exprs" if "exprs" in assays else next(iter(assays))
        if len(assays) > 1:
            warn(f"{experiment.path} has the assays {a_few(assays)}; {name!r} was read.")
    if name is None or name not in assays:
        raise Refusal(f"{experiment.path} has no assay {name!r}; it has {a_few(assays) or 'none'}.")
    matrix = convert(assays[name])
    if not isinstance(matrix, pd.DataFrame):
        raise assays[name].refuse("no matrix")
    if not is_set:  # The assays themselves need have no names, or may have outdated ones.
        matrix.index = _gene_names(experiment) or matrix.index
        matrix.columns = _slot(experiment, "colData").labels("rownames") or matrix.columns
    return matrix


def _slot(value: RValue, *names: str) -> RValue:
    for name in names:
        value = value.attributes()[name]
    return value


def _assays(experiment: RValue) -> list[tuple[str, RValue]]:
    assays = _slot(experiment, "assays")
    return [] if assays.kind == "NILVALUE" else _slot(assays, "data", "listData").items()


def _gene_names(experiment: RValue) -> list[str] | None:
    if (ranges := experiment.attributes().get("rowRanges")) is None:
        return experiment.labels("NAMES")
    slots = ranges.attributes()  # Of a GRanges, or of a list of them with one for each gene.
    return slots["ranges" if "ranges" in slots else "partitioning"].labels("NAMES")
