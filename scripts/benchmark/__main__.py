"""Time the project beside R and its Python peers, one thread each, and print Markdown tables."""

import argparse
import os
import re
import warnings
from importlib import import_module
from pathlib import Path

# These are read when numpy, matplotlib and R start.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
os.environ.update(MPLBACKEND="agg", TQDM_DISABLE="1")

from scripts.benchmark.reports import REPORTS

GROUPS = sorted(path.stem for path in Path(__file__).with_name("workloads").glob("[!_]*.py"))

parser = argparse.ArgumentParser(prog="python -m scripts.benchmark", description=__doc__)
parser.add_argument("groups", nargs="*", default=GROUPS, help=f"any of {', '.join(GROUPS)}")
parser.add_argument("--report", choices=REPORTS, default="goals", help="which table to print")
parser.add_argument("--only", default="", metavar="PATTERN", help="workloads whose name matches")
parser.add_argument("--no-r", action="store_true", help="leave out R, which takes most of the time")
given = parser.parse_args()

workloads = [
    work
    for group in given.groups
    for work in import_module(f"scripts.benchmark.workloads.{group}").WORKLOADS
    if re.search(given.only, work.name)
]
warnings.simplefilter("ignore", UserWarning)
report = REPORTS[given.report]
print(f"{report.__doc__}\n")
for number, row in enumerate(report(workloads, not given.no_r)):
    print(f"| {' | '.join(row)} |", flush=True)
    if number == 0:
        print("|---" + "|--:" * (len(row) - 1) + "|")
