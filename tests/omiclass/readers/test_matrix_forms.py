"""A table gives the same matrix however it was saved."""

import bz2
import csv
import gzip
import lzma

import numpy as np
import pandas as pd
import pytest
import rdata
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from omiclass import read_matrix

CSV = "gene,01005,TCGA-AB-1\n7157,1.5,4\nNA,NA,0.1\nHLA-A,-3,1e-20\n"
TSV = CSV.replace(",", "\t")
CLEAN = pd.DataFrame(
    [[1.5, 4], [np.nan, 0.1], [-3, 1e-20]], ["7157", "NA", "HLA-A"], ["01005", "TCGA-AB-1"]
)
GCT = (
    "#1.2\n3\t2\nName\tDescription\t01005\tTCGA-AB-1\n"
    "7157\t1\t1.5\t4\nNA\tna\t\t0.1\nHLA-A\t\t-3\t1e-20\n"
)
SERIES = (
    '!Series_title\t"A study"\n\n!Sample_title\t"a"\t"b"\n!series_matrix_table_begin\n'
    '"ID_REF"\t"01005"\t"TCGA-AB-1"\n7157\t1.5\t4\n"NA"\tnull\t0.1\n"HLA-A"\t-3\t1e-20\n'
    "!series_matrix_table_end\n"
)

FORMS = {
    "csv": CSV,
    "tsv": TSV,
    "gzip csv": gzip.compress(CSV.encode()),
    "gzip tsv": gzip.compress(TSV.encode()),
    "bzip2": bz2.compress(CSV.encode()),
    "xz": lzma.compress(CSV.encode()),
    "semicolons": CSV.replace(",", ";"),
    "semicolons and decimal commas": CSV.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": TSV.replace(".", ","),
    "quoted decimal commas": CSV.replace("1.5", '"1,5"').replace("0.1", '"0,1"'),
    "aligned with spaces": " " + CSV.replace(",", "   ").replace("\n", " \n "),
    "byte-order mark": CSV.encode("utf-8-sig"),
    "Excel's UTF-16": TSV.replace("\n", "\r\n").encode("utf-16"),
    "Windows line ends": CSV.replace("\n", "\r\n"),
    "old Mac line ends": CSV.replace("\n", "\r"),
    "mixed line ends": CSV.replace("\n", "\r\n", 1).replace("4\n", "4\r"),
    "no last line end": CSV.rstrip(),
    "title": "Expression in two samples\n" + CSV,
    "title with a comma": "Expression, normalised\n" + CSV,
    "padded title and empty row": "Table S1,,\n,,\n" + CSV,
    "title above a short header": "Table S1\n\n" + TSV.removeprefix("gene\t"),
    "comments": "# made by x, y, z\n# today\n" * 80 + CSV,
    "header that starts with #": "# a comment\n#" + TSV,
    "Excel's separator hint": "sep=;\n" + CSV.replace(",", ";"),
    "empty rows": "\n" + CSV.replace("\n", "\n\n , ,\n"),
    "separator at each end": CSV.replace("\n", ",\n"),
    "separator at the rows' ends only": CSV.replace("\n", ",\n").replace(",\n", "\n", 1),
    "short header and separators at the ends": TSV.removeprefix("gene\t").replace("\n", "\t\n"),
    "empty corner": CSV.removeprefix("gene"),
    "rows numbered by hand": "No.,{}\n1,{}\n2,{}\n3,{}\n".format(*CSV.split("\n")),
    "stray spaces": CSV.replace(",", " , ").replace("HLA-A", "\xa0HLA-A"),
    "all quoted": '"' + CSV.rstrip().replace(",", '","').replace("\n", '"\n"') + '"\n',
    "typographic minus": CSV.replace("-3", "\u22123").encode("utf-8-sig"),
    "names in the last column": "01005,TCGA-AB-1,gene\n1.5,4,7157\nNA,0.1,NA\n-3.0,1e-20,HLA-A\n",
    **{f"{gap!r} for a gap": CSV.replace(",NA", f",{gap}") for gap in ("NaN", "null", "", "#N/A")},
    "GCT 1.2": GCT,
    "GCT saved by Excel": GCT.replace("2\n", "2\t\t\n").replace("\n", "\r\n"),
    "GCT 1.3": "#1.3\n3\t2\t0\t1\n" + TSV.replace("\n", "\ndose\t1\t2\n", 1),
    "series matrix": gzip.compress(SERIES.encode()),
}


def assert_clean(matrix):
    pd.testing.assert_frame_equal(matrix, CLEAN, check_exact=True)


@pytest.mark.parametrize("form", FORMS)
def test_form_gives_the_clean_matrix(file, form):
    assert_clean(read_matrix(file(FORMS[form])))


@pytest.mark.parametrize(
    "name",
    [
        "write_table_spaces.txt",
        "write_table_tabs.txt",
        "write_table_commas.txt",
        "write_csv.csv",
        "write_csv2.csv",
        "write_csv_numbered.csv",
    ],
)
def test_files_that_r_wrote(saved, name):
    assert_clean(read_matrix(saved / name))


@pytest.mark.parametrize("place", [0, 1, 2])
@pytest.mark.parametrize("heading", ["about", "Entrez ID"])
def test_annotation_is_left_out_with_one_warning(tmp_path, place, heading):
    notes = ["p53; a, b", None, 'the 3" end\n'] if heading == "about" else [7157, 1, 3105]
    annotated = CLEAN.copy()
    annotated.insert(place, heading, notes)
    annotated.to_csv(tmp_path / "a.csv")
    with pytest.warns(UserWarning, match=f"1 annotation column.*'{heading}'") as caught:
        assert_clean(read_matrix(tmp_path / "a.csv"))
    assert len(caught) == 1


def test_annotation_that_starts_far_down_and_holds_a_few_numbers(tmp_path):
    matrix = pd.DataFrame(np.arange(60_000.0).reshape(-1, 2), columns=["a", "b"]).rename(str)
    matrix.index = "g" + matrix.index
    notes = [None] * 20_000 + ["7"] * 10 + ['5" UTR'] * 9990
    text = matrix.assign(about=notes)[["about", "a", "b"]].to_csv(
        sep="\t", quoting=csv.QUOTE_NONE, quotechar="'"
    )
    (tmp_path / "a.tsv").write_text(text)
    with pytest.warns(UserWarning, match="'about'"):
        pd.testing.assert_frame_equal(read_matrix(tmp_path / "a.tsv"), matrix)


def test_totals_and_rows_with_no_name_are_left_out(file):
    with pytest.warns(UserWarning, match=r"sums.*'Total'\); 1 row.* with no name"):
        assert_clean(read_matrix(file(CSV + ",7,7\nTotal,5.5,11.1\n")))


@pytest.mark.parametrize(
    "heading", ["baseMean", "adj.P.Val", "log2FoldChange", "gc_content", "Mean"]
)
def test_statistics_beside_the_samples_are_no_samples(file, heading):
    with pytest.warns(UserWarning, match=heading):
        assert_clean(read_matrix(file(CLEAN.assign(**{heading: 0.5}).to_csv())))


def test_samples_that_resemble_annotation_are_kept(file):
    names = ["GC", "GCB1", "P1", "Max", "Total_RNA", "mean1"]
    assert read_matrix(file(f"gene,{','.join(names)}\ng,1,2,3,4,5,6\n")).columns.tolist() == names


def test_feature_counts(file):
    path = file(
        '# Program:featureCounts v2.0.3; Command:"featureCounts" "-a" "genes.gtf" \n'
        "Geneid\tChr\tStart\tEnd\tStrand\tLength\tbam/a.bam\n"
        "7157\t17;17\t100;300\t200;400\t-;-\t202\t12\n4609\t8\t100\t200\t+\t101\t0\n"
    )
    with pytest.warns(UserWarning, match="5 annotation"):
        assert read_matrix(path).to_dict() == {"bam/a.bam": {"7157": 12, "4609": 0}}


@pytest.mark.parametrize("tally", ["__no_feature", "N_unmapped"])
def test_unassigned_reads_are_no_gene(file, tally):
    with pytest.warns(UserWarning, match=f"unassigned reads.*{tally}"):
        assert_clean(read_matrix(file(CSV + f"{tally},900000,800000\n")))


@pytest.mark.parametrize("genes", [["TP53", "MYC"], ["7157", "4609"]])
def test_row_numbers_of_a_filtered_data_frame_are_no_names(file, genes):
    path = file('"","gene","a"\n"14","{}",1.5\n"3","{}",2\n'.format(*genes))
    assert read_matrix(path).to_dict() == {"a": dict(zip(genes, [1.5, 2], strict=True))}


@pytest.mark.parametrize(
    "cells", ["1,204.5\t-2,000,310.25", "1.204,5\t-2.000.310,25", "1\xa0204,5\t-2 000 310,25"]
)
def test_thousands_separators_that_leave_no_doubt(file, cells):
    assert read_matrix(file(f"gene\ta\tb\ng\t{cells}\n")).loc["g"].tolist() == [1204.5, -2000310.25]


@pytest.mark.parametrize("name", ["matrix.rda", "matrix_gzip.rds", "matrix_ascii.rds"])
def test_a_matrix_that_r_saved(saved, name):
    assert_clean(read_matrix(saved / name))


def test_a_data_frame_that_r_saved(tmp_path):
    table = CLEAN.reset_index(names="gene").assign(Length=[10, 20, 30]).astype({"gene": object})
    rdata.write_rda(tmp_path / "study.rda", {"expression": table, "version": 2})
    with pytest.warns(UserWarning, match="'Length'"):
        assert_clean(read_matrix(tmp_path / "study.rda", sheet="expression"))
    with pytest.raises(ValueError, match=r"2 objects: 'expression', 'version'.*--sheet"):
        read_matrix(tmp_path / "study.rda")


def test_a_model_is_no_matrix(saved):
    with pytest.raises(ValueError, match=r"trained model with read_r"):
        read_matrix(saved / "lps.rds")


def test_numeric_names_keep_their_zeros(file):
    matrix = read_matrix(file("probe,01005,1e3\n0071,1,2\n71,3,4\n1.10,5,6\n"))
    assert matrix.index.tolist() == ["0071", "71", "1.10"]
    assert matrix.columns.tolist() == ["01005", "1e3"]
    assert (matrix.dtypes == np.float64).all()


@pytest.mark.parametrize(
    "text", ['"s1"\n"a" 1.5\n"b" 2\n', "Title\ngene;s1\na;1,5\nb;2\n", ",s1\na,1.5\nb,2\n"]
)
def test_one_sample(file, text):
    assert read_matrix(file(text)).to_dict() == {"s1": {"a": 1.5, "b": 2}}


def test_a_first_gene_of_logged_zeros_is_no_header(file):
    matrix = read_matrix(file('"s1" "s2"\n"a" -Inf -Inf\n"b" 1.5 2\n'))
    assert matrix.T.to_dict("list") == {"a": [-np.inf, -np.inf], "b": [1.5, 2]}


def test_masses_as_names(file):
    assert read_matrix(file("m/z,a\n1000.5,1\n1001.5,2\n")).index.tolist() == ["1000.5", "1001.5"]


def test_accents_and_a_named_encoding(file):
    assert read_matrix(file("gene,Tromsø\ne\u0301,1\n")).to_dict() == {"Tromsø": {"é": 1}}
    assert (
        read_matrix(file("gene,Łódź\na,1\n".encode("cp1250")), encoding="cp1250").columns == "Łódź"
    )


def test_transpose(file):
    assert_clean(read_matrix(file(CLEAN.T.to_csv()), transpose=True))


@pytest.mark.parametrize(
    ("collapse", "row"),
    [
        ("mean", [4, 3, np.nan]),
        ("median", [2, 3, np.nan]),
        ("max", [9, 5, np.nan]),
        ("sum", [12, 6, np.nan]),
        ("first", [1, np.nan, np.nan]),
    ],
)
def test_collapse(file, collapse, row):
    path = file("gene,a,b,c\nz,1,NA,NA\nm,0,0,0\nz,2,5,NA\nz,9,1,NA\nb,1,1,1\nb,1,1,1\n")
    matrix = read_matrix(path, collapse=collapse)
    assert matrix.index.tolist() == ["z", "m", "b"]
    np.testing.assert_array_equal(matrix.iloc[:2], [row, [0, 0, 0]])


def test_a_row_given_twice_is_not_ambiguous(file):
    assert_clean(read_matrix(file(CSV + "NA,NA,0.1\n")))


def test_rows_that_grow_shorter_than_the_first_ones(file):
    rows = [f"g{i},{i:.20f}\n" for i in range(4000)] + [f"g{i},{i}\n" for i in range(4000, 60_000)]
    np.testing.assert_array_equal(read_matrix(file("gene,a\n" + "".join(rows)))["a"], range(60_000))


def test_17_digits_read_back_exactly(file):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(400, 20)) * 10.0 ** rng.integers(-25, 25, (400, 20))
    frame = pd.DataFrame(values).rename(index="g{}".format, columns="s{}".format)
    for style in ("%.17g", "%.45f"):
        np.testing.assert_array_equal(read_matrix(file(frame.to_csv(float_format=style))), values)


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    values=arrays(float, array_shapes(min_dims=2, max_dims=2, min_side=2), elements=st.floats()),
    stem=st.sampled_from(["g", "a b", 'a"b', "é", "00"]),
    sep=st.sampled_from(",;\t "),
    decimal=st.sampled_from(".,"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
    corner=st.sampled_from([False, "", "gene"]),
    end=st.sampled_from(["\n", "\r\n"]),
)
def test_what_pandas_writes_reads_back(file, values, stem, sep, decimal, quoting, corner, end):
    frame = pd.DataFrame(values).rename(index=lambda i: f"{stem}{i}", columns="s{}".format)
    text = frame.to_csv(
        sep=sep,
        decimal=decimal,
        quoting=quoting,
        index_label=corner,
        na_rep="NA",
        lineterminator=end,
    )
    pd.testing.assert_frame_equal(read_matrix(file(text), decimal=decimal), frame, check_exact=True)
