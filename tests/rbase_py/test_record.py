import pickle

import numpy as np
import pandas as pd
import pytest

from rbase_py.semantics.record import Record, get_field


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


def test_a_small_table_is_shown_whole():
    fit = Fit(pd.Series({"Accuracy": 2 / 3, "Kappa": 0.5}), np.array([19, 7]))
    lines = ["Fit(", "weights:", "Accuracy 0.666667", "Kappa 0.5", "mode: [19, 7]", ")"]
    assert [" ".join(line.split()) for line in repr(fit).splitlines()] == lines
    assert "<td>0.666667</td>" in fit._repr_html_()


def test_the_display_of_a_large_result_is_short():
    table = pd.DataFrame(np.ones((5000, 300)))
    fit = Fit([table] * 1000, dict.fromkeys(range(1000), 1.5))
    assert len(repr(fit)) < 200
    assert len(fit._repr_html_()) < 20_000


@pytest.mark.parametrize("rows", [2, 50])
def test_names_and_labels_stay_text_in_a_notebook(rows):
    name = "<img src=x>"
    labels = pd.Index([name] * rows, name=name)
    table = pd.DataFrame({name: labels}, index=labels).rename_axis(columns=name)
    values = [table, table[name], table[name].astype("category"), labels, labels.to_numpy(), name]
    for value in [*values, (name,), {name: name}, [name], Fit(table, name)]:
        page = Fit(value, "plain")._repr_html_()
        assert "<img" not in page
        assert "&lt;img" in page or (value is labels and rows == 50)
