"""Read what R saved: data, and the results of the four packages."""

from typing import Any

import pandas as pd

from omiclass.readers.r_experiments import assay, is_experiment, sample_table
from omiclass.readers.r_file import Refusal, RFile, RValue, parse_r_file, plain_errors
from omiclass.readers.r_values import convert
from rbase_py.plumbing import limits
from rbase_py.plumbing.files import FilePath, read_bytes
from rbase_py.plumbing.messages import a_few


def read_r(path: FilePath, name: str | None = None) -> Any:
    """Read an object from an .rds or .rda file. No R is needed, and none of its code is run.

    What cannot be read whole, such as a list that holds a function, is refused by name.

    Parameters
    ----------
    path : str or path
        A file from R's `saveRDS` or `save`.
    name : str, optional
        Which object to read from an .rda file that holds several.

    Returns
    -------
    DataFrame, Series, dict, list or a result of the ports
        A matrix or data frame is a DataFrame, and a vector or factor a Series. A list is a dict if
        it has names, and its single values are plain values. A result of CCM, PRPS, mpda or ppc
        comes in a form that the port's functions take, with positions from 0.

    Examples
    --------
    >>> import rdata
    >>> rdata.write_rds("settings.rds", {"method": "ttest", "cut": 0.9})  # Stands in for R.
    >>> read_r("settings.rds")
    {'method': 'ttest', 'cut': 0.9}
    """
    return read_object(open_r_file(path), path, name)


def open_r_file(path: FilePath) -> RFile:
    """The objects of a file, not yet converted."""
    return parse_r_file(read_bytes(path, limits.BYTES), path)


def read_object(file: RFile, path: FilePath, name: str | None) -> Any:
    """One object of a file, as `read_r` returns it."""
    from omiclass.readers.r_results import as_results  # Tables do without the ports.

    value = _choose(file, path, name, "name")
    with plain_errors(path):
        if is_experiment(value):
            advice = "Use read_matrix for its values, and read_labels for its samples."
            raise value.refuse(f"an object of class {value.classes[0]!r}", advice)
        return as_results(convert(value))


def r_table(
    content: bytes, path: FilePath, sheet: str | None, samples: bool = False
) -> pd.DataFrame:
    """The matrix, data frame or named vector in an R file, with R's row and column names.

    An experiment gives its values, or with `samples` the table of its samples. `sheet` names
    the object, its assay, or both, as in "study$counts".
    """
    file, argument = parse_r_file(content, path), "sheet (--sheet, --labels-sheet or --test-sheet)"
    with plain_errors(path):
        name, part = sheet, None
        if sheet is not None and sheet not in file.objects:
            head, _, tail = sheet.rpartition("$")
            is_clear = head in file.objects if head else len(file.objects) == 1
            if is_clear and is_experiment(_choose(file, path, head or None, argument)):
                name, part = head or None, tail
        value = _choose(file, path, name, argument)
        if is_experiment(value):
            table = sample_table(value) if samples else assay(value, part)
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


def _choose(file: RFile, path: FilePath, name: str | None, argument: str) -> RValue:
    objects = file.objects
    if name is None and len(objects) == 1:
        (name,) = objects
    if name is not None and name in objects:
        return objects[name]
    if "" in objects:
        raise Refusal(
            f"{path} holds one unnamed object, and none called {name!r}; leave out {argument}."
        )
    problem = f"Give one as {argument}." if name is None else f"None is called {name!r}."
    raise Refusal(f"{path} holds {len(objects)} objects: {a_few(objects, 30)}. {problem}")
