"""Spectra with their own m/z values: whether they are raw or peak lists, and their common grid."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rbase_py.plumbing import limits
from rbase_py.plumbing.arrays import Floats
from rbase_py.plumbing.messages import warn

MZ_HEADING = re.compile(r"(?i)(?<![a-z])(m[/._ ]?z|mass)(?![a-z])")

# These limits are our own rules of thumb.
_FEWEST_IN_THREES = 25  # Among fewer steps, each is compared with the next one alone.
_JUMP, _JUMP_IN_THREES = 0.3, 0.05  # The change in the log of a step that counts as uneven.
_MOST_UNEVEN = 0.2  # The share of uneven steps that a raw spectrum may have.
_ODD_SIZE = 4  # A file with this many times more or fewer points may be of the other kind.
_LONG_LIST = 100  # A file with no more points is never suspected of being raw.
_WHOLE = 0.95  # The share of the usual m/z range that a whole spectrum covers.
_WIDE_GAP = 50  # A gap of so many usual steps is a run of zeros that the file left out.


class Spectrum(NamedTuple):
    """A spectrum as its file has it. `find_spectra` adds where it was found."""

    path: str
    mz: Floats
    intensity: Floats
    """NaN where the file has none."""
    title: str = ""
    """What tells the spectra of one file or spot apart."""
    centroided: bool | None = None
    """None if the file does not say."""
    level: int = 1
    left_out: int = 0
    """The number of lines of text that lack one of the two numbers."""
    is_bruker: bool = False
    fault: str = ""
    """Why a spot of a plate could not be read. It then has no points."""
    folders: tuple[str, ...] = ()
    """From the top down. For Bruker's folders, those above the spot."""
    stem: str = ""
    """The file's name without its suffix, or the spot."""

    @property
    def parts(self) -> tuple[str, ...]:
        return (*self.folders, self.stem, *filter(None, [self.title]))


def are_even(grids: list[Floats]) -> bool:
    """Tell rising m/z as an instrument samples them, at smoothly changing steps, from peaks'."""
    steps = [np.log(np.diff(grid)) for grid in grids]
    if max(map(len, steps)) < _FEWEST_IN_THREES:
        jumps = [np.abs(np.diff(step)) > _JUMP for step in steps]
    else:
        # Rounding the printed m/z leaves steps of two sizes, but never of three in a row.
        threes = (np.sort([step[:-2], step[1:-1], step[2:]], axis=0) for step in steps)
        jumps = [np.diff(three, axis=0).min(axis=0) > _JUMP_IN_THREES for three in threes]
    uneven = np.concatenate(jumps)
    return bool(np.count_nonzero(uneven) <= _MOST_UNEVEN * len(uneven))


def are_peak_lists(spectra: Sequence[Spectrum]) -> bool:
    """As the first files of the usual size say or look. One of the other kind is refused."""
    usual = sorted(len(one.mz) for one in spectra)[len(spectra) // 2]
    peaks = _look_like_lists([one for one in spectra if not _has_odd_size(one, usual)][:3])
    require_one_kind(spectra, peaks, usual)
    return peaks


def require_one_kind(spectra: Sequence[Spectrum], peaks: bool, usual: int) -> None:
    """Refuse a raw spectrum among lists of the `usual` number of `peaks`, and the reverse."""
    wanted, other = ("peak lists", "raw spectra") if peaks else ("raw spectra", "peak lists")
    for one in spectra:
        suspect = _has_odd_size(one, usual) and (len(one.mz) > usual) == peaks
        if suspect and _look_like_lists([one]) != peaks:
            raise ValueError(
                f"{one.path} has {len(one.mz)} m/z values, as {other} do, but the others are "
                f"{wanted} of about {usual}; give files of one kind."
            )


def common_grid(spectra: Sequence[Spectrum], least_cover: float, grid: Floats | None) -> Floats:
    """`grid`, or else the points of the first whole spectrum in the range of all the whole ones.

    A spectrum that is not whole is named. A file that covers under `least_cover` is refused, but
    not a spot, which must not stop its plate.
    """
    low, high = np.array([_extent(one) for one in spectra]).T
    if grid is None:
        start, end = np.quantile(low, 0.25), np.quantile(high, 0.75)
    else:
        start, end = grid.min(), grid.max()
    shares = (np.minimum(high, end) - np.maximum(low, start)) / (end - start or 1)
    worst = shares.argmin()
    if end > start and shares[worst] < _WHOLE:
        found = (
            f"{spectra[worst].path} covers m/z {low[worst]:g} to {high[worst]:g}, where "
            f"{start:g} to {end:g} is expected"
        )
        if shares[worst] < least_cover and not spectra[worst].is_bruker:
            raise ValueError(f"{found}; it looks cut off, so remove it or export it again.")
        warn(f"{found}; {(shares < _WHOLE).sum()} of the spectra fall short in this way.")
    if grid is not None:
        return grid
    whole = shares >= min(_WHOLE, shares.max())
    grid = _own_grid(spectra[whole.argmax()].mz)
    return grid[(grid >= low[whole].max()) & (grid <= high[whole].min())]


def on_grid(spectra: Sequence[Spectrum], grid: Floats) -> Floats:
    """Spectra x points, with NaN where a spectrum does not reach."""
    values = empty_table(spectra, grid)
    for row, one in zip(values, spectra, strict=True):
        if one.fault:
            row[:] = np.nan
        else:
            row[:] = interpolate(one.mz, one.intensity, grid, one.path, np.nan)[0]
    return values


def empty_table(spectra: Sequence[Spectrum], grid: Floats) -> Floats:
    """Spectra x points of zeros, unless there would be none or too many."""
    if len(grid) == 0:
        raise ValueError(f"{spectra[0].path} has no positive m/z that the other files cover.")
    folder = f"The folder of {spectra[0].path}"
    limits.check(len(spectra) * len(grid), limits.CELLS, "values", folder)
    return np.zeros((len(spectra), len(grid)))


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
    return np.interp(grid, mz, intensity, left=outside, right=outside), mz[[0, -1]]


def _has_odd_size(spectrum: Spectrum, usual: int) -> bool:
    return not usual / _ODD_SIZE <= len(spectrum.mz) <= max(_ODD_SIZE * usual, _LONG_LIST)


def _look_like_lists(spectra: Sequence[Spectrum]) -> bool:
    if spectra[0].centroided is not None:
        return bool(spectra[0].centroided)
    return not are_even([np.unique(one.mz) for one in spectra])


def _extent(spectrum: Spectrum) -> tuple[float, float]:
    mz = spectrum.mz
    if len(mz) < 2:
        raise ValueError(f"{spectrum.path} has a spectrum of {len(mz)} point(s); export it again.")
    return mz.min(), mz.max()


def _own_grid(mz: Floats) -> Floats:
    """A file's own points above 0. If it left out its runs of zeros, they are put back."""
    grid = np.unique(mz[mz > 0])
    steps = np.diff(np.sqrt(grid))
    if len(steps) and steps.max() > _WIDE_GAP * (step := np.median(steps)):
        count = min(round(steps.sum() / step) + 1, limits.COLUMNS)
        return np.linspace(grid[0] ** 0.5, grid[-1] ** 0.5, count) ** 2
    return grid
