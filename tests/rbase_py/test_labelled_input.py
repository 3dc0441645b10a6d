import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from rbase_py.plumbing.matrix import as_matrix, require_finite
from rbase_py.plumbing.names import by_name, match
from rbase_py.semantics.factor import as_factor

SAMPLES = pd.Index(["s1", "s2", "s3"])


@pytest.mark.parametrize(
    "data",
    [
        [[1, None], [3, 4]],
        np.ma.masked_equal([[1, 2], [3, 4]], 2),
        pd.DataFrame([[1, None], [3, 4]], dtype="Int64"),
        pd.DataFrame([[1, pd.NA], [3, 4]], dtype=object),
        pd.DataFrame({"a": [1, 3], "b": pd.array([None, 4], dtype="Float32")}),
    ],
)
def test_every_kind_of_gap_becomes_nan(data):
    np.testing.assert_array_equal(as_matrix(data, "x").values, [[1, np.nan], [3, 4]])


def test_floats_are_shared_but_cannot_be_written():
    data = np.ones((2, 2))
    values = as_matrix(data, "x").values
    assert np.shares_memory(values, data)
    assert data.flags.writeable
    assert not values.flags.writeable


@pytest.mark.parametrize(
    ("data", "error", "message"),
    [
        (pd.DataFrame({"a": [1], "b": ["2"]}, ["g"]), ValueError, "'2' in row g, column b"),
        ([[1, "x"]], ValueError, "'x' in row 0, column 1"),
        ([[1j]], ValueError, "1j"),
        (pd.DataFrame({"a": pd.to_datetime(["2020-01-01"])}), ValueError, "numbers only"),
        (np.array([["2020-01-01"]], dtype="datetime64[ns]"), ValueError, "numbers only"),
        ([[1, 2], [3]], ValueError, "different lengths"),
        (np.ones((0, 3)), ValueError, "empty"),
        (np.ones((2, 2, 2)), ValueError, r"shape \(2, 2, 2\)"),
        ("data.csv", TypeError, "is a str"),
        (sparse.eye(2), TypeError, "dense"),
    ],
)
def test_what_is_not_a_numeric_matrix_is_refused(data, error, message):
    with pytest.raises(error, match=message):
        as_matrix(data, "x")


def test_values_that_are_not_finite_are_located():
    assert not require_finite(as_matrix([[1e308, 1e308]], "x"), "x")
    assert require_finite(as_matrix([[1, None]], "x"), "x", allow_gaps=True)
    with pytest.raises(ValueError, match=r"x has 1 missing.*row 0, column 1"):
        require_finite(as_matrix([[1, None]], "x"), "x")
    with pytest.raises(ValueError, match=r"x has 1 infinite.*-inf in row 1"):
        require_finite(as_matrix([None, -np.inf], "x"), "x", allow_gaps=True)


@pytest.mark.parametrize("box", [list, tuple, np.array, pd.Series, pd.Index, pd.array])
@pytest.mark.parametrize("labels", [[10, 2, 10], ["a", "B", "a"], [True, False, True]])
def test_levels_are_sorted_as_numbers_or_by_code_point(box, labels):
    factor = as_factor(box(labels), "y", SAMPLES)
    assert factor.codes.tolist() == [1, 0, 1]
    assert factor.label(factor.codes, SAMPLES).tolist() == labels


def test_a_categorical_keeps_its_order_and_unused_levels():
    factor = as_factor(pd.Categorical(["a", None, "c"], ["c", "b", "a"]), "y", SAMPLES)
    assert (factor.codes.tolist(), factor.counts().tolist()) == ([2, -1, 0], [1, 0, 1])
    assert factor.drop_unused().codes.tolist() == [1, -1, 0]


def test_labels_of_mixed_kinds_sort_as_text():
    assert as_factor(["b", 1, "a"], "y", SAMPLES).levels.tolist() == [1, "a", "b"]


def test_a_series_is_aligned_by_name_or_refused():
    def codes(index):
        return as_factor(pd.Series(range(len(index)), index), "y", SAMPLES).codes.tolist()

    assert codes(["s3", "extra", "s1", "s2"]) == [1, 2, 0]
    with pytest.raises(ValueError, match="names none of the samples"):
        codes(["x", "y", "z"])
    with pytest.raises(ValueError, match=r"lacks 1 of the samples \('s2'\)"):
        codes(["s3", "s1", "s4"])
    with pytest.raises(ValueError, match="'s1' more than once"):
        codes(["s1", "s1", "s2", "s3"])


def test_a_label_count_that_fits_the_other_axis_is_pointed_out():
    with pytest.raises(ValueError, match=r"2 labels for 3 samples.*transposed"):
        as_factor([1, 2], "y", SAMPLES, n_features=2)


def test_names_match_as_in_r():
    assert match(pd.Index(["b", "z", "a"]), pd.Index(["a", "a", "b"])).tolist() == [2, -1, 0]
    assert match(pd.Index([7, 8]), pd.Index(["8", "7"])).tolist() == [1, 0]


def test_numeric_ids_are_not_taken_for_positions():
    assert by_name(pd.Index([2, 0]), pd.RangeIndex(3))
    assert not by_name(pd.Index([3, 1, 2]), pd.RangeIndex(3))


def test_the_repeated_row_numbers_of_stacked_tables_are_not_taken_for_names():
    stacked = pd.Index([0, 1, 0, 1])
    with pytest.raises(ValueError, match="by number or by position"):
        as_factor(pd.Series(list("aabb")), "y", stacked)
    assert as_factor(pd.Series(list("aabb"), stacked), "y", stacked).codes.tolist() == [0, 0, 1, 1]


def test_labels_may_be_indexed_by_one_level_of_the_samples():
    samples = pd.MultiIndex.from_arrays([[2, 1, 0], SAMPLES])
    assert as_factor(pd.Series([0, 1, 2], SAMPLES[::-1]), "y", samples).codes.tolist() == [2, 1, 0]
    assert as_factor(pd.Series([0, 1, 2]), "y", samples).codes.tolist() == [0, 1, 2]
