"""The comparison with R must notice every kind of difference."""

import gzip
import json

import numpy as np
import pandas as pd
import pytest

from scripts.parity.cases import REFERENCE_OUTPUTS
from scripts.parity.compare import assert_matches

SERIES = pd.Series([1.0, np.nan], ["a", "b"])


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (1 + 2e-10, 1.0),
        (2e-12, 0.0),
        (1e12 + 1, 10**12),
        (np.inf, -np.inf),
        (1.0, np.inf),
        (np.nan, 1.0),
        (SERIES.fillna(0), SERIES),
        (SERIES.to_numpy(), SERIES),
        (SERIES.set_axis(["b", "a"]), SERIES),
        (np.ones((1, 2)), np.ones((2, 1))),
        (["a", "c"], np.array(["a", "b"], dtype=object)),
        (["a", "nan"], np.array(["a", None], dtype=object)),
        ({"a": 1}, {"a": 1, "b": 2}),
        ({"b": 2, "a": 1}, {"a": 1, "b": 2}),
        ([1, 2, 3], [1, 2]),
        (0, None),
    ],
)
def test_a_difference_is_noticed(ours, theirs):
    assert assert_matches(theirs, theirs) == 0
    with pytest.raises(AssertionError):
        assert_matches(ours, theirs)


def test_the_largest_error_is_reported():
    assert assert_matches({"a": [2 + 1e-10, 3]}, {"a": [2.0, 3]}) == pytest.approx(5e-11, rel=1e-4)


@pytest.mark.parametrize("path", sorted(REFERENCE_OUTPUTS.glob("*.jsonl.gz")), ids=lambda p: p.name)
def test_r_wrote_17_digits_and_its_version(path):
    numbers = []
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        assert "R" in json.loads(next(lines))["versions"]
        for line in lines:
            json.loads(line, parse_float=numbers.append)
            if len(numbers) > 1000:
                break
    assert numbers
    assert numbers == [f"{float(number):.17g}" for number in numbers]
