"""The m/z values and intensities in one text file, however it was saved."""

from typing import NamedTuple

import numpy as np

from rbase_py.plumbing.arrays import Floats
from rbase_py.plumbing.files import MEGABYTE, opened

SIZE_LIMIT = 64 * MEGABYTE
"""The most text in one file: about three million points."""

# In fewer lines, a column of unsorted numbers too often rises by chance.
_FEWEST_TO_JUDGE = 5
_FEWEST_IN_THREES = 25


class Points(NamedTuple):
    """The lines of a file, in its order."""

    mz: Floats
    intensity: Floats
    """NaN where the file has none."""
    left_out: int
    """The number of lines in or under the table that lack one of the two numbers."""


def read_points(path: str) -> Points:
    """Read a raw spectrum or a peak list. Every error names the file."""
    from rbase_py.plumbing.spectra.text import read_pairs  # pyarrow loads on first use.

    with opened(path, SIZE_LIMIT) as source:
        table, found, named = read_pairs(source)
    width, top = len(found.header), "".join(line.text for line in found.first_lines)
    only_commas = found.separator == "," and "." not in top
    gaps = np.isnan(table)
    if not (complete := np.count_nonzero(~(gaps[:, 0] | gaps[:, 1]))):
        raise ValueError(f"{path} has no line with both an m/z value and an intensity.")
    mz, intensity = table[~gaps[:, 0]].T if complete < len(table) else table.T
    if width > 10 * len(mz) + 20:
        raise ValueError(f"{path} has {len(mz)} line(s) of many numbers; give one line per point.")
    if (
        not named
        and len(mz) >= _FEWEST_TO_JUDGE
        and (doubt := _doubt(mz, intensity, width, only_commas))
    ):
        raise ValueError(f"{path} {doubt}.")
    return Points(mz, intensity, len(table) - int(complete))


def are_even(grids: list[Floats]) -> bool:
    """Tell rising m/z as an instrument samples them, at smoothly changing steps, from peaks'."""
    steps = [np.log(np.diff(grid)) for grid in grids]
    if max(map(len, steps)) < _FEWEST_IN_THREES:
        jumps = [np.abs(np.diff(step)) > 0.3 for step in steps]
    else:
        # Rounding the printed m/z leaves steps of two sizes, but never of three in a row.
        threes = (np.sort([step[:-2], step[1:-1], step[2:]], axis=0) for step in steps)
        jumps = [np.diff(three, axis=0).min(axis=0) > 0.05 for three in threes]
    uneven = np.concatenate(jumps)
    return bool(np.count_nonzero(uneven) <= 0.2 * len(uneven))


def _doubt(mz: Floats, intensity: Floats, width: int, only_commas: bool) -> str | None:
    """Without a header, only the numbers can show that the first column is not m/z."""
    steps = np.diff(mz)
    if width > 2 and mz[0] in (0, 1) and (steps == 1).all():
        return "starts with row numbers; remove them, or add a header that names m/z"
    if only_commas and width in (3, 4) and not steps.all():
        return "seems to use commas both in and between its numbers; separate them with semicolons"
    if steps.min() < 0 < steps.max() or (steps == 0).mean() > 0.5:
        second = intensity[~np.isnan(intensity)]
        rises = np.diff(second)
        rising = len(rises) and rises.min() >= 0 and (rises > 0).mean() > 0.7
        # Heights fall too, in a peak list that starts with the highest, but not evenly.
        if rising or (len(rises) > 20 and rises.max() < 0 and are_even([second[::-1]])):
            return (
                "seems to have its intensities first and its m/z values second; add a header "
                "that says which is which, 'intensity,mz' or 'mz,intensity'"
            )
    return None
