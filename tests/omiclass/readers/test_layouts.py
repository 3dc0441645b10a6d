"""Numbers that measure no sample are never taken for data, and names come from the right place."""

import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from omiclass import read_labels, read_matrix
from tests.omiclass.readers.test_matrix_forms import CLEAN, CSV, assert_clean

SERIES = (
    '!Series_title\t"A\rstudy"\n!Sample_geo_accession\t"GSM1"\t"GSM2"\n!Sample_type\t"RNA"\t"RNA"\n'
    '{}!Sample_data_processing\t"scaled\rthen logged"\t"scaled\rthen logged"\n'
    '!series_matrix_table_begin\n"ID_REF"\t"GSM1"\t"GSM2"\n"p1"\t1.5\tNull\n'
    "!series_matrix_table_end\n"
)
LINE = '!Sample_characteristics_ch{}\t"type: {}"\t"type: {}"\n'


@pytest.mark.parametrize(
    "text",
    [
        "1\t15\t27\n10\t37\t91\n__no_feature\t400\t380\n",
        "ACTB\t15\nMYC\t37\n",
        "Xist,0,0\nActb,37,91\n",
        "N_unmapped,900,800\nMYC,37,91\n",
    ],
)
def test_a_first_gene_is_no_header(file, text):
    with pytest.raises(ValueError, match="no header: line 1"):
        read_matrix(file(text))


@pytest.mark.parametrize(
    "corner", ["Hugo_Symbol", "miRNA", "Probe Set ID", "ENSEMBL", "Unnamed: 0", "X"]
)
def test_numbers_may_name_the_samples(file, corner):
    assert read_matrix(file(f"{corner},17,4\nMYC,1,2\n")).columns.tolist() == ["17", "4"]


def test_coordinates_beside_masses_are_no_features(file):
    masses = [f"{700 + 3.3 * i:.2f}" for i in range(12)]
    text = pd.DataFrame(1.5, pd.Index(["a", "b"], name="spot"), ["x", "y", *masses]).to_csv()
    with pytest.warns(UserWarning, match="'x', 'y'"):
        assert read_matrix(file(text), transpose=True).index.tolist() == masses


@pytest.mark.parametrize("row", ["Label,a,b", "class,0,1", "risk score,0.2,0.9", "Age,61,47"])
@pytest.mark.parametrize("place", [1, 4])
def test_a_row_that_describes_the_samples_is_no_gene(file, row, place):
    lines = CSV.splitlines()
    lines.insert(place, row)
    with pytest.warns(UserWarning, match=row.partition(",")[0]):
        assert_clean(read_matrix(file("\n".join(lines))))


def test_a_second_header_is_left_out(file):
    with pytest.warns(UserWarning, match="words.*'Composite Element REF'"):
        assert_clean(read_matrix(file(CSV.replace("\n", "\nComposite Element REF,Beta,Beta\n", 1))))


def test_scores_may_be_the_features(file):
    assert read_matrix(file("id,a\nT score,1\nB score,2\nMYC,3\n")).shape == (3, 1)


@pytest.mark.parametrize(
    ("header", "offer"),
    [
        ("a_count,a_FPKM,b_count,b_FPKM", r'"\*_count" or --columns "\*_FPKM"'),
        ("Length,expected_count,TPM,FPKM", '--columns "TPM"'),
        ("Intensity a,Intensity b,iBAQ a,iBAQ b", r'"Intensity \*" or --columns "iBAQ \*"'),
    ],
)
def test_measures_are_not_mixed(file, header, offer):
    with pytest.raises(ValueError, match=offer):
        read_matrix(file(f"gene,{header}\ng,1,2,3,4\n"))


def test_columns_by_pattern_or_by_name(file):
    path = file("gene,Length,Start,a [1],a [2],b\ng,1,2,3,4,5\n")
    assert read_matrix(path, columns=["A [*", "start"]).loc["g"].tolist() == [2, 3, 4]
    assert read_matrix(path, columns="*").loc["g"].tolist() == [3, 4, 5]


def test_a_measures_pattern_takes_no_other_measure(file):
    path = file("id,a Intensity,a Razor Intensity,b Intensity,b Razor Intensity\ng,1,2,3,4\n")
    assert read_matrix(path, columns="* Intensity").loc["g"].tolist() == [1, 3]


def test_counts_with_their_names_last_or_absent(file):
    assert read_matrix(file("a,b,gene\n5,7,g\n5,8,h\n")).loc["h"].tolist() == [5, 8]
    with pytest.raises(ValueError, match="no gene names"):
        read_matrix(file("s1,s2\n5,7\n6,8\n"))


def test_names_by_heading_or_by_another_file(file):
    path = file("probe,Entrez ID,symbol,a\np1,7157,TP53,1\np2,4609,MYC,2\n")
    with pytest.warns(UserWarning, match=r"\('probe', 'symbol'\)"):
        assert read_matrix(path, names="entrez id").index.tolist() == ["7157", "4609"]
    with pytest.warns(UserWarning, match=r"\('probe', 'Entrez ID'\)"):
        assert read_matrix(path, like=["Myc", "Tp53"]).index.tolist() == ["TP53", "MYC"]


def test_gene_map_translates_what_has_one_translation(file):
    path = file("probe,a\np1,1\np2,3\np3,5\np4,7\n")
    table = file("probe\tsymbol\np1\tMYC\np2\tMYC\np3\tA\np3\tB\np4\tNA\n", "map.tsv")
    with pytest.warns(UserWarning, match="no single translation for 2 of the 4"):
        matrix = read_matrix(path, gene_map=table, collapse="mean")
    assert matrix["a"].to_dict() == {"MYC": 2, "p3": 5, "p4": 7}
    assert read_matrix(file("id,a\n7157,1\n"), gene_map={7157: "TP53"}).index == "TP53"
    with pytest.raises(ValueError, match="translates none"):
        read_matrix(path, gene_map={"x": "y"})


@pytest.mark.parametrize("name", ["NA", "---"])
def test_ids_that_found_no_symbol_are_left_out(file, name):
    with pytest.warns(UserWarning, match=r"2 gene\(s\) with no name"):
        matrix = read_matrix(file(f"gene,a\n{name},1\nMYC,2\n{name},3\n"), collapse="sum")
    assert matrix.index.tolist() == ["MYC"]


@pytest.mark.parametrize(("heading", "cell"), [("Description\t", "na\t"), ("", "")])
def test_gct_keeps_every_stated_sample(file, heading, cell):
    path = file(f"#1.2\n1\t2\nName\t{heading}Start\tEnd\ng\t{cell}1\t2\n")
    assert read_matrix(path).loc["g"].to_dict() == {"Start": 1, "End": 2}


def test_series_matrix_with_carriage_returns_and_null(file):
    path = file(SERIES.format(LINE.format(1, "a", "b")))
    assert read_labels(path, "type").to_dict() == {"GSM1": "a", "GSM2": "b"}
    np.testing.assert_array_equal(read_matrix(path), [[1.5, np.nan]])


@pytest.mark.parametrize(("channel", "names"), [(2, ("ch1", "ch2")), (1, ("1", "2"))])
def test_each_channel_and_each_repeat_of_a_characteristic_is_a_column(file, channel, names):
    path = file(SERIES.format(LINE.format(1, "a", "b") + LINE.format(channel, "c", "d")))
    assert [read_labels(path, f"type:{x}").tolist() for x in names] == [["a", "b"], ["c", "d"]]
    with pytest.raises(ValueError, match="'type:{}', 'type:{}'".format(*names)):
        read_labels(path, "type")


@pytest.mark.parametrize("labels", ["B A B", "0 1 0", "x y x"])
def test_cls(file, labels):
    path = file(f"3 2 1\n# B A\n{labels}\n")
    assert read_labels(path).to_dict() == {0: "B", 1: "A", 2: "B"}
    assert read_labels(path, like="xyz").index.tolist() == ["x", "y", "z"]


def test_cls_is_refused_where_gsea_and_genepattern_disagree(file):
    with pytest.raises(ValueError, match="GSEA and GenePattern"):
        read_labels(file("3 2 1\n# B A\n1 0 1\n"))


def test_gct_describes_its_samples_and_marks_gaps(file):
    path = file(
        "#1.3\n1\t3\t1\t2\nid\tsymbol\ta\tb\tc\nkind\t-666\tX\tY\t-666\nage\t-666\t1\t2\t3\n"
        "g\tMYC\t1\t-666\t2\n"
    )
    assert read_labels(path, "kind").fillna("?").to_dict() == {"a": "X", "b": "Y", "c": "?"}
    np.testing.assert_array_equal(read_matrix(path), [[1, np.nan, 2]])


def test_a_bare_na_is_a_gap_though_another_column_has_a_quoted_one(file):
    path = file('"","polyps","cms"\n"s1","yes","A"\n"s2","NA",NA\n')
    assert read_labels(path, "cms").isna().tolist() == [False, True]
    assert read_labels(path, "polyps").tolist() == ["yes", "NA"]


def test_a_first_sample_that_the_matrix_has_is_no_header(file):
    assert read_labels(file("a,x\nb,y\nc,z\n"), like="cba").to_dict() == dict(
        zip("abc", "xyz", strict=True)
    )


def test_a_clinical_sheet_with_its_header_twice(file):
    path = file("barcode\tstage\nbcr_barcode\tstage\nT1\t[Not Available]\nT2\tI\n")
    with pytest.warns(UserWarning, match="Not Available"):
        assert read_labels(path, "stage").fillna("gap")[["T1", "T2"]].tolist() == ["gap", "I"]


def test_a_last_line_needs_no_line_end(file):
    assert read_labels(file("sample,stage\ns1,II\ns2,I")).tolist() == ["II", "I"]
    assert read_matrix(file("gene,a,b\ng,1.5,2.5\nh,3.5,")).isna().sum().tolist() == [0, 1]


def test_threads_leave_the_warning_filters_alone(file, workbook, saved, tmp_path, monkeypatch):
    """Changing them is not safe in threads. pandas does so itself, so only the others count."""
    callers = set()

    def watched(change):
        def function(*arguments, **options):
            callers.add(sys._getframe(1).f_globals["__name__"].partition(".")[0])
            return change(*arguments, **options)

        return function

    CLEAN.to_parquet(tmp_path / "a.parquet")
    rows = [["gene", *CLEAN], *CLEAN.reset_index().to_numpy().tolist()]
    paths = [file(CSV), workbook(data=rows), saved / "matrix.rda", tmp_path / "a.parquet"]
    list(map(read_matrix, paths))  # A library may add a filter as it is imported.
    with monkeypatch.context() as patch, ThreadPoolExecutor(8) as pool:
        patch.setattr(warnings, "filterwarnings", watched(warnings.filterwarnings))
        patch.setattr(warnings, "simplefilter", watched(warnings.simplefilter))
        matrices = list(pool.map(read_matrix, paths * 25))
    for matrix in matrices:
        assert_clean(matrix)
    assert callers <= {"pandas"}
