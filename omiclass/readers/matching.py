"""Which of a file's columns holds the names that another file has."""

from collections.abc import Sequence
from itertools import product

import pandas as pd

from rbase_py.plumbing.names import match_names


def best_match(candidates: Sequence[list[str]], names: list[str] | None) -> int:
    """The position of the list that shares most names with `names`, as in `best_pair`."""
    return 0 if names is None else best_pair(candidates, [names])[0]


def best_pair(ours: Sequence[list[str]], theirs: Sequence[list[str]]) -> tuple[int, int]:
    """The positions of the two lists that share most names.

    Lists are in order of likelihood, so an earlier pair wins if it shares over half as many.
    """
    if len(ours) == len(theirs) == 1:
        return 0, 0
    left, right = (
        [pd.Index(list(set(each) - {""}), dtype=object) for each in side] for side in (ours, theirs)
    )
    counts = {}
    for i, j in sorted(product(range(len(left)), range(len(right))), key=sum):
        counts[i, j] = int((match_names(left[i], right[j], None) >= 0).sum())
        if 2 * counts[0, 0] > min(max(map(len, left)), max(map(len, right))):
            break
    most = max(counts.values())
    return next((pair for pair, count in counts.items() if 2 * count > most), (0, 0))
