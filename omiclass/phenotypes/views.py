"""What each chain sees of the samples: some principal components of some of the genes.

No number of genes or components, and no distance, suits every cohort. So the chains differ in all
three, and the consensus keeps what they agree on.
"""

from itertools import cycle

import numpy as np

from omiclass.phenotypes.prepare import FEWEST_GENES, Singles
from rbase_py.plumbing.arrays import Floats, Ints
from rbase_py.plumbing.messages import progress

_GENE_SHARES = (1, 1 / 2, 1 / 4, 1 / 8, 1 / 16)
"""Of the most variable genes. The chains take these in turn."""
_POWER_STEPS = 5
_SPARE_COMPONENTS = 10
"""Subspace iteration's steps and oversampling, as Halko et al. (2011) advise."""


class Views:
    """Principal components of all the genes, and of ever fewer of the most variable ones.

    Even chains see the samples times their `shrinkage`. Where there are many genes in one unit,
    odd chains see them at one length, so that distance measures correlation.
    """

    def __init__(
        self, values: Singles, shrinkage: Singles, most: int, depth: float | None, one_unit: bool
    ) -> None:
        scalings = [shrinkage]
        if one_unit and values.shape[1] >= FEWEST_GENES:
            lengths = np.sqrt(np.einsum("ij,ij->i", values, values))
            scalings.append(1 / np.maximum(lengths, 1e-3 * lengths.mean()))
        self._depth = depth
        deepest = int(self._depths(most, 2).max())
        self._components = [_by_gene_share(values, one, deepest, one_unit) for one in scalings]

    def for_chains(self, k: int, n_chains: int) -> list[Floats]:
        """Each chain's samples x components, for `k` clusters; `k` is at most `most`."""
        turns = enumerate(zip(cycle(self._components), self._depths(k, n_chains)))
        return [by_share[chain % len(by_share)][:, :depth] for chain, (by_share, depth) in turns]

    def _depths(self, k: int, count: int) -> Ints:
        """k classes span k - 1 components, but noise may be stronger than the weakest of those."""
        if self._depth is not None:
            return np.full(count, np.ceil(self._depth), dtype=np.intp)
        return np.rint(np.geomspace(k, 3 * k + 4, count)).astype(np.intp)


def _by_gene_share(values: Singles, factors: Singles, depth: int, select: bool) -> list[Floats]:
    variances = np.einsum("i,ij,ij->j", factors**2, values, values)
    order, varying = np.argsort(-variances, kind="stable"), np.count_nonzero(variances)
    fewest = min(varying, FEWEST_GENES) if select else varying
    counts = [max(fewest, int(share * varying)) for share in _GENE_SHARES]
    found = {}
    for count in progress(dict.fromkeys(counts), "Components"):
        genes = values if count == varying else values.take(np.sort(order[:count]), axis=1)
        found[count] = _components(genes, factors, depth)
    return [found[count] for count in counts]


def _components(values: Singles, factors: Singles, count: int) -> Floats:
    """The rescaled samples' leading scores, by subspace iteration (Halko et al. 2011)."""
    width = min(count + _SPARE_COMPONENTS, *values.shape)
    # Starting among the genes makes the result the same for any order of the samples.
    loadings = np.random.default_rng(0).standard_normal((values.shape[1], width), dtype=np.float32)
    for _ in range(_POWER_STEPS):
        scores = factors[:, None] * (values @ loadings)
        basis = np.linalg.qr(scores - scores.mean(axis=0))[0]
        loadings = ((factors[:, None] * (basis - basis.mean(axis=0))).T @ values).T
    variances, axes = np.linalg.eigh(loadings.T.astype(float) @ loadings)
    kept = np.flatnonzero(variances > 1e-7 * variances[-1])[::-1][:count]
    return basis @ axes[:, kept] * np.sqrt(variances[kept])
