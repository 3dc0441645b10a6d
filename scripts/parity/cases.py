"""Read the cases that `harness.R` wrote."""

import gzip
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

REFERENCE_OUTPUTS = Path(__file__).parents[2] / "reference_outputs"


class Case(NamedTuple):
    """One call of R. Dots in the names of the call, arguments and fields are underscores."""

    name: str
    call: str
    args: dict[str, Any]
    result: Any
    failure: str | None
    """R's error message, "time limit" or "crash"; None if R returned."""
    session: Mapping[str, str] = {}
    """The arguments of `like_r` that stand for the R that ran the case."""

    @property
    def stopped(self) -> bool:
        """Whether R raised an error, rather than returning, hanging or crashing."""
        return self.failure not in (None, "time limit", "crash")


def stored_cases(suite: str) -> list[Case]:
    """The stored cases of a suite, such as "ccm"."""
    return list(read_cases(REFERENCE_OUTPUTS / f"{suite}.jsonl.gz"))


def read_cases(path: Path) -> Iterator[Case]:
    """The cases in a file, in order."""
    inputs, session = [], {}
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for line in map(json.loads, lines):
            if "versions" in line:
                session = line.get("session") or _usual_session(line["versions"])
            elif "input" in line:
                inputs.append(_decode(line["input"]))
            elif "call" in line:
                args = {_python_name(name): inputs[at] for name, at in line["args"].items()}
                result, failure = _decode(line.get("result")), line.get("failure")
                yield Case(line["name"], _python_name(line["call"]), args, result, failure, session)


def _usual_session(versions: dict[str, str]) -> dict[str, str]:
    """That of a file which records none. Only the cases that use caret were sorted in English."""
    return {"r": versions["R"], "locale": "en_US" if "caret" in versions else "C"}


def _decode(value: dict[str, Any] | None) -> Any:
    """Lists become lists or dicts, named arrays Series or DataFrames, and length 1 a scalar."""
    if value is None:
        return None
    names = value.get("names")
    if value["kind"] == "frame":
        columns = dict(enumerate(map(_vector, value["values"])))
        return pd.DataFrame(columns, index=value.get("rows")).set_axis(names, axis=1)
    if value["kind"] == "list":
        items = [_decode(item) for item in value["values"]]
        return items if names is None else dict(zip(map(_python_name, names), items, strict=True))
    vector = _vector(value)
    if len(value.get("dim", ())) > 1:
        array = vector.reshape(value["dim"], order="F")
        if array.ndim > 2 or "dimnames" not in value:
            return array
        rows, columns = (axis and axis["values"] for axis in value["dimnames"]["values"])
        return pd.DataFrame(array, index=rows, columns=columns)
    if names is not None:
        return pd.Series(vector, index=names)
    return vector.tolist()[0] if len(vector) == 1 and value["kind"] != "factor" else vector


def _vector(value: dict[str, Any]) -> Any:
    kind, values = value["kind"], value["values"]
    if kind == "factor":
        return pd.Categorical.from_codes([(code or 0) - 1 for code in values], value["levels"])
    if kind == "logical" and None in values and set(values) != {None}:
        return np.array([v if v is None else bool(v) for v in values], dtype=object)
    exact = {"integer": int, "logical": bool} if None not in values else {}
    return np.array(values, dtype=object if kind == "character" else exact.get(kind, float))


def _python_name(name: str) -> str:
    return name.replace(".", "_")
