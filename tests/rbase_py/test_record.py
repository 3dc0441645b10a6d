import pickle

import numpy as np
import pytest

from rbase_py.record import Record, get_field


class Fit(Record):
    weights: np.ndarray
    mode: str


FIT = Fit(np.ones((1000, 3)), "plain")


def test_a_record_reads_both_ways_and_survives_pickling():
    copy = pickle.loads(pickle.dumps(FIT))
    assert copy["weights"] is copy.weights
    assert list(copy) == ["weights", "mode"]
    assert "items" not in copy


def test_the_repr_is_short():
    assert repr(FIT) == "Fit(\n    weights: ndarray 1000 x 3\n    mode: 'plain'\n)"


def test_a_missing_field_is_named():
    with pytest.raises(ValueError, match="fit has no field 'labels'"):
        get_field(dict(FIT), "labels", "fit")
