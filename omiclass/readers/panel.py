"""A list of genes, such as those that a lab's panel measures."""

import re
from itertools import zip_longest

import pandas as pd

from omiclass.readers.load import load
from omiclass.readers.matching import best_match
from rbase_py.plumbing.files import FilePath
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.plumbing.names import match_names
from rbase_py.plumbing.tables.lines import as_names
from rbase_py.plumbing.tables.text import Text


def on_panel(X: pd.DataFrame, path: FilePath) -> pd.DataFrame:
    """Cut samples x genes to the genes that a file lists on one line, or in a column."""
    columns = _columns(path)
    listed = pd.Index(columns[best_match(columns, X.columns.tolist())])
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


def _columns(path: FilePath) -> list[list[str]]:
    with load(path, None, None) as text:
        if not isinstance(text, Text) or next(text.top(), None) is None:
            raise ValueError(f"{path} lists no genes; give text or xlsx with a gene on each line.")
        lines = b"".join(block.content for block in text.below(0)).decode().strip().splitlines()
    rows = [as_names(cell.strip(' "') for cell in re.split("[,;\t]", line)) for line in lines]
    return rows if len(rows) == 1 else list(map(list, zip_longest(*rows, fillvalue="")))
