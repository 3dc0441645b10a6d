"""The spectra in one file: text, mzML, mzXML, MGF or Bruker's `fid`."""

import io
import re
import warnings
import zlib
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

import numpy as np

from omiclass.core.extras import require
from omiclass.readers.spectra.bruker import read_bruker
from rbase_py.plumbing import limits
from rbase_py.plumbing.arrays import Floats
from rbase_py.plumbing.files import expand, read_bytes
from rbase_py.plumbing.messages import a_few, warn
from rbase_py.plumbing.spectra.folders import spectrum_format
from rbase_py.plumbing.spectra.spectrum import Spectrum
from rbase_py.plumbing.spectra.text import SIZE_LIMIT, read_points

_SHORT_LIST = 50  # With fewer points, a spectrum that does not say what it is may be a list.
_MOST_PACKED = 200  # Measured values are noisy, and pack far less tightly than this.
_ZLIB = "zlib compression"
_KINDS = {"centroid spectrum": True, "profile spectrum": False}
_NUMPRESS_HEADERS = {"positive integer": 0, "linear prediction": 16}  # In bytes.
_HALF_BYTES = re.compile(r"(0.{8}|[19].{7}|[2a].{6}|[3b].{5}|[4c].{4}|[5d]...|[6e]..|[7f].|8)*+0?")
"""MS-Numpress' integers in hexadecimal: the first digit of each says how many follow."""
# Our own limits for taking steps as whole multiples of the shortest, in units of that step.
_NEAR, _SLACK = 10, 0.2


def read_file(path: str) -> list[Spectrum]:
    """Read a file by its name. Fragment spectra are skipped if the file has whole ones."""
    if PurePath(path).name == "fid":
        return [read_bruker(str(PurePath(path).parent))]
    if (kind := spectrum_format(path)) is None:
        return [read_points(path)]
    # pyteomics imports a writer for another format, which asks for a plugin of its own.
    warnings.filterwarnings("ignore", "hdf5plugin is missing", module="psims")
    library = require(f"pyteomics.{kind}", "spectra", path)
    content, scans, size = read_bytes(path), [], 0
    room = SIZE_LIMIT + _MOST_PACKED * expand(path).stat().st_size
    try:
        for scan in _READERS[kind](library, content, path):
            scans.append(scan)
            size += scan.mz.nbytes + scan.intensity.nbytes
            limits.check(size, room, "bytes of numbers for a file of its size", path)
    except Exception as error:  # The parsers of XML, base64 and zlib each have their own.
        if isinstance(error, MemoryError) or str(error).startswith(path):
            raise
        raise ValueError(f"{path} is cut off or damaged ({error}); export it again.") from None
    lowest = min((scan.level for scan in scans if len(scan.mz)), default=None)
    if lowest is None:
        raise ValueError(f"{path} holds no spectrum; remove it, or export it again.")
    scans = [scan for scan in scans if scan.level == lowest]
    if empty := [scan.title for scan in scans if not (len(scan.mz) or scan.centroided)]:
        warn(f"Left out {len(empty)} scan(s) of {path} that have no m/z values: {a_few(empty)}.")
    if any(np.isinf(scan.intensity).any() or not np.isfinite(scan.mz).all() for scan in scans):
        raise ValueError(f"{path} holds numbers that are not finite; export it again.")
    return [scan for scan in scans if len(scan.mz) or scan.centroided]


def _mzml(library: Any, content: bytes, path: str) -> Iterator[Spectrum]:
    class MzMLReader(library.MzML):
        def _param_value(self, attributes: dict[str, str]) -> str:
            """Values stay text, so the vocabulary of their types need not be downloaded."""
            return attributes.get("value", "")

        def _determine_compression(self, terms: dict[str, Any]) -> str:
            """Older writers give numpress and the zlib that follows it as two terms."""
            found = sorted(self.compression_type_map.keys() & terms.keys())
            return " followed by ".join(found)

    for one in _open_xml(MzMLReader, content, path, cv={}):
        title = one.get("spectrum title") or one.get("spotID") or one["id"]
        centroided = next((said for term, said in _KINDS.items() if term in one), None)
        is_light = "wavelength array" in one  # From a UV detector.
        arrays = _arrays({}, 0) if is_light else _arrays(one, one["defaultArrayLength"])
        yield _with_zeros(Spectrum(path, *arrays, title, centroided, int(one.get("ms level", 1))))


def _mzxml(library: Any, content: bytes, path: str) -> Iterator[Spectrum]:
    for one in _open_xml(library.MzXML, content, path):
        arrays, title = _arrays(one, one["peaksCount"]), f"scan={one['num']}"
        centroided, level = one.get("centroided"), one.get("msLevel", 1)
        yield _with_zeros(Spectrum(path, *arrays, title, centroided, level))


def _mgf(library: Any, content: bytes, path: str) -> Iterator[Spectrum]:
    text = content.decode("utf-8-sig", errors="replace")
    if text.count("BEGIN IONS") != text.count("END IONS"):
        raise ValueError("a spectrum lacks its END IONS")
    for one in library.MGF(io.StringIO(text, newline=None), read_charges=False):
        mz, intensity = _arrays(one, len(one["m/z array"]))
        centroided = True if len(mz) < _SHORT_LIST else None
        yield Spectrum(path, mz, intensity, one["params"].get("title", ""), centroided)


def _arrays(spectrum: dict[str, Any], length: int) -> tuple[Floats, Floats]:
    mz = np.asarray(spectrum.get("m/z array", []), np.float64)
    intensity = np.asarray(spectrum.get("intensity array", []), np.float64)
    if not len(mz) == len(intensity) == int(length):
        raise ValueError(f"{len(mz)} m/z values and {len(intensity)} intensities, of {length}")
    return mz, intensity


def _open_xml(reader: Any, content: bytes, path: str, **options: Any) -> Any:
    """A reader of pyteomics that expands no entity, and unpacks no more than the limit."""
    from lxml.etree import iterparse

    _, root = next(iterparse(io.BytesIO(content), ["start"], resolve_entities=False))
    if root.getroottree().docinfo.doctype:  # Only there can an entity be declared.
        raise ValueError(f"{path} has a DOCTYPE, which no spectrum file needs; export it again.")

    class BoundedReader(reader):
        def _decompress(self, data: bytes, compression: str) -> Any:
            if compression.endswith(_ZLIB):
                data = zlib.decompressobj().decompress(data, SIZE_LIMIT + 1)
                limits.check(len(data), SIZE_LIMIT, "bytes in one spectrum", path)
            if "Numpress" not in compression:
                return data
            limits.check(len(data), SIZE_LIMIT // 8, "bytes in one numpress array", path)
            _require_whole_numpress(data, compression)
            return super()._decompress(data, compression.removesuffix(f" followed by {_ZLIB}"))

    return BoundedReader(io.BytesIO(content), use_index=False, huge_tree=True, **options)


def _require_whole_numpress(data: bytes, compression: str) -> None:
    """pynumpress would end the whole process on an array that stops within a number."""
    header = next((size for name, size in _NUMPRESS_HEADERS.items() if name in compression), None)
    if header is None:  # Short logged floats: a scale of 8 bytes, then 2 bytes for each.
        whole = len(data) >= 8 and len(data) % 2 == 0
    elif len(data) < header:  # A scale, then no value or only the first.
        whole = len(data) in (8, 12)
    else:
        whole = _HALF_BYTES.fullmatch(data[header:].hex()) is not None
    if not whole:
        raise ValueError("a numpress array stops within a number")


def _with_zeros(scan: Spectrum) -> Spectrum:
    """Put back the points of intensity 0, which Bruker's export leaves out of a raw spectrum.

    The others still lie on the grid of flight times, which is even in the square root of m/z.
    """
    mz, intensity = scan.mz, scan.intensity
    rising = len(mz) >= _SHORT_LIST and (np.diff(mz, prepend=0) > 0).all()
    if scan.centroided or not rising or not intensity.all():
        return scan
    steps = np.diff(np.sqrt(mz))
    steps /= np.quantile(steps, 0.1)
    near, places = steps[steps < _NEAR], np.append(0, np.cumsum(steps.round())).astype(np.intp)
    fit = 2 * len(near) > len(steps) and np.quantile(abs(near - near.round()), 0.9) < _SLACK
    if not (fit and len(mz) <= places[-1] < limits.COLUMNS):
        return scan
    grid = np.interp(np.arange(places[-1] + 1), places, mz)
    return scan._replace(mz=grid, intensity=np.bincount(places, intensity).astype(np.float64))


_READERS: dict[str, Any] = {"mzml": _mzml, "mzxml": _mzxml, "mgf": _mgf}
