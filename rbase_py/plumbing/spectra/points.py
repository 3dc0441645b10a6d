"""The m/z values and intensities in one text file, however it was saved."""

import numpy as np

from rbase_py.plumbing.arrays import Floats
from rbase_py.plumbing.files import MEGABYTE, opened
from rbase_py.plumbing.spectra.spectrum import Spectrum, are_even

SIZE_LIMIT = 64 * MEGABYTE
"""The most text in one file: about three million points."""

# In fewer lines, a column of unsorted numbers too often rises by chance.
_FEWEST_TO_JUDGE = 5


def read_points(path: str) -> Spectrum:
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
    return Spectrum(path, mz, intensity.copy(), left_out=len(table) - int(complete))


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
