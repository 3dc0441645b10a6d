"""Write spectra in the instruments' formats. Each takes {title: (mz, intensity)}."""

import base64
import zlib
from pathlib import Path

import numpy as np

_TERM = '<cvParam cvRef="MS" accession="MS:{}" name="{}" value="{}"/>'


def mzml(spectra, kind="profile", pack=None):
    """`pack` takes the values and the array's name, and gives bytes and their compression terms."""

    def array(values, code, name):
        values = np.asarray(values, "<f8")
        data, how = pack(values, name) if pack else (zlib.compress(values), ["zlib compression"])
        terms = [(1000523, "64-bit float"), *((1000572, term) for term in how), (code, name)]
        about = "".join(_TERM.format(*term, "") for term in terms)
        packed = base64.b64encode(data).decode()
        return f"<binaryDataArray>{about}<binary>{packed}</binary></binaryDataArray>"

    about = _TERM.format(1000511, "ms level", 1) + _TERM.format(9999999, "a future term", 1)
    about += _TERM.format(1000128 if kind == "profile" else 1000127, f"{kind} spectrum", "")
    body = "".join(
        f'<spectrum index="{i}" id="{title}" defaultArrayLength="{len(mz)}">{about}'
        f'<binaryDataArrayList count="2">{array(mz, 1000514, "m/z array")}'
        f"{array(intensity, 1000515, 'intensity array')}</binaryDataArrayList></spectrum>"
        for i, (title, (mz, intensity)) in enumerate(spectra.items())
    )
    return (
        '<?xml version="1.0"?>\n<mzML xmlns="http://psi.hupo.org/ms/mzml" version="1.1.0">'
        f'<run id="run"><spectrumList count="{len(spectra)}">{body}</spectrumList></run></mzML>'
    )


def mzxml(spectra):
    body = "".join(
        f'<scan num="{i}" msLevel="1" peaksCount="{len(pair[0])}"><peaks precision="64" '
        'byteOrder="network" contentType="m/z-int" compressionType="none" compressedLen="0">'
        f"{base64.b64encode(np.column_stack(pair).astype('>f8').tobytes()).decode()}</peaks></scan>"
        for i, pair in enumerate(spectra.values(), 1)
    )
    return f'<?xml version="1.0"?>\n<mzXML><msRun>{body}</msRun></mzXML>'


def text(spectra):
    return "".join(f"{a} {b}\n" for pair in spectra.values() for a, b in zip(*pair, strict=True))


def mgf(spectra):
    return "".join(
        f"BEGIN IONS\nTITLE={title}\nPEPMASS=500\n{text({title: pair})}END IONS\n\n"
        for title, pair in spectra.items()
    )


WRITERS = {".mzML": mzml, ".mzXML": mzxml, ".mgf": mgf, ".txt": text}


def write(path, mz, intensity):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(WRITERS[path.suffix]({"scan=1": (mz, intensity)}))


def write_bruker(spot, counts, **more):
    folder = Path(spot, "1", "1SLin")
    folder.mkdir(parents=True)
    settings = {"TD": len(counts), "BYTORDA": 0, "DELAY": 20_000, "DW": 2}
    settings |= {"ML1": 1e6, "ML2": 0, "ML3": 0} | more
    (folder / "acqu").write_text("".join(f"##${k}= {v} \n" for k, v in settings.items()))
    (folder / "fid").write_bytes(np.asarray(counts, "<i4").tobytes())
