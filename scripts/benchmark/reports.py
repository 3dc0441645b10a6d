"""The benchmark's tables. Each yields its header, then rows; a missed goal is marked."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from scripts.benchmark import files
from scripts.benchmark.released import HELD, UNFELT
from scripts.benchmark.timing import best_time, extra_memory, r_time, start_up_time, time_and_memory
from scripts.benchmark.workload import Workload

Rows = Iterator[list[str]]
MISSED = "**missed**"
_GIB = 1024**3


def goals(workloads: list[Workload], with_r: bool) -> Rows:
    """Ratios to R and to the Python peer, at the size that each goal names."""
    yield ["Workload", "Time", "R", "Times R (goal)", "Peer", "Times peer (goal)"]
    for work in workloads:
        inputs = work.data("goal")
        ours = best_time(_call(work, inputs))
        r = r_time(work.r, work.r_prepare, inputs) if work.r and with_r else None
        peer = best_time(partial(work.peer, **inputs)) if work.peer else None
        limit = f" (under {work.seconds:g} s){_mark(ours < work.seconds)}" if work.seconds else ""
        yield [
            work.name,
            _duration(ours) + limit,
            _duration(r),
            _ratio(r, ours, HELD.get(work.name, work.times_r) if ours > UNFELT else None),
            f"{work.peer_name} {_duration(peer)}".strip(),
            _ratio(peer, ours, work.times_peer),
        ]


def small(workloads: list[Workload], with_r: bool) -> Rows:
    """At the size of the manuals' examples, nothing is slower than R by more than 1 ms."""
    yield ["Workload", "Time", "R"]
    for work in workloads:
        inputs = work.data("small")
        ours = best_time(_call(work, inputs), budget=0.3)
        r = r_time(work.r, work.r_prepare, inputs) if work.r and with_r else None
        yield [work.name, _duration(ours) + _mark(r is None or ours <= r + 1e-3), _duration(r)]


def scale(workloads: list[Workload], with_r: bool) -> Rows:
    """Ten times the input takes at most 12 times as long, and 1.5 times its size in memory."""
    yield ["Workload", "Time at ten times the size", "Growth", "Extra memory / input"]
    for work in (work for work in workloads if work.grows):
        base = best_time(_call(work, work.data("goal")), budget=0.5)
        inputs = work.data("large")
        call = _call(work, inputs)
        large = best_time(call, budget=0.5)
        size = sum(_bytes(x) for x in inputs.values() if hasattr(x, "shape"))
        share = extra_memory(call) / size if size else None
        yield [
            work.name,
            _duration(large),
            f"{large / base:.1f}{_mark(large <= 12 * base)}",
            "" if share is None else f"{share:.2f}{_mark(share <= 1.5)}",
        ]


def forms(workloads: list[Workload], with_r: bool) -> Rows:
    """The time at the goal's size when the matrices arrive in other forms."""
    yield ["Workload", *_FORMS]
    for work in workloads:
        inputs = work.data("goal")
        if any(isinstance(value, pd.DataFrame) for value in inputs.values()):
            yield [work.name, *(_time_form(work, inputs, form) for form in _FORMS.values())]


def startup(workloads: list[Workload], with_r: bool) -> Rows:
    """The time of a fresh interpreter, beside that of importing the library that it needs."""
    yield ["Command", "Time", "Library", "Times the library (limit)"]

    def row(name: str, arguments: list[str], library: str, limit: float) -> list[str]:
        ours, theirs = start_up_time(*arguments), start_up_time("-c", f"import {library}")
        ratio = f"{ours / theirs:.2f} ({limit}){_mark(ours <= limit * theirs)}"
        return [name, _duration(ours), f"`{library}` {_duration(theirs)}", ratio]

    for package in ("ccm_py", "lps_py", "mpda_py", "ppc_py"):
        yield row(f"`import {package}`", ["-c", f"import {package}"], "pandas", 1.3)
    with TemporaryDirectory() as folder:
        predict = ["-m", "omiclass", *files.one_sample(Path(folder))]
        yield row("`omiclass predict`, one sample of 20,000 genes", predict, "sklearn", 1.5)
    ours = start_up_time("-m", "omiclass", "--help")
    yield ["`omiclass --help`", f"{_duration(ours)} (under 0.3 s){_mark(ours < 0.3)}", "", ""]


def size(workloads: list[Workload], with_r: bool) -> Rows:
    """The largest inputs, through the command. Time and memory are those of the whole process."""
    yield ["Command", "Time", "Peak memory"]
    for name, write, limit in files.LARGEST:
        with TemporaryDirectory() as folder:
            for arguments in write(Path(folder)):
                seconds, peak = time_and_memory("-m", "omiclass", *arguments)
                goal = f" (under {limit} GiB){_mark(peak < limit * _GIB)}" if limit else ""
                command = f"`omiclass {arguments[0]}`, {name}"
                yield [command, _duration(seconds), f"{peak / _GIB:.2f} GiB{goal}"]


_FORMS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "Row order": np.ascontiguousarray,
    "Column order": np.asfortranarray,
    "float32": lambda x: x.astype(np.float32),
    "Integers": lambda x: np.nan_to_num(x * 1000).astype(np.int64),
    "Ties": lambda x: x.round(1),
    "2% gaps": lambda x: np.where(np.random.default_rng(0).random(x.shape) < 0.02, np.nan, x),
}


def _time_form(work: Workload, inputs: dict[str, Any], form: Callable[..., np.ndarray]) -> str:
    changed = {
        name: pd.DataFrame(form(frame.to_numpy()), frame.index, frame.columns, copy=False)
        for name, frame in inputs.items()
        if isinstance(frame, pd.DataFrame)
    }
    try:
        return _duration(best_time(_call(work, inputs | changed), budget=0.2))
    except ValueError:
        return "refused"


def _call(work: Workload, inputs: dict[str, Any]) -> Callable[[], object]:
    return partial(work.ours, **inputs | (work.prepare(**inputs) if work.prepare else {}))


def _bytes(values: Any) -> int:
    if issparse(values):
        return values.data.nbytes + values.indices.nbytes
    return np.asarray(values).nbytes


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def _ratio(theirs: float | None, ours: float, goal: float | None) -> str:
    if theirs is None:
        return ""
    ratio = theirs / ours
    shown = f"{ratio:.0f}" if ratio >= 100 else f"{ratio:.3g}"
    return shown if goal is None else f"{shown} ({goal:.3g}){_mark(ratio >= goal)}"


def _mark(met: bool) -> str:
    return "" if met else f" {MISSED}"
