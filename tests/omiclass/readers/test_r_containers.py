"""Bioconductor's containers and whole workspaces, as scripts/parity/saved_results.R saved them."""

import gzip

import numpy as np
import pandas as pd
import pytest

from omiclass import read_labels, read_matrix, read_r
from rbase_py.plumbing import limits


@pytest.fixture
def small(saved):
    return read_matrix(saved / "matrix_gzip.rds")


@pytest.mark.parametrize(
    ("name", "sheet"),
    [
        ("expression_set.rds", None),
        ("expression_set.rds", "exprs"),
        ("sparse.rds", None),
        ("containers.rda", "plain$counts"),
        ("containers.rda", "ranged"),
        ("containers.rda", "by_exon"),
    ],
)
def test_a_container_gives_its_matrix(saved, small, name, sheet):
    pd.testing.assert_frame_equal(read_matrix(saved / name, sheet=sheet), small)


def test_choice_of_assay(saved, small):
    path = saved / "containers.rda"
    pd.testing.assert_frame_equal(read_matrix(path, sheet="plain$doubled"), small * 2)
    with pytest.warns(UserWarning, match="assays 'counts', 'doubled'; 'counts' was read"):
        pd.testing.assert_frame_equal(read_matrix(path, sheet="plain"), small)
    with pytest.raises(ValueError, match="no assay 'tpm'; it has 'counts', 'doubled'"):
        read_matrix(path, sheet="plain$tpm")
    with pytest.raises(ValueError, match=r"None is called 'dated\$seen'"):
        read_matrix(path, sheet="dated$seen")


@pytest.mark.parametrize(
    ("name", "sheet"),
    [("expression_set.rds", None), ("containers.rda", "plain"), ("containers.rda", "ranged")],
)
def test_an_experiment_gives_its_samples(saved, name, sheet):
    labels = read_labels(saved / name, column="group", sheet=sheet)
    assert labels.to_dict() == {"01005": "B cell", "TCGA-AB-1": "NA"}


def test_read_r_points_to_the_readers_of_an_experiment(saved):
    with pytest.raises(ValueError, match=r"class 'ExpressionSet'\. Use read_matrix"):
        read_r(saved / "expression_set.rds")


def test_a_raw_vector_does_not_hide_its_neighbours(saved):
    assert read_r(saved / "containers.rda", "sorted").tolist() == [1, 2, 3]
    with pytest.raises(ValueError, match="checksum is a raw vector"):
        read_r(saved / "containers.rda", "checksum")


def test_dates_of_a_data_table(saved):
    seen = read_r(saved / "containers.rda", "dated")["seen"]
    assert seen.tolist() == [pd.Timestamp("2020-03-01"), pd.Timestamp("2020-03-02")]


def numbers(*values):
    return np.array(values, ">i4").tobytes()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (numbers(13, 6, 0, 1, 2), numbers(13, 6, 0, 10**9, 2), "damaged"),
        (numbers(13, 2, 3, 2), numbers(13, 2, 10**9, 10**9), "limit of .* numbers"),
    ],
)
def test_a_sparse_matrix_that_lies(saved, file, old, new, message):
    content = gzip.decompress((saved / "sparse.rds").read_bytes())
    assert content.count(old) == 1
    with pytest.raises(ValueError, match=message):
        read_r(file(content.replace(old, new)))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (numbers(19, 20_000) + numbers(254) * 20_000, "limit of .* list items"),
        (numbers(19, 10**6) + numbers(13, 1, 7) * 10**6, "limit of .* list items"),
        (numbers(19, 1) * 5000 + numbers(254), "too deeply nested"),
        (numbers(14, 2**31 - 1, 0, 0), "cut off"),
        (numbers(16, 1, 262153, 9) + b"short", "cut off"),
        (numbers(255 + 256 * 7), "damaged"),
    ],
    ids=[
        "many NULLs",
        "many numbers",
        "deep",
        "long vector",
        "long string",
        "reference to nothing",
    ],
)
def test_a_file_that_r_did_not_write(saved, file, monkeypatch, body, message):
    monkeypatch.setattr(limits, "R_ITEMS", 9000)
    header = gzip.decompress((saved / "matrix_version2.rds").read_bytes())[:14]
    with pytest.raises(ValueError, match=message):
        read_r(file(header + body))
