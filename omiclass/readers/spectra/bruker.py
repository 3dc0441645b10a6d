"""A Bruker flex spectrum: counts in `fid`, and in `acqu` what turns flight times into m/z."""

import re

import numpy as np
from numpy.polynomial import Polynomial

from rbase_py.plumbing.arrays import Floats
from rbase_py.plumbing.files import expand
from rbase_py.plumbing.spectra.spectrum import Spectrum

_SETTING = re.compile(r"^##\$(\w+)=(.*?)(?=^##|\Z)", re.MULTILINE | re.DOTALL)
_NEWTON_STEPS = 8


def read_bruker(folder: str) -> Spectrum:
    """Read the folder that holds the two files."""
    settings_file = "acqus" if not expand(f"{folder}/acqu").exists() else "acqu"
    for name in ("fid", settings_file):
        if not expand(f"{folder}/{name}").exists():
            raise ValueError(f"{folder} lacks its {name}; copy it again.")
    text = expand(f"{folder}/{settings_file}").read_text("latin-1")
    settings = {name: value.strip() for name, value in _SETTING.findall(text)}
    content = expand(f"{folder}/fid").read_bytes()
    try:
        count, order = int(settings["TD"]), ">" if int(settings["BYTORDA"]) else "<"
        if not 0 < 4 * count <= len(content):
            raise ValueError(f"fid holds {len(content) // 4} of its {count} points")
        if float(settings.get("TLift", 0)) or settings.get("SPType") == "2":
            raise ValueError("it is a LIFT fragment spectrum")
        times = float(settings["DELAY"]) + float(settings["DW"]) * np.arange(count)
        with np.errstate(all="ignore"):
            mz = _corrected(_calibrated(times, settings), settings)
        if not np.isfinite(mz).all():
            raise ValueError("its calibration gives no m/z")
    except (KeyError, ValueError, IndexError, ZeroDivisionError) as error:
        cause = f"{settings_file} lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"{folder} cannot be read ({cause}); copy it again.") from None
    counts = np.frombuffer(content, f"{order}i4", count).astype(np.float64)
    return Spectrum(folder, mz, np.maximum(counts, 0), centroided=False, is_bruker=True)


def _calibrated(times: Floats, settings: dict[str, str]) -> Floats:
    """The flight time is a quadratic or a cubic in the square root of m/z."""
    if (cubic := _after("V1.0CTOF2CalibrationConstants", settings.get("NTBCal", ""))) is not None:
        start, scale, second, third, offset = map(float, cubic[2:7])
    else:
        scale, start, second = (float(settings[name]) for name in ("ML1", "ML2", "ML3"))
        third = offset = 0.0
    flight = Polynomial([start, np.sqrt(1e12 / scale), second, third])
    roots, slope = np.zeros(len(times)), flight.deriv()
    for _ in range(_NEWTON_STEPS):
        roots -= (flight(roots) - times) / slope(roots)
    return roots * np.abs(roots) - offset


def _corrected(mz: Floats, settings: dict[str, str]) -> Floats:
    """Bruker's high-precision calibration subtracts a polynomial within two limits."""
    low, high = (float(settings.get(name, 0)) for name in ("HPClBLo", "HPClBHi"))
    terms = _after("V1.0VectorDouble", settings.get("HPCStr", ""))
    if settings.get("HPClUse") != "yes" or terms is None or low <= 0:
        return mz
    error = Polynomial([float(term) for term in terms[1 : 1 + int(terms[0])]])
    return np.where((low <= mz) & (mz <= high), mz - error(mz), mz)


def _after(marker: str, text: str) -> list[str] | None:
    return text.partition(marker)[2].split() if marker in text else None
