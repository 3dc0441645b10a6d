"""Time the project beside R and its Python peers, and print Markdown tables."""

import argparse
import os
import re
import warnings
from importlib import import_module
from pathlib import Path

GROUPS = sorted(path.stem for path in Path(__file__).with_name("workloads").glob("[!_]*.py"))
REPORTS = ("goals", "small", "scale", "forms", "startup", "size")

parser = argparse.ArgumentParser(prog="python -m scripts.benchmark", description=__doc__)
parser.add_argument("groups", nargs="*", default=GROUPS, help=f"any of {', '.join(GROUPS)}")
parser.add_argument("--report", choices=REPORTS, default="goals", help="which table to print")
parser.add_argument("--threads", default=1, type=int, help="above 1, wall time is taken")
parser.add_argument("--only", default="", metavar="PATTERN", help="workloads whose name matches")
parser.add_argument("--no-r", action="store_true", help="leave out R, which takes most of the time")
given = parser.parse_args()

# These are read when numpy, Arrow, matplotlib and R start.
for library in ("OMP", "OPENBLAS", "MKL"):
    os.environ[f"{library}_NUM_THREADS"] = str(given.threads)
os.environ.update(MPLBACKEND="agg", TQDM_DISABLE="1")

workloads = [
    work
    for group in given.groups
    for work in import_module(f"scripts.benchmark.workloads.{group}").WORKLOADS
    if re.search(given.only, work.name)
]
warnings.simplefilter("ignore", UserWarning)
report = getattr(import_module("scripts.benchmark.reports"), given.report)
print(f"{report.__doc__}\n")
for number, row in enumerate(report(workloads, not given.no_r)):
    print(f"| {' | '.join(row)} |", flush=True)
    if number == 0:
        print("|---" + "|--:" * (len(row) - 1) + "|")
