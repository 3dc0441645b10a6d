"""Put a spectrum on another m/z grid."""

import numpy as np

from rbase_py.plumbing.arrays import Floats


def interpolate(
    mz: Floats, intensity: Floats, grid: Floats, name: str, outside: float | None = None
) -> tuple[Floats, Floats]:
    """R's `approx`: linear across gaps, with repeated m/z averaged. Also give the range covered.

    Beyond that range the result is `outside`, or by default the nearest intensity.
    """
    if (missing := np.isnan(intensity)).any():
        mz, intensity = mz[~missing], intensity[~missing]
    if not (mz[1:] > mz[:-1]).all():
        mz, place = np.unique(mz, return_inverse=True)
        intensity = np.bincount(place, intensity) / np.bincount(place)
    if len(mz) < 2:
        raise ValueError(f"{name} has {len(mz)} point(s); a raw spectrum needs at least two.")
    if not np.array_equal(mz, grid):
        intensity = np.interp(grid, mz, intensity, left=outside, right=outside)
    return intensity, mz[[0, -1]]
