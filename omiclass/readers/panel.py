"""A list of genes, such as those that a lab's panel measures."""

import pandas as pd

from omiclass.readers.matching import best_match
from omiclass.readers.sheet import read_columns
from rbase_py.files import FilePath
from rbase_py.messages import a_few, warn
from rbase_py.names import match_names


def on_panel(X: pd.DataFrame, path: FilePath) -> pd.DataFrame:
    """Cut samples x genes to the genes that a file lists in a column, with or without a heading."""
    columns = [[heading, *cells] for heading, cells in read_columns(path).columns]
    listed = pd.Index(columns[best_match(columns, X.columns.tolist())] if columns else [])
    listed = listed[listed != ""].unique()
    found = match_names(listed, X.columns, "genes of the panel")
    absent = listed[1:][found[1:] < 0]  # The first may be a heading.
    if (found >= 0).sum() <= len(absent):
        raise ValueError(
            f"The matrix has only {(found >= 0).sum()} of the genes in {path}, and lacks "
            f"{a_few(absent)}. Use the same kind of name in both, such as {a_few(X.columns, 3)}."
        )
    if len(absent):
        warn(f"The matrix lacks {len(absent)} of the genes in {path} ({a_few(absent)}).")
    return X.iloc[:, sorted(found[found >= 0])]
