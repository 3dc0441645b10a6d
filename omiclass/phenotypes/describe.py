"""What follows from a partition: how firmly each sample belongs, and each cluster's markers."""

import numpy as np
import pandas as pd

from omiclass.phenotypes.prepare import Prepared
from rbase_py.plumbing.arrays import BULK, Bools, Ints, blocks

MARKER_COLUMNS = ["cluster", "gene", "difference", "t"]

_MOST_MARKERS = 50
_MIN_VARIANCE = 1e-9


def firmness(pairwise: pd.DataFrame, labels: pd.Series) -> pd.Series:
    """Each sample's mean share with the rest of its cluster (item consensus); 0 if it is alone."""
    codes = labels.to_numpy()
    members = codes[:, None] == np.arange(codes.max() + 1)
    totals = (pairwise.to_numpy() @ members)[members] - 1
    others = members.sum(axis=0)[codes] - 1
    return pd.Series(totals / np.maximum(others, 1), labels.index, name="firmness").round(12)


def marker_genes(data: Prepared, genes: pd.Index, labels: Ints, used: Bools) -> pd.DataFrame:
    """The genes that are highest in each cluster against the rest, by the two-sample t."""
    codes, n = labels[used], int(used.sum())
    clusters, sizes = np.unique(codes, return_counts=True)
    if len(clusters) < 2:
        return pd.DataFrame(columns=MARKER_COLUMNS)
    inside = codes == clusters[:, None]
    contrasts = np.where(inside, 1 / sizes[:, None], -1 / (n - sizes[:, None]))
    differences, totals = np.empty((len(clusters), len(genes))), np.empty(len(genes))
    for part in blocks(len(genes), n, BULK):
        block = data.values[:, part][used].astype(float)
        block -= block.mean(axis=0)
        differences[:, part], totals[part] = contrasts @ block, np.einsum("ij,ij->j", block, block)

    tables = []
    for cluster, size, difference in zip(clusters, sizes, differences, strict=True):
        higher = np.flatnonzero(difference > 0)
        between = difference[higher] ** 2 * size * (n - size) / n
        within = np.maximum(totals[higher] - between, _MIN_VARIANCE * totals[higher])
        t = np.sqrt((n - 2) * between / within)
        best = np.argsort(-t, kind="stable")[:_MOST_MARKERS]
        columns = (
            cluster,
            genes[higher[best]].tolist(),
            difference[higher[best]] * data.unit,
            t[best],
        )
        tables.append(pd.DataFrame(dict(zip(MARKER_COLUMNS, columns, strict=True))))
    return pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)
