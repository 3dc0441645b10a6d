"""Translate gene names by the user's own table."""

import os
from collections.abc import Mapping
from typing import TypeAlias

import pandas as pd

from omiclass.readers.containers import as_cells
from omiclass.readers.matching import best_match
from omiclass.readers.sheet import read_columns
from rbase_py.plumbing.files import FilePath
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.plumbing.names import match_names
from rbase_py.plumbing.tables.numbers import GAPS

GeneMap: TypeAlias = FilePath | Mapping[str, str] | pd.Series


def translate(genes: pd.Index, gene_map: GeneMap, like: list[str] | None) -> pd.Index:
    """Put genes into the map's second column, or the one that matches `like`.

    A name with no translation, or with several, stays as it is.
    """
    if isinstance(gene_map, str | os.PathLike):
        # The map may have no header, and a heading does no harm among the names.
        columns = [[heading, *cells] for heading, cells in read_columns(gene_map).columns]
    else:
        pairs = pd.Series(gene_map)
        columns = [as_cells(pairs.index), as_cells(pairs)]
    if len(columns) < 2:
        raise ValueError(f"{gene_map} needs two columns: the genes' names, and their other names.")
    source = columns[best_match(columns, genes.tolist())]
    # A column of a few categories, such as the genes' types, comes last.
    targets = sorted([*columns[1:], columns[0]], key=lambda each: len(set(each)) ** 2 < len(each))
    if (target := targets[best_match(targets, like)]) is source:
        return genes
    both = {(old, new) for old, new in zip(source, target, strict=True) if new not in GAPS}
    table = pd.DataFrame(sorted(both), columns=["old", "new"], dtype=object)
    table = table.drop_duplicates("old", keep=False)
    found = match_names(genes, pd.Index(table["old"]), "genes in the gene map")
    if (found < 0).all():
        raise ValueError(
            f"gene_map (--gene-map) translates none of the genes ({a_few(genes, 3)}); it has "
            f"names such as {a_few((column[-1] for column in columns), 3)}."
        )
    if len(kept := genes[found < 0]):
        warn(
            f"The gene map has no single translation for {len(kept)} of the {len(genes)} genes "
            f"({a_few(kept)}). They keep their names."
        )
    return genes.where(found < 0, table["new"].to_numpy()[found])
