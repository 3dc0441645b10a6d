"""Labelled samples, and the inner folds on which a model is validated."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import Self

import numpy as np

from lps_py._for_omiclass import Moments
from omiclass.core.features import Undetected, fill_gaps, survey
from omiclass.core.moments import GroupMoments, averaging, group_moments, merge, pool
from omiclass.core.samples import Samples, spread_over_classes
from omiclass.core.scale import Scale
from omiclass.core.values import detection_limits, on_one_scale
from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.plumbing.folds import count_groups, deal_folds
from rbase_py.plumbing.messages import a_few

N_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Training:
    """What a method learns from."""

    samples: Samples
    classes: np.ndarray
    codes: Ints
    """Each sample's position in `classes`."""
    groups: Ints
    """Replicates share a number. Without groups, every sample has its own."""
    validate: bool
    """Whether out-of-fold scores are wanted."""
    means: Floats
    unseen: Bools
    """The features that have no value in any sample. Their mean is given as 0."""
    most_gaps: float
    """The largest share of gaps that a sample came with."""
    discrete: bool = False
    """Whether the values are calls, such as 0 and 1, which have no scale."""
    lows: Floats | None = None
    """What imputing gave the features whose missing values were too low to detect; else NaN."""
    folds_run: int = N_FOLDS
    """The samples of the other folds are never held out."""

    def on_one_scale(self) -> Self:
        """With any samples that are on a scale of their own mapped onto that of the others."""
        samples = on_one_scale(self.samples, self.codes)
        return self if samples is self.samples else self.with_samples(samples)

    def scaled(self, scale: Scale) -> Self:
        """Mapped or logged, if the method is to see them so."""
        if scale.always:
            return self.with_samples(self.samples.map(scale.map).held())
        return self.with_samples(self.samples.map_cells(scale.transform)) if scale.log else self

    def with_samples(self, samples: Samples) -> Self:
        """With other values for the same samples and features."""
        means, unseen, _ = survey(samples)
        return replace(self, samples=samples, means=means, unseen=unseen)

    def on_spectra(self, prepared: Samples, rows: Ints) -> "Training":
        """With what preprocessing made of these `rows`, as it leaves out unusable spectra."""
        self.require_classes(rows)
        labels = self.classes, self.codes[rows], self.groups[rows]
        return Training(prepared, *labels, self.validate, *survey(prepared))

    def require_classes(self, rows: Ints) -> None:
        """Refuse to go on with usable spectra among which a class is lacking."""
        if len(lost := np.delete(self.classes, self.codes[rows])):
            raise ValueError(f"Class {a_few(lost)} has no usable spectrum; leave it out.")

    def imputed(self, by_rank: bool = False) -> Self:
        """With the missing values imputed as those of new samples will be."""
        if not self.most_gaps:
            return self
        lows = detection_limits(self.samples, self.means, self.codes)

        def impute(values: Floats) -> Floats:
            values = np.where(np.isnan(values), lows, values)
            result, seen = np.zeros(values.shape), ~self.unseen
            result[:, seen] = fill_gaps(values[:, seen], self.means[seen], by_rank)
            return result

        return replace(self, samples=self.samples.map(impute).held(), lows=lows)

    def undetected(self, used: Ints) -> Undetected | None:
        """Those of the used features whose missing values are imputed low."""
        if self.lows is None or np.isnan(lows := self.lows[used]).all():
            return None
        return Undetected(np.flatnonzero(~np.isnan(lows)), lows[~np.isnan(lows)])

    @cached_property
    def sizes(self) -> Ints:
        """The number of groups in each class."""
        return count_groups(self.codes, self.groups, len(self.classes))

    @cached_property
    def folds(self) -> Ints:
        """The fold in which each sample is held out, or -1 if its class cannot spare it."""
        folds = deal_folds(self.codes, N_FOLDS, self.groups)
        return np.where(folds < self.folds_run, folds, -1)

    def subsample(self, most: int, least: int = 30) -> Ints:
        """About `most` rows, spread evenly over each class, which gives `least` if it has them."""
        return spread_over_classes(self.codes, max(least, most // len(self.classes)))

    def from_every_fold(self, most: int) -> Ints:
        """As `subsample`, whose evenly spaced rows could all be of one fold."""
        if len(self.codes) <= most:
            return np.arange(len(self.codes))
        by_fold = np.argsort(self.folds, kind="stable")
        return np.sort(by_fold[replace(self, codes=self.codes[by_fold]).subsample(most)])

    @cached_property
    def checked(self) -> Ints:
        """The rows that validation looks at. More would hardly change what it finds."""
        return self.from_every_fold(1000)

    def neutral(self, features: Ints) -> Floats:
        """What fills new samples' gaps. The plain means would speak for the largest class."""
        if not self.validate or np.ptp(np.bincount(self.codes)) == 0:
            return self.means[features]
        weights, parts = self.weights(self.checked), self.samples.blocks(self.checked, features)
        return np.sum([weights[part] @ block for part, block in parts], axis=0)

    def class_means(self, features: Ints) -> Floats:
        """Classes x features, from up to a few hundred samples."""
        rows = self.subsample(200)
        weights = averaging(self.codes[rows], len(self.classes))
        parts = self.samples.blocks(rows, features)
        return np.sum([weights[:, part] @ block for part, block in parts], axis=0)

    def weights(self, rows: Ints) -> Floats:
        """Weights that sum to 1, and are equal for each class and for each group within it."""
        codes = self.codes[rows]
        cells = np.unique(self.groups[rows] * len(self.classes) + codes, return_inverse=True)[1]
        weights = 1 / np.bincount(cells)[cells]
        weights /= np.bincount(codes, weights)[codes]
        return weights / weights.sum()


class FoldMoments:
    """Every feature's moments in each class and fold, from one pass over the samples.

    Means are measured from `origin`. With `standardize`, they are those of z-scores.
    """

    def __init__(self, training: Training, samples: Samples, standardize: bool = False) -> None:
        self.origin = samples.read(slice(1))[0].copy()
        folds = training.folds if training.validate else np.full(len(training.codes), -1)
        keys, cells = np.unique([training.codes, folds], axis=1, return_inverse=True)
        self._cells: list[dict[int, GroupMoments]] = [{} for _ in training.classes]
        moments = group_moments(samples, cells.ravel(), self.origin)
        for (code, fold), cell in zip(keys.T, moments, strict=True):
            self._cells[code][fold] = cell
        self.scaling: Floats | None = None
        if standardize:
            self._overall = count, centre, squares = pool(self.classes())
            self.scaling = np.array([self.origin + centre, np.sqrt(squares / (count - 1))])
            self.origin = np.zeros(len(centre))

    def classes(self, without: int | None = None) -> list[GroupMoments]:
        """Each class's moments, without the samples of one fold."""
        classes = [
            pool(cell for fold, cell in cells.items() if fold != without) for cells in self._cells
        ]
        if self.scaling is None:
            return classes
        centre, sds = self._overall.means, np.where(self.scaling[1] > 0, self.scaling[1], 1)
        return [GroupMoments(n, (means - centre) / sds, ss / sds**2) for n, means, ss in classes]

    def against_rest(self, without: int | None = None) -> Iterator[Moments]:
        """Each class and the others, as test and reference group. Of two, only the second."""
        classes = self.classes(without)
        if len(classes) == 2:
            yield self._contrast(classes[1], classes[0])
            return
        before = nothing = GroupMoments(0, self.origin, self.origin)
        after = list(accumulate(reversed(classes[1:]), merge, initial=nothing))
        for own in classes:
            yield self._contrast(own, merge(before, after.pop()))
            before = merge(before, own)

    def _contrast(self, test: GroupMoments, ref: GroupMoments) -> Moments:
        counts = np.repeat(np.c_[[test.n, ref.n]].astype(float), len(self.origin), axis=1)
        variances = np.array([one.squares / max(one.n - 1, 1) for one in (test, ref)])
        return Moments(counts, self.origin, np.array([test.means, ref.means]), variances)
