"""Telling a file's format from its first bytes, and handing it to the library that reads it."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager

import pandas as pd

from omiclass.readers.containers import AnnDataFile, parquet_table
from omiclass.readers.r import is_r_file, r_table
from omiclass.readers.workbook import workbook_text
from rbase_py.plumbing.files import FilePath, opened
from rbase_py.plumbing.tables.text import Text

_UNREAD = {
    rb"\xd0\xcf\x11\xe0": "an old or encrypted Excel workbook",
    rb"ARROW1|FEA1": "a Feather file",
    rb"\x93NUMPY": "a NumPy array",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"MATLAB \d": "a MATLAB file",
    rb"SQLite format": "an SQLite database",
    rb"\$FL[23]": "an SPSS file",
    rb"<stata_dta>": "a Stata file",
    rb"%PDF": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*": "an image",
    rb"(?s:.{257})ustar|7z\xbc\xaf|Rar!": "an archive of several files",
    rb"%%MatrixMarket": "a Matrix Market file, which has no names",
    rb"\[CEL\]|@\0\0\0\x04|;\x01\0\0|IDAT[\x01-\x04]\0": "an array's raw scan (CEL or IDAT)",
    rb"BAM\x01|CRAM[\x01-\x04]|@HD\t": "a file of aligned reads",
    rb"\^(DATABASE|SERIES|DATASET|PLATFORM|SAMPLE) =": "GEO's SOFT file, not its series matrix",
    rb"(?i:(\xef\xbb\xbf)?\s*<(!doctype html|html))": "a web page, perhaps from a failed download",
    rb"(\xef\xbb\xbf)?\s*<\?xml": "an XML file",
    rb'\s*\[?\s*\{\s*"': "a JSON file",
    rb"version https://git-lfs": "a Git LFS pointer, not the file that it stands for",
}


@contextmanager
def load(
    path: FilePath, encoding: str | None, sheet: str | None, samples: bool = False
) -> Iterator[Text | pd.DataFrame | AnnDataFile]:
    """The file as text, which a workbook's sheet also becomes, or as the table that it stores.

    Of an R object that holds both, `samples` asks for the sample sheet and not the matrix.
    """
    with opened(path) as source:
        with closing(source.chunks(512)) as chunks:
            start = next(chunks, b"")
        for magic, kind in _UNREAD.items():
            if re.match(magic, start):
                raise ValueError(
                    f"{path} is {kind}. That format is not read; give the table as CSV, TSV, "
                    "xlsx, parquet, h5ad or rds."
                )
        if start.startswith(b"PK\x03\x04"):
            yield workbook_text(source, sheet)
        elif start.startswith(b"\x89HDF"):
            yield AnnDataFile(source, sheet)
        elif is_r_file(start):
            yield r_table(source.content(), path, sheet, samples=samples)
        elif sheet is not None:
            raise ValueError(f"sheet is {sheet!r}, but {path} is not a workbook; leave it out.")
        elif start.startswith(b"PAR1\x15"):
            yield parquet_table(source)
        else:
            with closing(Text.of(source, encoding)) as text:
                yield text
