"""The readers, on files that are written to a temporary folder first."""

import atexit
import gzip
import shutil
import tempfile
from collections.abc import Callable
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
    expression(GENES[size] // 10, 40)[0].to_excel(FOLDER / "table.xlsx")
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


def text(
    name: str, data: Callable[[Size], dict[str, Any]], goal: float | None = None, **options: Any
) -> Workload:
    return Workload(
        f"`read_matrix`, {name}",
        data,
        read_matrix,
        peer=lambda path: pd.read_csv(path, index_col=0, **options),
        peer_name="`read_csv`",
        times_peer=goal,
    )


SERIES = ("!Series_title\tx\n!series_matrix_table_begin\n", "!series_matrix_table_end\n")

WORKLOADS = [
    # Ten times this size is past the readers' limit.
    text(
        "CSV, 20,000 x 1000 (large: five times that)",
        partial(table, samples=1000, genes=GENES | {"large": 100_000}),
        goal=1 / 1.2,
    ),
    text(
        "TSV with 17 digits, 20,000 x 1000 (large: twice that)",
        partial(
            table, samples=1000, genes=GENES | {"large": 40_000}, sep="\t", float_format="%.17g"
        ),
        goal=1 / 1.2,
        sep="\t",
    ),
    text("gzipped CSV, 20,000 x 100", partial(table, name="table.csv.gz")),
    text("CSV with gene symbols, 20,000 x 100", partial(table, symbol=True)),
    text(
        "decimal commas, 20,000 x 100", partial(table, sep=";", decimal=","), sep=";", decimal=","
    ),
    text(
        "GCT, 20,000 x 100",
        partial(table, sep="\t", symbol=True, wrap=("#1.2\n{}\t{}\n", "")),
        sep="\t",
        skiprows=2,
    ),
    text(
        "series matrix, 20,000 x 100", partial(table, sep="\t", wrap=SERIES), sep="\t", comment="!"
    ),
    Workload(
        "`read_matrix`, xlsx, 2000 x 40",
        workbook,
        read_matrix,
        peer=lambda path: pd.read_excel(path, index_col=0),
        peer_name="`read_excel`",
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
