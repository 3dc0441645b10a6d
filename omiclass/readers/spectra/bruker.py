"""A Bruker flex spectrum: counts in `fid`, and in `acqu` what turns flight times into m/z.

The meaning of the settings is that of Sebastian Gibb's R package readBrukerFlexData.
"""

import re
from pathlib import Path

import numpy as np
from numpy.polynomial import Polynomial

from rbase_py.plumbing.arrays import Floats
from rbase_py.plumbing.files import expand, read_bytes
from rbase_py.plumbing.messages import warn
from rbase_py.plumbing.spectra.spectrum import Spectrum
from rbase_py.plumbing.spectra.text import SIZE_LIMIT

_SETTING = re.compile(r"^##\$(\w+)=(.*?)(?=^##|\Z)", re.MULTILINE | re.DOTALL)
_NEWTON_STEPS = 8  # Enough for full precision, as the flight time is nearly linear.


def read_bruker(folder: str) -> Spectrum:
    """Read the folder that holds the two files. A spot that cannot be read gets a `fault`."""
    try:
        return Spectrum(folder, *_points(folder), centroided=False, is_bruker=True)
    except FileNotFoundError as error:
        cause = f"it has no {Path(error.filename).name}"
    except (KeyError, ValueError, IndexError, ZeroDivisionError) as error:
        cause = f"acqu lacks {error}" if isinstance(error, KeyError) else str(error)
    return Spectrum(folder, np.empty(0), np.empty(0), is_bruker=True, fault=f"unreadable: {cause}")


def _points(folder: str) -> tuple[Floats, Floats]:
    names = [name for name in ("acqu", "acqus") if expand(f"{folder}/{name}").exists()]
    text = expand(f"{folder}/{min(names, default='acqu')}").read_text("latin-1")
    text = text.replace(",", ".")  # Some computers write decimal commas.
    settings = {name: value.strip() for name, value in _SETTING.findall(text)}
    lift1, lift2, lift_time = _numbers(settings, "Lift1", "Lift2", "TLift")
    if (lift1 and lift2) or lift_time or settings.get("SPType") == "2":
        raise ValueError("it is a LIFT fragment spectrum")
    content, stated = read_bytes(f"{folder}/fid", SIZE_LIMIT), int(settings["TD"])
    count, order = min(stated, len(content) // 4), ">" if settings["BYTORDA"] == "1" else "<"
    if count < 2:
        raise ValueError(f"fid holds {len(content) // 4} of its {stated} points")
    if count < stated:
        warn(f"{folder}/fid holds only {count} of its {stated} points.")
    times = float(settings["DELAY"]) + float(settings["DW"]) * np.arange(count)
    with np.errstate(all="ignore"):
        mz = _corrected(_calibrated(times, settings), settings)
    if not np.isfinite(mz).all():
        raise ValueError("its calibration gives no m/z")
    return mz, np.maximum(np.frombuffer(content, f"{order}i4", count), 0.0)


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
    low, high, order = _numbers(settings, "HPClBLo", "HPClBHi", "HPClOrd")
    terms = _after("V1.0VectorDouble", settings.get("HPCStr", ""))
    if settings.get("HPClUse") != "yes" or terms is None or min(low, high, order) <= 0:
        return mz
    error = Polynomial([float(term) for term in terms[1 : 1 + int(terms[0])]])
    return np.where((low <= mz) & (mz <= high), mz - error(mz), mz)


def _numbers(settings: dict[str, str], *names: str) -> list[float]:
    return [float(settings.get(name) or 0) for name in names]


def _after(marker: str, text: str) -> list[str] | None:
    return text.partition(marker)[2].split() if marker in text else None
