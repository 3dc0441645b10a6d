"""Time and memory of one call, in Python and in R. Times are processor seconds on one thread."""

import math
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

THREADS = int(os.environ.get("OMP_NUM_THREADS", "1"))
_clock = time.process_time if THREADS == 1 else time.perf_counter

# A process's peak memory starts from its parent's, so a small one stands between.
_GO_BETWEEN = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""

# Repeats a short call until R's millisecond clock can resolve it, then takes the best of three.
_R_TIMER = """
batch <- function(n) sum(system.time(for (i in seq_len(n)) timed())[1:2]) / n
sink(nullfile()); grDevices::pdf(NULL)
n <- 1; best <- batch(n)
while (best * n < 0.1) { n <- n * 4; best <- batch(n) }
if (best < 3) best <- min(best, batch(n), batch(n))
sink(); cat(best)
"""


def best_time(call: Callable[[], object], budget: float = 1.5) -> float:
    """The best of the runs that fit the budget: at least three, unless one takes ten seconds."""
    best, runs, end = math.inf, 0, _clock() + budget
    while not runs or (best < 10 and runs < 3) or _clock() < end:
        start = _clock()
        call()
        best, runs = min(best, _clock() - start), runs + 1
    return best


def start_up_time(*arguments: str) -> float:
    """The best time of nine fresh interpreters."""
    return min(time_and_memory(*arguments)[0] for _ in range(9))


def time_and_memory(*arguments: str) -> tuple[float, int]:
    """The processor time and the peak resident bytes of a fresh interpreter."""
    command = [sys.executable, "-c", _GO_BETWEEN, sys.executable, *arguments]
    seconds, peak = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.split()
    return float(seconds), int(peak)


def extra_memory(call: Callable[[], object]) -> int:
    """The peak of allocated bytes, beyond the inputs and the result."""
    tracemalloc.start()
    result = call()
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    del result
    return peak - kept


def r_time(expression: str, prepare: str, inputs: dict[str, Any]) -> float | None:
    """Time an R expression on the same inputs. None if R or the original is not installed."""
    with tempfile.TemporaryDirectory() as folder:
        lines = [
            f"{name} <- {code}"
            for name, value in inputs.items()
            if (code := _to_r(value, Path(folder, name)))
        ]
        script = "\n".join([*lines, prepare, f"timed <- function() {{{expression}}}", _R_TIMER])
        Path(folder, "time.R").write_text(script)
        try:
            run = subprocess.run(["Rscript", "time.R"], cwd=folder, capture_output=True, text=True)
        except FileNotFoundError:
            return None
    if run.returncode:
        print(f"R could not time {expression}:\n{run.stderr[-500:]}", file=sys.stderr)
        return None
    return float(run.stdout.split()[-1])


def _to_r(value: Any, path: Path) -> str:
    """Write a value beside `path`, and return the R code that reads it back."""
    if isinstance(value, int | float):
        return repr(value)
    if not isinstance(value, pd.DataFrame | pd.Series | pd.Index | np.ndarray):
        return ""
    array = np.asarray(value)
    if array.dtype.kind in "fiub":
        array.astype(np.float64).T.tofile(path)
        code = f'readBin("{path.name}", "double", {array.size})'
    else:
        path.write_text("".join(f"{item}\n" for item in array.T.flat))
        code = f'readLines("{path.name}")'
    axes = enumerate(getattr(value, "axes", ()))
    names = [_to_r(axis.astype(str), path.with_suffix(f".{i}")) for i, axis in axes]
    if array.ndim == 2:
        return f"matrix({code}, {len(array)}, dimnames = list({', '.join(names)}))"
    return f"setNames({code}, {names[0]})" if names else code
