"""Rank genes on a split's training part, and score samples by diagonal LDA."""

import numpy as np

from rbase_py.plumbing.arrays import Bools, Floats, Ints, blocks

_MIN_VARIANCE = 1e-9


def top_genes(values: Floats, train: Bools, members: Bools, top_n: int) -> Ints:
    """The columns of largest |t| for each split and class, in column order.

    `train` is splits x samples, and some sample must train in all of them. `members` is classes x
    samples. Returns splits x classes x `top_n`. Ties go to the earlier column.
    """
    n_samples, n_genes = values.shape
    shape = len(train), len(members)
    # Single precision makes genes that tie on paper tie here, however their sums were rounded.
    strength = np.empty((*shape, n_genes), dtype=np.float32)
    contrasts = _Contrasts(train, members)
    for part in blocks(n_genes, max(n_samples, 2 * shape[0] * shape[1])):
        difference, variance = contrasts.measure(values[:, part] - values[contrasts.anchor, part])
        difference *= difference
        with np.errstate(invalid="ignore"):
            difference /= variance
        np.fmax(difference, -1, out=strength[..., part])  # A constant gene, 0 / 0, ranks last.

    chosen = np.empty((*shape, top_n), dtype=np.intp)
    for cell in np.ndindex(shape):
        row = strength[cell]
        contenders = np.flatnonzero(row >= np.partition(row, -top_n)[-top_n])
        chosen[cell] = np.sort(contenders[np.argsort(-row[contenders], kind="stable")[:top_n]])
    return chosen


def diagonal_lda(values: Floats, train: Bools, member: Bools, genes: Ints) -> Floats:
    """Score the held-out samples for one class against the rest; above 0 means the class."""
    contrasts = _Contrasts(train[None], member[None])
    scores = np.zeros(np.count_nonzero(~train))
    for part in blocks(len(genes), len(values)):
        shifted = values[:, genes[part]]
        shifted -= shifted[contrasts.anchor].copy()
        difference, variance = (x[0, 0] for x in contrasts.measure(shifted))
        weights = np.divide(difference, variance, out=np.zeros_like(variance), where=variance > 0)
        midpoint = shifted[train & member].mean(axis=0) - difference / 2
        # Not a matrix product, which can round equal samples differently and so break their tie.
        scores += ((shifted[~train] - midpoint) * weights).sum(axis=1)
    return scores


class _Contrasts:
    """Each class against the rest, in the training parts of splits that share a sample.

    The data must come with that sample, the `anchor`, subtracted. Sums of squares are then safe
    at any offset, a gene that is constant in training gives exact zeros, and no held-out value
    reaches the result, even through rounding.
    """

    def __init__(self, train: Bools, members: Bools) -> None:
        self.anchor = train.all(axis=0).argmax()
        inside, outside = train[:, None] & members, train[:, None] & ~members
        n_in, n_out = (x.sum(axis=2, keepdims=True) for x in (inside, outside))
        self._n = np.count_nonzero(train[0])  # The same in every split.
        self._train = train.astype(float)
        self._differences = (inside / n_in - outside / n_out).reshape(-1, train.shape[1])
        self._between = n_in * n_out / self._n

    def measure(self, shifted: Floats) -> tuple[Floats, Floats]:
        """The difference of the means, and the pooled variance: splits x classes x genes."""
        n = self._n
        total = (self._train @ shifted**2 - (self._train @ shifted) ** 2 / n)[:, None]
        difference = (self._differences @ shifted).reshape(len(total), -1, shifted.shape[1])
        within = total - self._between * difference**2
        within /= n - 2
        return difference, np.maximum(within, _MIN_VARIANCE / (n - 1) * total, out=within)
