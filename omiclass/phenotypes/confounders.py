"""What clusters may follow in place of biology: batches, and sequencing depth."""

from typing import Any

import numpy as np
import pandas as pd

from omiclass.core.batches import associated_columns, find_batches
from omiclass.core.samples import Samples
from omiclass.phenotypes.prepare import FEWEST_GENES
from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.plumbing.messages import a_few, warn

_DEPTH_RATIO = 2
"""Libraries that were meant to be equally deep commonly differ by up to this factor."""
_MOST_DETECTED = 0.95
"""A few undetected genes are usual at any depth."""


def batch_codes(samples: Samples, batches: Any) -> Ints | None:
    """A number for each sample's batch, if batches were given."""
    if batches is None or (named := find_batches(samples, batches)) is None:
        return None
    if len(alone := named[~named.duplicated(keep=False)]):
        raise ValueError(
            f"Batch(es) {a_few(alone)} have one sample, which taking out their mean would erase; "
            "merge them with another batch, or leave those samples out."
        )
    return pd.factorize(named)[0]


def warn_of_confounders(samples: Samples, labels: Ints, used: Bools, mixed_units: bool) -> None:
    """Say if the clusters of the `used` samples go with a column of the sheet, or with depth."""
    codes = pd.factorize(labels[used])[0]
    if not codes.any():
        return
    if samples.sheet is not None and (columns := associated_columns(samples.sheet[used], codes)):
        warn(
            f"The clusters follow {a_few(columns)} of the sample sheet. If that is a batch and no "
            f"biology, take it out with batches={columns[0]!r} (--batches)."
        )
    if mixed_units or samples.shape[1] < FEWEST_GENES:
        return
    depths = pd.concat([_depths(block) for _, block in samples.blocks()], ignore_index=True)[used]
    medians, thirds = depths.groupby(codes).median(), np.ceil(3 * depths.rank(pct=True))
    uneven = medians.columns[medians.max() > _DEPTH_RATIO * medians.min()]
    if signs := associated_columns(thirds[uneven].astype(str), codes):
        warn(
            f"The clusters follow the sequencing depth or overall intensity: their {signs[0]} "
            "differ widely. Unless that is biology, leave out the weak samples or weak genes."
        )


def _depths(block: Floats) -> pd.DataFrame:
    """Two measures of each sample's depth. The second, as odds, survives CPM and logs."""
    floor = np.nanmin(block, axis=1, keepdims=True)
    detected = (block > floor).mean(axis=1).clip(max=_MOST_DETECTED)
    totals = np.nansum(block, axis=1) if floor.min() >= 0 else np.nan
    return pd.DataFrame({"totals": totals, "shares of detected genes": detected / (1 - detected)})
