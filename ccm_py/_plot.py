"""`plot_ccm`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ccm_py._predict import read_correlations
from rbase_py.plumbing.arguments import as_count
from rbase_py.semantics.graphics import colours, decorate, literal, markers, panel
from rbase_py.semantics.session import r_function

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_WHISKER = 1.5  # In lengths of the box: Tukey's rule, and R's default.


@r_function
def plot_ccm(
    x: Any,
    y: Any,
    index: int | str,
    no_plot: bool = False,
    *,
    ax: Axes | None = None,
    col: Any = None,
    pch: Any = 1,
    **kwargs: Any,
) -> Figure | dict[Any, pd.Series]:
    """Draw one test sample's correlations as one box per training class.

    Parameters
    ----------
    x : DataFrame or array of shape (n_test, n_train)
        Correlations from `create_ccm`.
    y : array-like of shape (n_train,)
        The training labels.
    index : int or str
        The test sample: its position from 0, or its name.
    no_plot : bool, default False
        Return the correlations by class instead of drawing them.
    ax : matplotlib Axes, optional
    col, pch
        The colours of the boxes, and the symbol of outliers.
    **kwargs
        R's `main`, `xlab`, `ylab`, `xlim` and `ylim`.

    Returns
    -------
    Figure
    dict of class to Series
        With `no_plot`: the correlations in column order, NaN kept.

    Examples
    --------
    >>> plot_ccm([[0.5, 0.4, 0.2, 0.9]], ["B", "B", "A", "A"], 0, no_plot=True)["B"].tolist()
    [0.5, 0.4]
    """
    (values, tests, training), classes = read_correlations(x, "x", y)
    row = _row(index, tests)
    by_class = {
        label: pd.Series(values[row, classes.codes == code], training[classes.codes == code])
        for code, label in enumerate(classes.levels)
    }
    if no_plot:
        return by_class
    if all(part.isna().all() for part in by_class.values()):
        raise ValueError(f"Sample {tests[row]} has no correlations to draw: its row is all NaN.")

    fills, outlier = colours(col, len(by_class)), markers(pch, 1)[0]
    figure, ax = panel(ax, width=max(4.5, 0.8 * len(by_class)))
    stats = [_box(part.dropna().to_numpy(), label) for label, part in by_class.items()]
    median = {"color": "black", "linewidth": 2}
    boxes = ax.bxp(stats, widths=0.6, patch_artist=True, medianprops=median, flierprops=outlier)
    for box, fill in zip(boxes["boxes"], fills, strict=True):
        box.set_facecolor(fill)
    decorate(ax, main=f"Sample {tests[row]}", xlab="Training class", ylab="Correlation")
    decorate(ax, **kwargs)
    return figure


def _row(index: Any, tests: pd.Index) -> int:
    if not (isinstance(index, tuple) and tests.nlevels > 1):
        if np.size(index) != 1:
            raise ValueError(f"index is {index!r}; give one row only.")
        index = np.asarray(index).item()
        if not isinstance(index, str):
            return as_count(index, "index", 0, len(tests) - 1)
    rows = [row for row, name in enumerate(tests) if name == index]
    if len(rows) != 1:
        raise ValueError(f"index is {index!r}, which names {len(rows)} rows of x; give one row.")
    return rows[0]


def _box(values: np.ndarray, label: object) -> dict[str, Any]:
    """A box as R draws it, between Tukey's hinges where matplotlib would use quartiles."""
    ordered = np.sort(values) if len(values) else np.array([np.nan])
    half = (len(ordered) + 1) // 2
    low, high = np.median(ordered[:half]), np.median(ordered[-half:])
    far = (ordered < low - _WHISKER * (high - low)) | (ordered > high + _WHISKER * (high - low))
    box = {"label": literal(label), "q1": low, "med": np.median(ordered), "q3": high}
    return box | {"whislo": ordered[~far][0], "whishi": ordered[~far][-1], "fliers": ordered[far]}
