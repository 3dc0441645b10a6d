"""The spectra in one file: text, mzML, mzXML, MGF or Bruker's `fid`."""

import io
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePath
from types import SimpleNamespace
from typing import Any

import numpy as np

from omiclass.core.extras import require
from omiclass.readers.spectra.bruker import read_bruker
from rbase_py.plumbing.arrays import Floats
from rbase_py.plumbing.files import read_bytes
from rbase_py.plumbing.spectra.folders import spectrum_format
from rbase_py.plumbing.spectra.points import read_points
from rbase_py.plumbing.spectra.spectrum import Spectrum

_SHORT_LIST = 50  # MGF is made for peak lists, but with more points it may hold a whole profile.


def read_file(path: str) -> list[Spectrum]:
    """Read a file by its name. Fragment spectra are skipped if the file has whole ones."""
    if PurePath(path).name == "fid":
        return [read_bruker(str(PurePath(path).parent))]
    if (kind := spectrum_format(path)) is None:
        return [read_points(path)]
    # pyteomics imports a writer for another format, which asks for a plugin of its own.
    warnings.filterwarnings("ignore", "hdf5plugin is missing", module="psims")
    library = require(f"pyteomics.{kind}", "spectra", path)
    content = read_bytes(path)
    try:
        scans = list(_READERS[kind](library, content, path))
    except MemoryError:
        raise
    except Exception as error:  # The parsers of XML, base64 and zlib each have their own.
        raise ValueError(f"{path} is cut off or damaged ({error}); export it again.") from None
    lowest = min((scan.level for scan in scans), default=1)
    scans = [scan for scan in scans if scan.level == lowest]
    if not any(len(scan.mz) for scan in scans):
        raise ValueError(f"{path} holds no spectrum; remove it, or export it again.")
    if any(np.isinf(scan.intensity).any() or not np.isfinite(scan.mz).all() for scan in scans):
        raise ValueError(f"{path} holds numbers that are not finite; export it again.")
    return scans


def _mzml(library: Any, content: bytes, path: str) -> Iterator[Spectrum]:
    class Reader(library.MzML):
        _cv_type_cache: dict[str, Any] = {}  # noqa: RUF012  Apart from the caller's own readers.

    # The vocabulary only gives the types of metadata, and pyteomics would download it.
    blank: Any = defaultdict(lambda: SimpleNamespace(name=None, relationship=()))
    for one in Reader(_xml(content), use_index=False, huge_tree=True, read_schema=False, cv=blank):
        title = one.get("spectrum title") or one.get("spotID") or one["id"]
        centroided = True if "centroid spectrum" in one else None
        centroided = False if "profile spectrum" in one else centroided
        arrays = _arrays(one, one["defaultArrayLength"])
        yield Spectrum(path, *arrays, str(title), centroided, int(one.get("ms level", 1)))


def _mzxml(library: Any, content: bytes, path: str) -> Iterator[Spectrum]:
    for one in library.MzXML(_xml(content), use_index=False, huge_tree=True, read_schema=False):
        arrays = _arrays(one, one["peaksCount"])
        title = f"scan={one['num']}"
        yield Spectrum(path, *arrays, title, one.get("centroided"), one.get("msLevel", 1))


def _mgf(library: Any, content: bytes, path: str) -> Iterator[Spectrum]:
    text = content.decode("utf-8-sig", errors="replace")
    if text.count("BEGIN IONS") != text.count("END IONS"):
        raise ValueError("a spectrum lacks its END IONS")
    for one in library.MGF(io.StringIO(text, newline=None), read_charges=False):
        mz, intensity = _arrays(one, len(one["m/z array"]))
        centroided = True if len(mz) < _SHORT_LIST else None
        yield Spectrum(path, mz, intensity, one["params"].get("title", ""), centroided)


def _arrays(spectrum: dict[str, Any], length: int) -> tuple[Floats, Floats]:
    mz, intensity = (
        np.asarray(spectrum.get(name, []), np.float64) for name in ("m/z array", "intensity array")
    )
    if not len(mz) == len(intensity) == int(length):
        raise ValueError(f"{len(mz)} m/z values and {len(intensity)} intensities, of {length}")
    return mz, intensity


def _xml(content: bytes) -> io.BytesIO:
    """Entities can only be declared in a DOCTYPE, which neither format has, so one is refused."""
    from lxml.etree import iterparse

    _, root = next(iterparse(io.BytesIO(content), ["start"], resolve_entities=False))
    if root.getroottree().docinfo.doctype:
        raise ValueError("it has a DOCTYPE, which no spectrum file needs")
    return io.BytesIO(content)


_READERS: dict[str, Any] = {"mzml": _mzml, "mzxml": _mzxml, "mgf": _mgf}
