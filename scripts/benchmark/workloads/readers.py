"""The readers, on files that are written to a temporary folder first."""

import atexit
import gzip
import shutil
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omiclass import read_labels, read_matrix, read_r
from scripts.benchmark.workload import Size, Workload, expression

FOLDER = Path(tempfile.mkdtemp(prefix="omiclass-benchmark-"))
atexit.register(shutil.rmtree, FOLDER)

# Like everything else here, pandas gets one thread. From 3.1 it may use more to read a file.
if "max_threads" in dir(pd.options.mode):
    pd.options.mode.max_threads = 1

GENES = {"small": 100, "goal": 20_000, "large": 200_000}


def table(
    size: Size,
    samples: int = 100,
    name: str = "table.txt",
    genes: dict[str, int] = GENES,
    symbol: bool = False,
    wrap: tuple[str, str] = ("", ""),
    **style: Any,
) -> dict[str, Any]:
    """Write a matrix as text. A thousand rows are repeated under new names, to save time."""
    count, separator = genes[size], style.get("sep", ",")
    data, _ = expression(min(count, 1000), 40 if size == "small" else samples)
    header, *rows = data.to_csv(index=False, **{"float_format": "%.4f"} | style).splitlines()
    note = f"symbol{separator}" * symbol
    with (partial(gzip.open, compresslevel=1) if ".gz" in name else open)(FOLDER / name, "wt") as f:
        f.write(f"{wrap[0].format(count, data.shape[1])}gene{separator}{note}{header}\n")
        f.writelines(f'"g{i}"{separator}{note}{rows[i % 1000]}\n' for i in range(count))
        f.write(wrap[1])
    return {"path": FOLDER / name}


def workbook(size: Size) -> dict[str, Any]:
    expression(GENES[size] // 10, 200)[0].to_excel(FOLDER / "table.xlsx")
    return {"path": FOLDER / "table.xlsx"}


def sample_sheet(size: Size) -> dict[str, Any]:
    expression(1, GENES[size] // 2)[1].rename("class").to_csv(FOLDER / "samples.csv")
    return {"path": FOLDER / "samples.csv"}


def r_file(size: Size) -> dict[str, Any]:
    import rdata

    rdata.write_rds(FOLDER / "matrix.rds", np.array(expression(GENES[size], 40)[0]))
    return {"path": FOLDER / "matrix.rds"}


def read_rds(path: Path) -> object:
    import rdata

    return rdata.read_rds(path)


SERIES = ("!Series_title\tx\n!series_matrix_table_begin\n", "!series_matrix_table_end\n")
# Each form of text: how to write it, and what `read_csv` must be told.
FORMS: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "CSV": ({}, {}),
    "TSV with 17 digits": ({"sep": "\t", "float_format": "%.17g"}, {"sep": "\t"}),
    "gzipped CSV": ({"name": "table.csv.gz"}, {}),
    "CSV with gene symbols": ({"symbol": True}, {}),
    "decimal commas": ({"sep": ";", "decimal": ","},) * 2,
    "spaces": ({"sep": " "},) * 2,
    "GCT": (
        {"sep": "\t", "symbol": True, "wrap": ("#1.2\n{}\t{}\n", "")},
        {"sep": "\t", "skiprows": 2},
    ),
    "series matrix": ({"sep": "\t", "wrap": SERIES}, {"sep": "\t", "comment": "!"}),
}


def text(form: str, rows: int, columns: int, goal: float | None, large: int = 5) -> Workload:
    style, options = FORMS[form]
    genes = {"small": 100, "goal": rows, "large": large * rows}
    return Workload(
        f"`read_matrix`, {form}, {rows:,} x {columns:,} (large: {large} times that)",
        partial(table, samples=columns, genes=genes, **style),
        read_matrix,
        peer=lambda path: pd.read_csv(path, index_col=0, **options),
        peer_name="`read_csv`",
        times_peer=goal,
    )


WORKLOADS = [
    *(text(form, 20_000, 1000, goal=1) for form in FORMS),
    *(text(form, 500, 20_000, goal=1.5) for form in FORMS),
    text("CSV", 2053, 11_069, goal=None, large=10),  # TCGA.
    text("CSV", 48_558, 500, goal=None, large=10),  # A methylation array.
    Workload(
        "`read_matrix`, xlsx, 2000 x 200",
        workbook,
        read_matrix,
        peer=lambda path: pd.read_excel(path, index_col=0, engine="openpyxl"),
        peer_name="`read_excel`",
        times_peer=4,
    ),
    Workload(
        "`read_labels`, 10,000 samples",
        sample_sheet,
        read_labels,
        peer=lambda path: pd.read_csv(path, index_col=0),
        peer_name="`read_csv`",
    ),
    Workload("`read_r`, 20,000 x 40", r_file, read_r, peer=read_rds, peer_name="`rdata.read_rds`"),
]
