"""Run `python -m scripts.quality TASK FOLDER`."""

import argparse
import importlib
import sys

TASKS = ["classifying", "clustering", "other_labs", "panels", "spectra"]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        prog="python -m scripts.quality",
        description="Measure accuracy on a folder of labelled data. See `TASK --help`.",
    )
    parser.add_argument("task", choices=TASKS)
    task = parser.parse_args(sys.argv[1:2]).task
    sys.exit(importlib.import_module(f"scripts.quality.{task}").main(sys.argv[2:]))
