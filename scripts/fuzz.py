"""Feed damaged files to the readers, which must give a result or a plain error.

    python -m scripts.fuzz --minutes 10 [--seed 0] [--target tables]

Each case follows from the seed and its number alone, so `--case N` repeats one. The run has a cap
on memory, and each case one on processor time. Needs Linux or macOS.
"""

import argparse
import contextlib
import gzip
import io
import itertools
import random
import re
import resource
import signal
import sys
import tempfile
import time
import traceback
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from omiclass import load_model, read_labels, read_matrix
from omiclass.readers.labels import read_sheet
from rbase_py.plumbing.spectra.text import read_points

MEMORY = 4 << 30
SECONDS = 5
MODELS = Path(__file__).parents[1] / "tests" / "stored"
TOKENS = [
    *(bytes([code]) for code in b"\n\r\t ,;|\"'#!.-0\0\x1a\xff"),
    *(
        b'""',
        b"NA",
        b"inf",
        b"1e999",
        b"1,234",
        b"9" * 30,
        b"\xef\xbb\xbf",
        b"\xc2\xa0",
        b"[",
        b"{",
    ),
    *(b"gene", b"class", b"Total", b"m/z", b"TPM", b"1-Mar", b"sep=;\n", b"#1.2\n", b"null"),
]


class Target(NamedTuple):
    """Whole files to start from, and the functions that get a path to a damaged one."""

    files: Callable[[], list[bytes]]
    readers: list[Callable[[str], object]]


def table_files() -> list[bytes]:
    values = np.random.default_rng(0).normal(8, 2, (14, 4)).round(2)
    matrix = pd.DataFrame(values).rename(index="G{}".format, columns="s{}".format)
    tabs = matrix.to_csv(sep="\t", index_label="Name")
    matrix.to_excel(book := io.BytesIO())
    texts = [
        matrix.to_csv(),
        "Title\n\n" + matrix.assign(note='a "b",\nc').to_csv(sep=";", decimal=","),
        matrix.to_csv(sep=" ", index_label=False, quoting=2),
        matrix.T.assign(kind=list("ABAB")).to_csv(),
        "# note\n" + tabs.replace("\n", "\nclass\tA\tB\tA\tB\n", 1),
        "#1.2\n14\t4\n" + tabs,
        '!Sample_geo_accession\t"s0"\t"s1"\n!Sample_characteristics_ch1\t"class: A"\t"class: B"\n'
        f"!series_matrix_table_begin\n{tabs}!series_matrix_table_end\n",
        '"","sample","class"\n"1","s0","A"\n"2","s1",NA\n"3","s2","B"\n',
        "4 2 1\n# A B\n0 1 0 1\n",
        "m/z,intensity\n" + "".join(f"{900 + i / 4},{i % 7}.5\n" for i in range(200)) + "End\n",
    ]
    return [
        *(text.encode() for text in texts),
        tabs.encode("utf-16"),
        book.getvalue(),
        matrix.to_parquet(),
    ]


def model_files() -> list[bytes]:
    return [gzip.decompress(path.read_bytes()) for path in sorted(MODELS.glob("models-*/*.gz"))]


def use_model(path: str) -> None:
    """A model that loads must give calls, or a plain error of its own."""
    model = load_model(path)
    names = model.fitted_.features.names
    if len(names) < 10_000:
        new = pd.DataFrame(np.random.default_rng(0).uniform(1, 9, (2, len(names))), columns=names)
        with contextlib.suppress(ValueError):
            model.calls(new)


TARGETS = {
    "models": Target(model_files, [use_model]),
    "tables": Target(
        table_files,
        [
            read_matrix,
            partial(read_matrix, transpose=True, collapse="mean", like=["s0", "G1"]),
            partial(read_matrix, columns="s*", names="Name", decimal=","),
            read_labels,
            partial(read_labels, column="class", like=["s0", "s1"]),
            read_sheet,
            read_points,
        ],
    ),
}


def damaged(content: bytes, rng: random.Random) -> bytes:
    """Make a few random edits. Those to a zip archive go into one of its members."""
    if content.startswith(b"PK") and rng.random() < 0.9:
        with (
            zipfile.ZipFile(io.BytesIO(content)) as old,
            zipfile.ZipFile(out := io.BytesIO(), "w") as new,
        ):
            chosen = rng.choice(
                [name for name in old.namelist() if "work" in name or "styles" in name]
            )
            for name in old.namelist():
                new.writestr(
                    name, damaged(old.read(name), rng) if name == chosen else old.read(name)
                )
        return out.getvalue()
    for _ in range(rng.choice([1, 1, 1, 2, 5])):
        start = rng.randint(0, min(len(content), rng.choice([40, 400, len(content)])))
        end = start + rng.choice([0, 0, 0, 1, 1, 1, 3, 20, 200, len(content)])
        part, token = content[start:end], rng.choice(TOKENS)
        edits = [b"", token, token, token + part, rng.randbytes(len(part[:3]))]
        edits += [part[:200] * rng.choice([2, 50]), token * rng.choice([10, 20_000])]
        middle = rng.choice([*edits, token.join(re.split(rb"[\t,;]", part))])
        content = content[:start] + middle + content[end:]
    return gzip.compress(content)[: rng.choice([None, -9])] if rng.random() < 0.02 else content


def outcome(reader: Callable[[str], object], path: Path) -> str:
    """One of "read", "refused" with a message that names the file, and a traceback."""
    signal.setitimer(signal.ITIMER_PROF, SECONDS)
    try:
        reader(str(path))
    except Exception as error:
        plain = type(error) is ValueError and path.name in str(error)
        return "refused" if plain else traceback.format_exc(limit=-3)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return "read"


def _too_slow(*_: object) -> None:
    raise TimeoutError(f"More than {SECONDS} s.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--target", choices=TARGETS, action="append")
    parser.add_argument("--case", type=int, help="run only this one, and keep its file")
    args = parser.parse_args()
    targets = {name: TARGETS[name] for name in args.target or TARGETS}
    files = {name: target.files() for name, target in targets.items()}
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    signal.signal(signal.SIGPROF, _too_slow)
    warnings.simplefilter("error", RuntimeWarning)
    warnings.simplefilter("ignore", UserWarning)
    counts: Counter[str] = Counter()
    end = time.monotonic() + 60 * args.minutes
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder if args.case is None else "", "fuzz-case")
        for case in itertools.count() if args.case is None else [args.case]:
            for name, target in targets.items():
                rng = random.Random(f"{name} {args.seed} {case}")
                path.write_bytes(damaged(rng.choice(files[name]), rng))
                for reader in target.readers:
                    result = outcome(reader, path)
                    kind = (
                        result
                        if result in ("read", "refused")
                        else result.rpartition("File ")[2][:150]
                    )
                    counts[kind] += 1
                    if kind != result and counts[kind] == 1:
                        print(f"Target {name}, case {case}:\n{result}", flush=True)
            if time.monotonic() > end:
                break
    read, refused = counts.pop("read", 0), counts.pop("refused", 0)
    print(f"{read} read, {refused} refused, {counts.total()} faults")
    return int(bool(counts))


if __name__ == "__main__":
    sys.exit(main())
