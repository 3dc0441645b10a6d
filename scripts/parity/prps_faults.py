"""Explain a disagreement with the R package PRPS by putting its fault into the port.

Each fault changes only the cells that its row of docs/differences.md describes. With it in place,
the whole result must equal R's, so an excuse hides nothing else.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from itertools import combinations
from typing import Any
from unittest.mock import patch

import numpy as np

from lps_py._api.steps import testing, training
from lps_py._kernels import calls
from lps_py._kernels.scores import Signature
from rbase_py.plumbing.arrays import Floats
from scripts.parity.compare import Comparison, agree

Fault = Callable[[], AbstractContextManager[Any]]


def explain(replay: Callable[[], Iterable[Comparison]], faults: Mapping[str, Fault]) -> str | None:
    """The fewest rows whose faults make every comparison agree, or None. It may be no row."""
    for count in range(len(faults) + 1):
        for rows in combinations(faults, count):
            with ExitStack() as stack:
                for row in rows:
                    stack.enter_context(faults[row]())
                try:
                    if all(agree(ours, theirs, limit) for _, ours, theirs, limit in replay()):
                        return " and ".join(rows)
                except ValueError:  # The port refuses what this fault leads to.
                    continue
    return None


def _scores_0_for_no_feature() -> AbstractContextManager[Any]:
    score = Signature.score

    def faulty(self: Signature, values: Floats) -> Floats:
        empty = np.isnan(values[self.usable()]).all(axis=0) & (self.family != "PS")
        return np.where(empty, 0, score(self, values))

    return patch.object(Signature, "score", faulty)


@contextmanager
def _no_probability_without_spread() -> Iterator[None]:
    probabilities = calls.probabilities

    def faulty(scores: Floats, meansds: Floats) -> tuple[Floats, ...]:
        infinite = (meansds[2:, None] == 0) & (scores == meansds[:2, None])
        return tuple(np.where(infinite, np.nan, probabilities(scores, meansds)))

    with (
        patch.object(calls, "probabilities", faulty),
        patch.object(testing, "_spread_for_strays", lambda _, meansds: meansds),
    ):
        yield


@contextmanager
def _no_score_beside_a_missing_midpoint() -> Iterator[None]:
    score = Signature.score

    def faulty(self: Signature, values: Floats) -> Floats:
        lost = ~np.isnan(values[~self.usable()]).all(axis=0) & (self.family == "PS")
        return np.where(lost, np.nan, score(self, values))

    with patch.object(Signature, "score", faulty), patch.object(training, "_require_two_scores"):
        yield


FAULTS: dict[str, Fault] = {
    "PRPS-4": _scores_0_for_no_feature,
    "PRPS-6": _no_probability_without_spread,
    "PRPS-28": _no_score_beside_a_missing_midpoint,
}
