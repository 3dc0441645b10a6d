"""The two public data sets that the demo and the manual use. See data/CREDITS.md."""

from pathlib import Path

import pandas as pd


def load_golub() -> tuple[pd.DataFrame, pd.Series]:
    """Load the leukaemia expression data of Golub et al. (1999).

    Returns
    -------
    X : DataFrame of shape (38 samples, 3051 genes)
        Standardised log expression, by probe. The R-named functions of `ccm_py` and `lps_py`
        take `X.T`.
    y : Series of shape (38,)
        "ALL" (27 samples) or "AML" (11).
    """
    return _load("golub")


def load_spectra() -> tuple[pd.DataFrame, pd.Series]:
    """Load serum mass spectra from the pancreatic cancer study of Fiedler et al. (2009).

    Returns
    -------
    X : DataFrame of shape (16 spectra, 10597 points)
        Raw intensities, with m/z as the column labels. Each of 8 patients has two replicates,
        such as "LC77a" and "LC77b": keep them on the same side of any split.
    y : Series of shape (16,)
        "cancer" or "control", 8 spectra each.
    """
    X, y = _load("spectra")
    return X.set_axis(X.columns.astype(float).rename("mz"), axis=1), y


def _load(name: str) -> tuple[pd.DataFrame, pd.Series]:
    table = pd.read_csv(Path(__file__).with_name("data") / f"{name}.csv.gz", index_col="sample")
    y = table.pop("class")
    return pd.DataFrame(table.to_numpy(dtype=float), table.index, table.columns), y
