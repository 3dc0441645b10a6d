"""Preparing a sample that was measured on a small panel of genes, in any unit.

Its logs are standardised over the panel's own genes, so neither a shift of the logs nor their base
can change a call, and no housekeeping genes are needed (compare Altenbuchinger et al. 2017).
"""

from typing import Annotated

import numpy as np

from omiclass.core.features import Features, fill_gaps
from omiclass.core.preparation import BLANK, ON_PANEL, REVERSED, Notes, Preparation
from rbase_py.plumbing.arrays import Bools, Floats
from rbase_py.plumbing.matrix import Matrix

_WIDEST_LOGS = 50
"""No logs of measurements span more: a qPCR run ends after 40 to 50 cycles."""
_BASES = 4
"""Logs to the base 10 span 3.3 times less than those to the base 2."""
_MORE_SKEW = 0.5
"""Under 1% of held-out logs of public cohorts exceed the training samples' skewness by this."""
_PSEUDOCOUNT = 0.1
"""Times the sample's geometric mean, so that depth drops out. 0.03 to 0.3 did equally well."""
_FEWEST_FOR_SD = 5
"""Of fewer genes, the SD is too much of the signal to divide by, so they are only centred."""
_RIDGE = 0.5
"""Times the mean variance. It keeps the test for reversed profiles from resting on a few genes."""
_RARE = 3
"""In standard deviations: one training sample in 700 would be taken for reversed."""


class Panel(Preparation):
    """The z-scores of a sample's logs. The fields tell amounts, such as counts, from logs."""

    profile: Annotated[Floats, "used"]
    """The training samples' mean logs."""
    least_span: float
    """Values that span less cannot be logs of this panel, and are fractions."""
    most_span: float
    """Values that span more are like the training data, if those were fractional amounts."""
    most_skew: float
    """A skewness that this panel's logs do not reach. Amounts have a longer right tail."""
    upright: Annotated[Floats, "used"]
    """A sample whose product with this is below -1 runs against the training samples."""

    def apply(self, block: Matrix, features: Features) -> tuple[Floats, Notes]:
        values = block.values[:, features.used]
        span, positive = _span(values), ~(values < 0).any(axis=1)
        unlike_logs = (span < self.least_span) | (span >= self.most_span)
        sd_above_mean = (_mean(values**2) > 2 * _mean(values) ** 2).ravel()
        unlike_logs |= _are_whole(values) | (sd_above_mean & (_skewness(values) > self.most_skew))
        unlike_logs |= ~(values > 1).any(axis=1) & (self.profile.min() > 1)  # Fractions.
        wide = (span > _WIDEST_LOGS) & (_mean(values).ravel() > 0)
        logs = _logs(values, wide | (positive & unlike_logs))
        scores = _relative(logs, self.profile)
        side = features.impute(scores) @ self.upright
        side[positive & (values == 0).any(axis=1)] = 0  # Shallow counts are noisy, but no cycles.
        notes = {BLANK: (span == 0) & (self.least_span > 0), REVERSED: side < -1}
        return scores, notes | {ON_PANEL: np.ones(len(values), dtype=bool)}


def fit_panel(
    values: Floats, unlogged: bool, profile: Floats, lows: Floats
) -> tuple[Panel, Floats, Floats]:
    """Describe the training samples. Also give them prepared and imputed, and their new `lows`."""
    logs = _logs(values, np.full(len(values), unlogged))
    scores = _relative(logs, profile)
    lows = np.where(np.isnan(lows), np.nan, np.fmin.reduce(scores))
    scores = fill_gaps(scores, np.fmin(lows, _mean(scores.T).ravel()))
    # Fisher's discriminant between the samples and their mirror images.
    mean, covariance = scores.mean(axis=0), np.atleast_2d(np.cov(scores.T))
    ridge = _RIDGE * covariance.diagonal().mean() or 1
    upright = np.linalg.solve(covariance + ridge * np.eye(len(mean)), mean)
    # Gene-centred samples lie about 0, and mirror images as far below as these lie above.
    sides = scores @ upright
    upright /= max(sides.mean() / 2, _RARE * sides.std() - sides.mean()) or 1
    most_span = _span(values[unlogged & ~_are_whole(values)]).min(initial=_WIDEST_LOGS)
    least_span, most_skew = np.nanmin(_span(logs)) / _BASES, _skewness(logs).max() + _MORE_SKEW
    return Panel(profile, least_span, most_span, most_skew, upright), scores, lows


def _logs(values: Floats, amounts: Bools) -> Floats:
    """Negative amounts are noise around 0, and count as 0."""
    if values.shape[1] < _FEWEST_FOR_SD:  # No SD makes up for the pseudocount, so logs get it too.
        values = values.copy()
        values[~amounts] = np.exp2(values[~amounts] - _mean(values[~amounts]))
        amounts = np.ones_like(amounts)
    logs, found = values.copy(), np.maximum(values[amounts], 0)
    level = np.exp(_mean(np.log(np.where(found > 0, found, np.nan))))
    logs[amounts] = np.log2(found / level + _PSEUDOCOUNT)
    return logs


def _relative(logs: Floats, profile: Floats) -> Floats:
    """The z-scores in each row. For its mean and SD, a missing gene takes its usual place."""
    gaps = np.isnan(logs)
    whole = np.where(gaps, profile + _mean(logs - profile), logs)
    scores = _z_scores(whole) if len(profile) >= _FEWEST_FOR_SD else whole - _mean(whole)
    return np.where(gaps, np.nan, scores)


def _are_whole(values: Floats) -> Bools:
    return np.count_nonzero(values % 1 > 0, axis=1) == 0


def _z_scores(values: Floats) -> Floats:
    centred = values - _mean(values)
    return centred / np.where(_span(values)[:, None] > 0, np.sqrt(_mean(centred**2)), np.inf)


def _skewness(values: Floats) -> Floats:
    return _mean(_z_scores(values) ** 3).ravel()


def _span(values: Floats) -> Floats:
    return np.fmax.reduce(values, axis=1) - np.fmin.reduce(values, axis=1)


def _mean(values: Floats) -> Floats:
    """Of each row's observed values, as a column; 0 for none, of which `nanmean` would warn."""
    counts = np.count_nonzero(~np.isnan(values), axis=1, keepdims=True)
    return np.nansum(values, axis=1, keepdims=True) / np.maximum(counts, 1)
