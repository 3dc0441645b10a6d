"""What clusters may follow in place of biology: batches, and sequencing depth."""

from typing import Any

import numpy as np
import pandas as pd

from omiclass.core.batches import associated_columns, find_batches
from omiclass.core.samples import Samples
from omiclass.phenotypes.prepare import FEWEST_GENES
from rbase_py.plumbing.arrays import Bools, Ints
from rbase_py.plumbing.messages import a_few, warn

_DEPTH_RATIO = 2
"""Libraries that were meant to be equally deep commonly differ by up to this factor."""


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
    sums = [(np.nansum(block, axis=1), np.nanmin(block)) for _, block in samples.blocks()]
    if min(least for _, least in sums) < 0:  # These are no counts, and their total means nothing.
        return
    totals = pd.Series(np.concatenate([total for total, _ in sums])[used])
    lowest, highest = totals.groupby(codes).median().agg(["min", "max"])
    thirds = (3 * totals.rank(pct=True)).apply(np.ceil).astype(str).to_frame()
    if highest > _DEPTH_RATIO * lowest and associated_columns(thirds, codes):
        warn(
            "The clusters follow the sequencing depth, or overall intensity: their samples' median "
            f"totals run from {lowest:,.0f} to {highest:,.0f}. Unless that has a biological "
            "reason, leave out the weak samples, or the genes with low values."
        )
