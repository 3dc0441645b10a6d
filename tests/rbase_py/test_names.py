import numpy as np
import pandas as pd
import pytest

import ccm_py
import mpda_py
from rbase_py.plumbing.matrix import as_matrix
from rbase_py.plumbing.names import locate_features, match_names
from rbase_py.semantics.factor import align_samples


def found(wanted, among):
    return match_names(pd.Index(wanted), pd.Index(among), None).tolist()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("ENSG00000141510", "ENSG00000141510.17"),
        ("ENSMUSG00000059552.3", "ENSMUSG00000059552.14"),
        ("NM_000546", "NM_000546.6"),
        ("Trp53", "TRP53"),
        ("TP53", "TP53 (7157)"),
        (7157, "TP53 (7157)"),
        ("TP53", "TP53|7157"),
        ("ENSG00000141510", "ENSG00000141510.17|TP53"),
        (7157.0, "7157"),
        (1000.25, "X1000.25"),
        ("TCGA-ZZ-1000", "TCGA-ZZ-1000-01A"),
        ("TCGA-ZZ-1000-11", "TCGA.ZZ.1000.11A.11R.A12P.07"),
        ("tcga-zz-1000", "TCGA.ZZ.1000.01"),
        ("S01", "/data/run 1/S01.sorted.bam"),
        ("GSM100", r"C:\arrays\GSM100.CEL.gz"),
        ("S01.bam", "aligned/S01.bam"),
        ("01005", "X01005"),
        ("hla-a", "HLA.A"),
        ("NA", "NA."),
        ("tumour 1", " tumour\xa01 "),
        ("Jos\xe9", "Jose\u0301"),
    ],
)
def test_forms_of_one_name_are_joined(one, other):
    assert found([one], ["else", other]) == [1]
    assert found(["else", other], [one]) == [-1, 0]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("CD4+", "CD4-"),
        ("S1.1", "S1.2"),
        ("S1", "S1.1"),
        ("HLA", "HLA.A"),
        ("1005", "01005"),
        ("AC004556.1", "AC004556.3"),
        ("ENSG00000182378", "ENSG00000182378.14_PAR_Y"),
        ("CD8", "CD4/CD8"),
        ("IL6", "IL6 (serum)"),
        ("TEC (7006)", "TEC (100124696)"),
        ("TCGA-ZZ-1000-01A", "TCGA-ZZ-1000-06A"),
        ("TCGA-ZZ-1000", "TCGA-ZZ-1000-11A"),
        ("TCGA-ZZ-100", "TCGA-ZZ-1000"),
        ("before/S01.bam", "after/S01.bam"),
        ("nan", None),
    ],
)
def test_different_things_are_not_joined(one, other):
    assert found([one], ["else", other]) == [-1]
    assert found(["else", other], [one]) == [-1, -1]


@pytest.mark.parametrize(
    ("wanted", "among", "expected"),
    [
        (["TCGA-ZZ-1000"], ["TCGA-ZZ-1000-01A", "TCGA-ZZ-1000-06A"], [-1]),
        (["a/s1.bam", "b/s1.bam"], ["s1", "s2"], [-1, -1]),
        (["dl", "Dl"], ["Dl", "DL"], [-1, 0]),
        (["a-1", "a.1"], ["a.1", "b"], [-1, 0]),
        (["TP53 (7157)"], ["TP53", "7157"], [-1]),
        (["s1", "s1", "s2"], ["S2", "S1"], [1, 1, 0]),
    ],
)
def test_only_one_to_one(wanted, among, expected):
    assert found(wanted, among) == expected


def test_one_warning_says_what_was_joined():
    with pytest.warns(UserWarning, match="Matched 2 of the 3 genes.*'Myc' with 'MYC'") as caught:
        match_names(pd.Index(["Myc", "Kit", "TP53"]), pd.Index(["TP53", "KIT", "MYC"]), "genes")
    assert len(caught) == 1


def test_features_go_by_position_only_without_names():
    genes = pd.Index(["a", "b", "c"])
    assert locate_features(genes, pd.Index(["c", "a"]), "X").tolist() == [1, -1, 0]
    assert locate_features(genes, pd.RangeIndex(3), "X", used=np.array([2])).tolist() == [2]
    with pytest.raises(ValueError, match="X has 2 features, but the model is expecting 3"):
        locate_features(genes, pd.RangeIndex(2), "X")
    with pytest.raises(ValueError, match="'a' occur more than once"):
        locate_features(genes, pd.Index(["a", "a", "b", "c"]), "X")


SAMPLES = pd.Index(["TCGA-S01", "TCGA-S02", "TCGA-S03"])


@pytest.mark.filterwarnings("ignore:Matched 3 of the 3 samples to weights")
@pytest.mark.parametrize(
    "index",
    [
        SAMPLES.str.replace("-", "."),
        SAMPLES.str.lower(),
        pd.MultiIndex.from_arrays([["x", "x", "y"], SAMPLES]),
    ],
)
def test_a_vector_follows_its_names_in_any_form(index):
    weights = pd.Series([1, 2, 3], index).iloc[::-1]
    assert align_samples(weights, "weights", SAMPLES).tolist() == [1, 2, 3]
    assert align_samples(weights.set_axis(SAMPLES[::-1]), "weights", index).tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    "index",
    [
        pd.Index(["a", "b", "c"]),
        pd.Index([101, 102, 103], name="id"),
        pd.MultiIndex.from_arrays([["x", "x", "y"], ["a", "b", "c"]]),
    ],
)
def test_names_that_match_no_sample_are_refused(index):
    with pytest.raises(ValueError, match="groups names none of the samples"):
        align_samples(pd.Series([1, 2, 3], index), "groups", SAMPLES)


def test_the_row_numbers_that_a_split_leaves_are_no_names():
    assert align_samples(pd.Series([1, 2, 3], [7, 0, 4]), "y", SAMPLES).tolist() == [1, 2, 3]
    assert align_samples(pd.Series([1, 2, 3], SAMPLES), "y", pd.Index([7, 0, 4])).tolist() == [
        1,
        2,
        3,
    ]


def as_polars(frame):
    return pytest.importorskip("polars").from_pandas(frame.reset_index())


def as_arrow(frame):
    return pytest.importorskip("pyarrow").Table.from_pandas(frame)


def as_xarray(frame):
    return pytest.importorskip("xarray").DataArray(frame)


@pytest.mark.parametrize("box", [as_polars, lambda x: as_polars(x).lazy(), as_arrow, as_xarray])
def test_other_libraries_tables_keep_their_names(box):
    values = np.random.default_rng(0).normal(size=(8, 4))
    X = pd.DataFrame(values, [f"s{k}" for k in range(8)], list("abcd"))
    data = as_matrix(box(X), "X")
    assert (list(data.rows), list(data.columns)) == (list(X.index), list(X.columns))
    np.testing.assert_array_equal(data.values, values)
    model = mpda_py.pda([0, 1] * 4, X)
    np.testing.assert_allclose(
        mpda_py.predict_pda(model, box(X.iloc[:, ::-1]))[0].Scores,
        mpda_py.predict_pda(model, X)[0].Scores,
    )
    np.testing.assert_allclose(np.diag(ccm_py.create_ccm(box(X.iloc[::-1]), box(X))), 1)


def test_other_libraries_vectors_are_read():
    polars, xarray = pytest.importorskip("polars"), pytest.importorskip("xarray")
    assert list(align_samples(polars.Series(["a", "b", "a"]), "y", SAMPLES)) == ["a", "b", "a"]
    named = xarray.DataArray(pd.Series([3, 2, 1], SAMPLES[::-1]))
    assert align_samples(named, "y", SAMPLES).tolist() == [1, 2, 3]


def test_the_ports_match_labels_in_another_form_and_order():
    K = pd.DataFrame([[0.9, 0.1, 0.2]], columns=SAMPLES)
    y = pd.Series(["b", "b", "a"], ["TCGA.S03", "TCGA.S02", "TCGA.S01"])
    with pytest.warns(UserWarning, match="Matched 3 of the 3 samples to y"):
        assert ccm_py.predict_ccm(K, y).tolist() == ["a"]
    with pytest.raises(ValueError, match="prior has the names 'x', 'z'"):
        mpda_py.pda(list("aabb"), [1, 2, 4, 5], prior=pd.Series({"x": 1, "z": 3}))
