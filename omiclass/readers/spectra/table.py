"""Put spectra that each have their own m/z values into one table."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from omiclass.readers.spectra.files import Spectrum, name_spectra
from ppc_py._for_omiclass import are_even, interpolate
from rbase_py.plumbing import limits
from rbase_py.plumbing.arrays import Floats
from rbase_py.plumbing.messages import a_few, warn

_MOST_POSITIONS = 50_000
_WHOLE, _CUT_OFF = 0.95, 2 / 3  # Shares of the usual m/z range.
_ODD_SIZE = 4
_WIDE_GAP = 50


def as_table(
    spectra: Sequence[Spectrum],
    mz: Floats | None,
    peaks: bool | None,
    positions: Floats | None = None,
) -> pd.DataFrame:
    """Spectra x m/z. Raw spectra go onto `mz`, if it is given; peak lists never do.

    They get a column for each of `positions` too, to show that they have no peak there.
    """
    if _are_peak_lists(spectra) if peaks is None else peaks:
        grid, values = _peak_table(spectra, np.empty(0) if positions is None else positions)
    else:
        grid, values = _raw_table(spectra, mz)
    return pd.DataFrame(values, name_spectra(spectra), pd.Index(grid, name="mz"), copy=False)


def join_batches(
    table: pd.DataFrame, spectra: Sequence[Spectrum], patients: Sequence[str]
) -> pd.DataFrame:
    """One row for each patient, with columns (batch, m/z). A spectrum's folder is its batch."""
    batches = [one.folders[-1] if one.folders else "" for one in spectra]
    if "" in batches:
        raise ValueError(
            f"{spectra[batches.index('')].path} is in no batch folder; move it to one."
        )
    rows: dict[str, dict[str, int]] = {}
    for row, (patient, batch) in enumerate(zip(patients, batches, strict=True)):
        if (other := rows.setdefault(patient, {}).setdefault(batch, row)) != row:
            raise ValueError(
                f"{spectra[other].path} and {spectra[row].path} name the same sample; "
                "remove or rename one."
            )
    for own in rows.values():
        if lacking := sorted(set(batches) - own.keys()):
            raise ValueError(
                f"{spectra[min(own.values())].path} has no file of the same name in batch "
                f"{a_few(lacking)}; give each patient one file in every batch."
            )
    parts = {
        batch: table.iloc[[own[batch] for own in rows.values()]].set_axis(list(rows))
        for batch in sorted(set(batches))
    }
    return pd.concat(parts, axis=1, names=["batch", "mz"])


def _are_peak_lists(spectra: Sequence[Spectrum]) -> bool:
    """As the first files say or look. One of the other kind is refused."""

    def listed(some: Sequence[Spectrum]) -> bool:
        said = some[0].scan.centroided
        grids = [np.unique(one.scan.mz) for one in some]
        return not are_even(grids) if said is None else bool(said)

    sizes = np.array([len(one.scan.mz) for one in spectra])
    usual = np.sort(sizes)[len(sizes) // 2]
    odd = (sizes > max(_ODD_SIZE * usual, 100)) | (_ODD_SIZE * sizes < usual)
    peaks = listed([spectra[at] for at in np.flatnonzero(~odd)[:3]])
    kinds = ["raw spectra", "peak lists"]
    for at in np.flatnonzero(odd & ((sizes > usual) == peaks)).tolist():
        if listed([spectra[at]]) != peaks:
            raise ValueError(
                f"{spectra[at].path} has {sizes[at]} m/z values, as {kinds[not peaks]} do, but the "
                f"others are {kinds[peaks]} of about {usual}; give files of one kind."
            )
    return peaks


def _peak_table(spectra: Sequence[Spectrum], positions: Floats) -> tuple[Floats, Floats]:
    """A column for each position, and 0 for no peak. Very many positions are rounded."""
    rows = np.repeat(np.arange(len(spectra)), [len(one.scan.mz) for one in spectra])
    mz = np.concatenate([one.scan.mz for one in spectra])
    heights = np.concatenate([one.scan.intensity for one in spectra])
    kept = (mz > 0) & ~np.isnan(heights)
    grid, columns = np.unique(mz[kept], return_inverse=True)
    if len(grid) > _MOST_POSITIONS:
        step = np.log(grid[-1] / grid[0]) / _MOST_POSITIONS
        grid, places = np.unique(np.exp(np.round(np.log(grid) / step) * step), return_inverse=True)
        columns = places[columns]
    listed, grid = grid[columns], np.union1d(grid, positions)
    values, columns = _empty_table(spectra, grid), grid.searchsorted(listed)
    np.maximum.at(values, (rows[kept], columns), heights[kept])
    return grid, values


def _raw_table(spectra: Sequence[Spectrum], grid: Floats | None) -> tuple[Floats, Floats]:
    """NaN where a spectrum does not reach."""
    low, high = np.array([_extent(one) for one in spectra]).T
    usual = (
        (np.quantile(low, 0.25), np.quantile(high, 0.75))
        if grid is None
        else (min(grid), max(grid))
    )
    shares = (np.minimum(high, usual[1]) - np.maximum(low, usual[0])) / (np.ptp(usual) or 1)
    if np.ptp(usual) and shares[worst := shares.argmin()] < _WHOLE:
        found = (
            f"{spectra[worst].path} covers m/z {low[worst]:g} to {high[worst]:g}, where "
            f"{usual[0]:g} to {usual[1]:g} is expected"
        )
        if shares[worst] < _CUT_OFF:
            raise ValueError(f"{found}; it looks cut off, so remove it or export it again.")
        warn(f"{found}; {(shares < _WHOLE).sum()} of the spectra fall short in this way.")
    if grid is None:
        whole = shares >= min(_WHOLE, shares.max())
        grid = _own_grid(spectra[whole.argmax()].scan.mz)
        grid = grid[(grid > 0) & (grid >= low[whole].max()) & (grid <= high[whole].min())]
    values = _empty_table(spectra, grid)
    for row, (path, *_, scan, _) in zip(values, spectra, strict=True):
        row[:] = interpolate(scan.mz, scan.intensity, grid, path, np.nan)[0]
    return grid, values


def _extent(spectrum: Spectrum) -> tuple[float, float]:
    mz = spectrum.scan.mz
    if len(mz) < 2:
        raise ValueError(f"{spectrum.path} has a spectrum of {len(mz)} point(s); export it again.")
    return mz.min(), mz.max()


def _own_grid(mz: Floats) -> Floats:
    """A file's own points. If it left out its runs of zeros, they are put back."""
    grid = np.unique(mz[mz > 0])
    steps = np.diff(np.sqrt(grid))
    if len(steps) and steps.max() > _WIDE_GAP * (step := np.median(steps)):
        count = min(round(steps.sum() / step) + 1, limits.COLUMNS)
        return np.linspace(grid[0] ** 0.5, grid[-1] ** 0.5, count) ** 2
    return grid


def _empty_table(spectra: Sequence[Spectrum], grid: Floats) -> Floats:
    if len(grid) == 0:
        raise ValueError(f"{spectra[0].path} has no positive m/z that the other files cover.")
    folder = f"The folder of {spectra[0].path}"
    limits.check(len(spectra) * len(grid), limits.CELLS, "values", folder)
    return np.zeros((len(spectra), len(grid)))
