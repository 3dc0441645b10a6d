import numpy as np
import pandas as pd
import pytest

from omiclass.readers.align import align_features, align_labels


def matrix(genes, samples):
    values = np.arange(len(genes) * len(samples), dtype=float).reshape(len(genes), -1)
    return pd.DataFrame(values, list(genes), list(samples))


@pytest.mark.parametrize(
    ("samples", "listed"),
    [
        (["a", "b"], ["a", "b"]),
        ([" a", "b"], ["a", "b\xa0"]),
        (["X01005", "TCGA.AB.1"], ["01005", "TCGA-AB-1"]),
        (["01005", "TCGA-AB-1"], ["X01005", "TCGA.AB.1"]),
        (["NA.", "X_a"], ["NA", "_a"]),
        (["a-1", "a.1"], ["a-1", "a.1"]),
        ([7, 8], ["7", "8"]),
    ],
)
@pytest.mark.filterwarnings("ignore:Matched")
def test_labels_follow_the_matrix(samples, listed):
    labels = pd.Series({listed[1]: "second", "extra": None, listed[0]: "first"})
    aligned = align_labels(matrix("g", samples), labels)
    assert list(aligned.items()) == [(samples[0], "first"), (samples[1], "second")]


@pytest.mark.parametrize(
    ("samples", "listed"),
    [
        (["a.1"], ["a-1", "a 1"]),  # Either could be meant.
        (["a-1", "a 1"], ["a.1"]),
        (["a-1"], ["a+1"]),  # R made neither from the other.
        (["1005"], ["01005"]),
    ],
)
def test_only_a_one_to_one_match_counts(samples, listed):
    with pytest.raises(ValueError, match="have no label"):
        align_labels(matrix("g", samples), pd.Series("x", listed))


def test_samples_with_no_label_are_left_out_with_a_count():
    with pytest.warns(UserWarning, match=r"2 of the 3 samples have no label \('b', 'c'\).*'d'"):
        labels = align_labels(matrix("g", "abc"), pd.Series({"a": "x", "b": None, "d": "y"}))
    assert labels.to_dict() == {"a": "x"}


def test_normal_tissue_does_not_take_its_patients_label():
    samples = ["TCGA-ZZ-1000-11A", "TCGA-ZZ-1000-01A"]
    with pytest.warns(UserWarning, match="Matched 1 of the 2|1 of the 2 samples have no label"):
        labels = align_labels(matrix("g", samples), pd.Series({"TCGA-ZZ-1000": "basal"}))
    assert labels.to_dict() == {"TCGA-ZZ-1000-01A": "basal"}


def test_transposed_matrix():
    with pytest.raises(ValueError, match=r"transposed.*rows \('a', 'b'\).*--transpose"):
        align_labels(matrix("ab", "ghi"), pd.Series({"a": "x", "b": "y"}))


def test_repeated_names():
    with pytest.raises(ValueError, match="sample sheet lists 'a' more than once"):
        align_labels(matrix("g", "a"), pd.Series(["x", "y"], ["a", "a "]))
    with pytest.raises(ValueError, match="test matrix lists 'g' more than once"):
        align_features(matrix("g", "a"), matrix("gg", "b"))


def test_genes_in_another_order_and_spelling():
    train = matrix(["TP53", "HLA-A", "1007_s_at"], "ab")
    with pytest.warns(UserWarning, match="Matched 2 of the 3 training genes"):
        ours, theirs = align_features(train, matrix(["X1007_s_at", "TP53 ", "HLA.A"], "c"))
    pd.testing.assert_frame_equal(ours, train)
    assert list(theirs["c"].items()) == [("TP53", 1), ("HLA-A", 2), ("1007_s_at", 0)]


def test_unshared_genes_are_left_out_with_one_warning():
    with pytest.warns(UserWarning, match=r"2 genes.*2 that only the training.*test.*'x', 'y'") as w:
        train, test = align_features(matrix("abcd", "s"), matrix("xdby", "t"))
    assert len(w) == 1
    assert (train["s"].to_dict(), test["t"].to_dict()) == ({"b": 1, "d": 3}, {"b": 2, "d": 1})


@pytest.mark.parametrize(
    ("train", "test", "message"),
    [
        (matrix("abcde", "st"), matrix("vwxyz", "st"), "no genes in common.*'a'.*'v'"),
        (matrix("abcde", "st"), matrix("abxyz", "uv"), "only 2 genes in common.*'c'.*'x'"),
        (
            matrix("abcde", "st"),
            matrix("uv", "abcde"),
            "test matrix looks transposed.*--transpose-test",
        ),
        (matrix("st", "abcde"), matrix("abcde", "uv"), "training matrix looks transposed.*-train"),
        (matrix("st", "abcde"), matrix("uv", "abcde"), "Both matrices look transposed"),
    ],
)
def test_genes_that_do_not_match(train, test, message):
    with pytest.raises(ValueError, match=message):
        align_features(train, test)


def test_a_panel_may_stand_in_for_all_genes_but_a_handful_may_not():
    genes = [f"g{k}" for k in range(500)]
    with pytest.warns(UserWarning, match="Using the 50 genes in common"):
        align_features(matrix(genes, "st"), matrix(genes[:50], "uv"))
    with pytest.raises(ValueError, match="only 4 genes in common") as error:
        align_features(matrix(genes[:60], "st"), matrix(genes[:4], "uv"))
    assert "cut" not in str(error.value)
