"""What the user says, and what the other file names, count before any heading."""

import numpy as np
import pandas as pd
import pytest

from omiclass import read_labels, read_matrix, read_sheet
from rbase_py.plumbing.names import match_names

TOTALS = "sample,class\nNuclear,A\nCytosol,B\nTotal,B\n"
GENOTYPES = "sample,class\na,WT\nb,NULL\nc,HET\nd,\ne,-9\n"


def test_a_total_that_the_matrix_has_is_a_sample(file):
    assert len(read_labels(file(TOTALS), like=["Nuclear", "Cytosol", "Total"])) == 3
    with pytest.warns(UserWarning, match="'Total'.*like"):
        assert len(read_labels(file(TOTALS))) == 2


@pytest.mark.parametrize("option", ["like", "keep"])
def test_what_is_named_stays_whatever_it_is_called(file, option):
    path = file("gene,a,Mean,B\nMYC,1,2,3\nTP53,1,2,3\nKRAS,1,2,3\nage,4,5,6\nTotal,7,8,9\n")
    with pytest.warns(UserWarning, match="'Mean', 'B'.*'Total'.*'age'.*--keep"):
        assert read_matrix(path).shape == (3, 1)
    assert read_matrix(path, **{option: ["Mean", "B", "age", "Total"]}).shape == (5, 3)


def test_the_only_column_of_numbers_is_read_whatever_its_heading(file):
    assert read_matrix(file("gene,logFC\nMYC,1.5\n")).to_dict() == {"logFC": {"MYC": 1.5}}
    with pytest.raises(ValueError, match=r"only 'logFC', 'P\.Value'.*--keep"):
        read_matrix(file("gene,logFC,P.Value\nMYC,1.5,0.1\n"))


def test_named_compounds_stand_among_masses(file):
    names = ["Glucose", *(f"{100 + 7.013 * i:.3f}" for i in range(20))]
    text = pd.DataFrame(1.5, ["a", "b"], names).to_csv()
    assert read_matrix(file(text), transpose=True).index.tolist() == names


def test_two_columns_that_order_the_samples_differently_are_a_question(file):
    path = file(",animal,class\n1,1,A\n2,3,A\n3,2,B\n4,4,B\n")
    for like in ("1234", ["X1", "X2", "X3"]):
        with pytest.raises(ValueError, match=r"'' and 'animal'.*--samples"):
            read_labels(path, "class", like=like)
    assert read_labels(path, samples="animal", like="1234")["2"] == "B"
    assert len(read_labels(file(",animal,class\n1,1,A\n2,2,B\n"), "class", like="12")) == 2


@pytest.mark.parametrize(
    ("heading", "kinds", "is_clear"), [("sex", 5, False), ("sex", 15, True), ("class", 5, True)]
)
def test_a_column_of_mice_may_hold_strains(file, heading, kinds, is_clear):
    rows = "".join(f"s{i},m{i % kinds},{i % 2}\n" for i in range(30))
    path = file(f"sample,mouse,{heading}\n{rows}")
    if is_clear:
        assert read_labels(path).name == heading
    else:
        with pytest.raises(ValueError, match=r"'mouse', 'sex'.*--column"):
            read_labels(path)


@pytest.mark.parametrize("reader", [read_labels, read_sheet])
@pytest.mark.filterwarnings("ignore:The label '-9'")
def test_markers_of_missing_labels(file, reader):
    def gaps(**options):
        return "".join(reader(file(GENOTYPES), **options).squeeze().loc[pd.isna].index)

    with pytest.warns(UserWarning, match="'NULL'.*--missing"):
        assert (gaps(), gaps(missing=-9)) == ("bd", "bde")
    assert gaps(missing="") == "d"
    assert gaps(missing=["", "HET"]) == "cd"


def test_markers_of_missing_values(file):
    path = file("gene,a,b\ng,n.d.,n.d.\nh,-9999.0,n.d.\ni,NA,2\nj,1,n.d.\n")
    expected = [[np.nan, np.nan]] * 2 + [[np.nan, 2], [1, np.nan]]
    np.testing.assert_array_equal(read_matrix(path, missing=["n.d.", -9999]), expected)


def test_cycles_of_qpcr(file):
    path = file("gene,a,b\ng,Undetermined,UNDETERMINED\nh,30,Undetermined\ni,20,25\nj,,21\n")
    expected = [[-40, -40], [-30, -40], [-20, -25], [np.nan, -21]]
    np.testing.assert_array_equal(read_matrix(path, ct=True), expected)
    differences = file("gene,a\ng,Undetermined\nh,7\ni,-2\n")
    assert read_matrix(differences, ct=True)["a"].tolist() == [-8, -7, 2]
    path = file("gene,a,b\ng,Undetermined,UNDETERMINED\nh,30,25\n")
    with pytest.raises(ValueError, match=r"'Undetermined' in line 2.*--ct"):
        read_matrix(path)


def test_letter_case_tells_genes_apart_where_the_others_match_as_they_are():
    ours, theirs = pd.Index(["Dl", "wg", "hh", "HLA-A"]), pd.Index(["dl", "wg", "hh", "HLA.A"])
    assert match_names(ours, theirs, None).tolist() == [-1, 1, 2, 3]
    assert match_names(ours, theirs, None, any_case=True).tolist() == [0, 1, 2, 3]


def test_x_and_y_are_features_unless_they_stand_beside_masses(file):
    assert len(read_matrix(file("id,a\nx,1\ny,2\nz,3\nv,4\nw,5\n"))) == 5


def test_a_first_gene_that_the_other_file_names_is_no_header(file):
    with pytest.raises(ValueError, match="no header"):
        read_matrix(file("7157,15\n15,37\n"), like=["7157", "15"])


@pytest.mark.parametrize(("heading", "cell"), [("Batch ID", "b{1}"), ("name", "tube{0}")])
def test_batches_and_further_names_are_not_the_classes(file, heading, cell):
    rows = "".join(f"s{i},{i % 2},{cell.format(i, i // 3)}\n" for i in range(6))
    assert read_labels(file(f"sample,genotype,{heading}\n{rows}")).name == "genotype"


def test_a_column_of_words_that_is_asked_for_is_read_once(file):
    with pytest.raises(ValueError, match="text among the numbers: 'x'"):
        read_matrix(file("gene,note,a\ng,x,1\nh,y,2\n"), keep="note")
