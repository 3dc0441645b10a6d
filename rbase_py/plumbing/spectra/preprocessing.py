"""Make raw spectra comparable: square root, smoothing, baseline, total ion current, alignment."""

import math
from collections.abc import Iterator
from typing import Annotated, NamedTuple

import numpy as np

from rbase_py.plumbing.arguments import as_number
from rbase_py.plumbing.arrays import Floats
from rbase_py.plumbing.spectra.filters import Aligner, area_weights, smooth, snip
from rbase_py.plumbing.spectra.spectrum import interpolate
from rbase_py.semantics.record import Record

BLANK = "blank: no peak stands out from the noise"
_CLEAR_PEAK = 5  # Noise reaches a signal-to-noise ratio of about 4.
_SD_PER_MAD = 1.4826  # For normal noise.
# The rest were set on the public spectra of docs/spectra.md.
_LEAST_COVER = 0.8  # The share of the usual signal that a spectrum's m/z range must hold.
_RARE_DIPS = 0.01  # The share of points that may lie below 0 without the baseline doing so.
_SMOOTHING_WIDTHS, _BASELINE_WIDTHS = 2, 8  # The default windows, in widths of a peak.
_SPECTRA_TO_MEASURE, _PEAKS_FOR_WIDTH = 20, 10


class Prepared(NamedTuple):
    """Spectra after preprocessing."""

    values: Floats
    """Spectra x points of the training grid."""
    faults: list[str]
    """Why each spectrum cannot be used, or "" if it can."""


class Preprocessing(Record):
    """What `fit_preprocessing` learned. Widths are in m/z, at the middle point of the grid.

    A window keeps its number of points along the grid, so on a time-of-flight instrument it widens
    with m/z as the peaks do.
    """

    mz: Annotated[Floats, "points"]
    """The training grid: positive and ascending."""
    peak_width: float
    """The usual width of a strong peak, at half its height."""
    smoothing: float
    baseline: float
    max_drift: float
    """The largest stretch of the m/z axis that is undone, as a share of m/z."""
    least_peak: float
    """The signal-to-noise ratio under which a spectrum is a blank."""
    noise_floor: float
    """The prepared height that noise alone can reach; 0 if the spectra have signal throughout."""
    ion_current: float
    """The area to which each spectrum is scaled: the median of the training spectra's."""
    reference: Annotated[Floats, "points"]
    """The mean of the prepared training spectra."""

    def apply(self, mz: Floats, spectra: Floats) -> Prepared:
        """Prepare spectra x points on any grid `mz`. Each result depends on its own row alone.

        Gaps are bridged. Beyond its own range, a spectrum takes the values of the reference.
        """
        values, faults = np.empty((len(spectra), len(self.mz))), []
        weights, widths = area_weights(self.mz), (self.peak_width, self.smoothing, self.baseline)
        aligner = Aligner(self.mz, self.reference, self.peak_width, self.max_drift)
        corrected = _corrected(mz, spectra, self.mz, widths)
        for row, (y, covered, _, clarity) in zip(values, corrected, strict=True):
            whole = weights @ self.reference
            share = weights[covered] @ self.reference[covered] / whole if whole else 1.0
            area = weights[covered] @ y
            row[:] = self.reference
            row[covered] = y * (share * self.ion_current / area) if area else 0
            row[:] = aligner.align(row)
            if len(y) and share < _LEAST_COVER:
                faults.append(f"its m/z range holds only {share:.0%} of the usual signal")
            else:
                faults.append(BLANK if clarity <= self.least_peak else "")
        return Prepared(values, faults)


def fit_preprocessing(
    mz: Floats,
    spectra: Floats,
    smoothing: float | None = None,
    baseline: float | None = None,
    max_drift: float = 0.01,
    mz_min: float | None = None,
    mz_max: float | None = None,
) -> tuple[Preprocessing, Prepared]:
    """Learn from training spectra x points, and give what `apply` would make of them.

    The windows `smoothing` and `baseline` follow from the width of the peaks unless they are
    given. A window or `max_drift` of 0 leaves that step out.
    """
    grid = np.unique(mz[(mz > 0) & (mz >= (mz_min or 0)) & (mz <= (mz_max or np.inf))])
    if len(grid) < 2:
        raise ValueError(
            f"The spectra run from m/z {mz.min():g} to {mz.max():g}, and have {len(grid)} "
            "point(s) above 0 and within mz_min and mz_max; give raw spectra, or widen the range."
        )
    width = _peak_width(mz, spectra, grid) * _middle_step(grid)
    smoothing = _window(smoothing, "smoothing", _SMOOTHING_WIDTHS * width)
    baseline = _window(baseline, "baseline", _BASELINE_WIDTHS * width)
    widths, max_drift = (width, smoothing, baseline), as_number(max_drift, "max_drift", 0, 0.1)
    values, (steps, clarity) = np.zeros((len(spectra), len(grid))), np.zeros((2, len(spectra)))
    partial = np.zeros(len(spectra), dtype=bool)
    for at, (y, covered, step, ratio) in enumerate(_corrected(mz, spectra, grid, widths)):
        values[at, covered], partial[at] = y, len(y) < len(grid)
        steps[at], clarity[at] = step, ratio
    # Where faint spectra are common, only one that is far below those is a blank.
    least = min(_CLEAR_PEAK, float(np.quantile(clarity, 0.25)) / 2)
    areas = values @ area_weights(grid)
    good = (clarity > least) | (clarity <= least).all()
    current = float(np.median(areas[good]))
    scales = np.divide(current, areas, out=np.zeros(len(areas)), where=areas > 0)
    values *= scales[:, None]
    some = _some(np.flatnonzero(good))
    floor = _noise_floor(values[some], (scales * steps)[some])
    rough = Aligner(grid, good.astype(float) @ values / good.sum(), width, max_drift)
    reference = sum(rough.align(values[at]) for at in np.flatnonzero(good)) / good.sum()
    fitted = Preprocessing(grid, *widths, max_drift, least, floor, current, reference)
    aligner = Aligner(grid, reference, width, max_drift)
    faults = ["" if ratio > least else BLANK for ratio in clarity]
    for at, row in enumerate(values):
        if partial[at]:  # Its scale and its missing ends depend on the reference.
            alone = fitted.apply(mz, spectra[at : at + 1])
            row[:], faults[at] = alone.values[0], alone.faults[0]
        else:
            row[:] = aligner.align(row)
    return fitted, Prepared(values, faults)


def _corrected(
    mz: Floats, spectra: Floats, grid: Floats, widths: tuple[float, float, float]
) -> Iterator[tuple[Floats, slice, float, float]]:
    """Each spectrum less its baseline, its points, its mean step and its signal-to-noise ratio.

    `widths` are those of a peak, of the smoothing and of the baseline. Noise that an instrument has
    smoothed has small steps, but shows over the width of a peak.
    """
    peak, smoothing, baseline = np.divide(widths, _middle_step(grid)).tolist()
    for roots, covered in _square_roots(mz, spectra, grid):
        if len(roots) < 2 or not (step := np.abs(np.diff(roots)).mean()):
            yield np.zeros(len(roots)), covered, 0.0, 0.0
            continue
        y = smooth(roots, round(smoothing / 2))
        if half := round(baseline / 2):
            y -= snip(y, half)
        lag = min(max(round(peak), 1), len(y) - 1)
        noise = max(step, np.abs(y[lag:] - y[:-lag]).mean())
        yield y, covered, step, (y.max() - y.mean()) / noise


def _square_roots(mz: Floats, spectra: Floats, grid: Floats) -> Iterator[tuple[Floats, slice]]:
    """Each spectrum on the part of the grid that it covers, with its noise made even."""
    for spectrum in spectra:
        y = np.ascontiguousarray(spectrum, dtype=np.float64)
        seen = mz[~np.isnan(y)]
        if len(seen) == 0 or seen.min() == seen.max():
            yield y[:0], slice(0, 0)
            continue
        y, (low, high) = interpolate(mz, y, grid, "A spectrum")
        covered = slice(grid.searchsorted(low), grid.searchsorted(high, side="right"))
        yield np.sqrt(_lifted(y[covered])), covered


def _lifted(y: Floats) -> Floats:
    """A baseline below 0 is raised to 0, with the peaks on it. Rare dips are only cut off."""
    if y.min(initial=0) >= 0:
        return y
    return np.maximum(y - min(np.quantile(y, _RARE_DIPS), 0), 0)


def _peak_width(mz: Floats, spectra: Floats, grid: Floats) -> float:
    """In points: the median width of the most prominent peaks, in some of the spectra."""
    from scipy.signal import find_peaks, peak_widths

    widths = []
    for y, _ in _square_roots(mz, _some(spectra), grid):
        peaks, found = find_peaks(y, prominence=0)
        if len(peaks):
            heights = found["prominences"]
            top = heights.argsort(kind="stable")[-_PEAKS_FOR_WIDTH:]
            widths += peak_widths(y, peaks[top[heights[top] > heights.max() / 4]])[0].tolist()
    return float(np.median(widths)) if widths else 1.0


def _noise_floor(values: Floats, steps: Floats) -> float:
    """Three robust standard deviations above the median, if most points hold only noise.

    They do if they spread less than neighbouring points differed before the smoothing.
    """
    centre = np.median(values)
    spread = _SD_PER_MAD * np.median(np.abs(values - centre))
    return float(centre + 3 * spread) if spread < np.median(steps) else 0.0


def _some(rows: np.ndarray) -> np.ndarray:
    return rows[:: math.ceil(len(rows) / _SPECTRA_TO_MEASURE)]


def _middle_step(grid: Floats) -> float:
    return float(np.median(np.diff(grid)))


def _window(given: float | None, name: str, default: float) -> float:
    return default if given is None else as_number(given, name, 0)
