"""Nearest neighbours on a line, with the ties and the draws of R's `class::knn1`.

R scans every candidate for every query. A binary search gives the same answer wherever one value
is clearly the nearest, so only the near ties are scanned here.
"""

import numpy as np

from rbase_py.plumbing.arrays import Floats, Ints
from rbase_py.semantics.random import RandomStream

_TIE = 1e-4  # R's tolerance on squared distances.
_CLEAR = 1 + 3 * _TIE  # Two squared distances in a larger ratio cannot tie.


class Candidates:
    """Positions to choose from, in any order and with any repeats."""

    def __init__(self, positions: Floats) -> None:
        self.positions = positions
        self._order = positions.argsort(kind="stable")
        distinct = positions[self._order]
        self._starts = np.concatenate([[True], distinct[1:] > distinct[:-1], [True]]).nonzero()[0]
        self._distinct = distinct[self._starts[:-1]]
        self._padded = np.concatenate([[-np.inf] * 2, self._distinct, [np.inf] * 2])

    def nearest(
        self, queries: Floats, stream: RandomStream | None, *, any_repeat: bool = False
    ) -> Ints:
        """The candidate nearest to each query. Ties are drawn; with no stream, the first wins.

        With `any_repeat`, the caller cares which of several equal candidates is chosen only where
        two queries share them. The stream still moves as far as R's does.
        """
        slots, unclear = self._search(queries)
        starts = self._starts[slots]
        chosen = self._order[starts]
        ties = {query: self._scan(queries[query], slots[query]) for query in unclear.tolist()}
        if stream is not None and len(self._distinct) < len(self.positions):
            sizes = self._starts[slots + 1] - starts
            repeats = np.flatnonzero(sizes > 1)
            if any_repeat and not ties and len(np.unique(slots[repeats])) == len(repeats):
                stream.skip(int((np.maximum(chosen - 1, 0) + sizes - 1)[repeats].sum()))
                return chosen
            for query in repeats.tolist():
                ties.setdefault(query, self._order[starts[query] : starts[query] + sizes[query]])
        for query in sorted(ties):
            chosen[query] = _draw(ties[query], stream)
        return chosen

    def _search(self, queries: Floats) -> tuple[Ints, Ints]:
        """Each query's nearest distinct value, and the queries whose runner-up is about as near."""
        slots = self._distinct.searchsorted(queries)
        above = self._padded[2:].take(slots) - queries
        below = queries - self._padded[1:].take(slots)
        slots -= below < above
        left, right = queries - self._padded[1:].take(slots), self._padded[3:].take(slots) - queries
        near = np.minimum(left, right) ** 2 <= np.minimum(below, above) ** 2 * _CLEAR
        return slots, near.nonzero()[0]

    def _scan(self, query: float, slot: int) -> Ints:
        """The candidates that R finds tied. It compares each with the last one that it accepted."""
        # The accepted distance can creep upwards, but not across a clear gap.
        low, high, reach = slot + 2, slot + 3, (self._distinct[slot] - query) ** 2
        while True:
            below, above = (self._padded[[low - 1, high]] - query) ** 2
            if min(below, above) > reach * _CLEAR:
                break
            low, high = (low - 1, high) if below <= above else (low, high + 1)
            reach = max(reach, min(below, above))
        near = np.sort(self._order[self._starts[low - 2] : self._starts[high - 2]])
        best = np.inf
        tied: list[int] = []
        for candidate, square in zip(near, (self.positions[near] - query) ** 2, strict=True):
            if square < best * (1 - _TIE):  # Clearly nearer than the one before.
                tied = []
            if square <= best * (1 + _TIE):
                best = square
                tied.append(candidate)
        return np.array(tied)


def _draw(tied: Ints, stream: RandomStream | None) -> int:
    if stream is None or len(tied) == 1:
        return tied[0]
    # R holds a vote among all candidates, and draws among the losers until it meets a winner.
    stream.skip(max(int(tied[0]) - 1, 0))
    replaces = np.flatnonzero(np.arange(2, len(tied) + 1) * stream.uniforms(len(tied) - 1) < 1)
    return tied[replaces[-1] + 1 if len(replaces) else 0]
