"""Which headings are samples, in the layouts of many programs."""

import re

import pandas as pd
import pytest

from omiclass import read_labels, read_matrix
from rbase_py.plumbing.names import match_names

pytestmark = pytest.mark.filterwarnings("ignore:Left out of")
SAMPLES = ["S1", "S2", "S3"]


def each(*forms):
    return [form.replace("*", sample) for sample in SAMPLES for form in forms]


@pytest.fixture
def table(tmp_path):
    def write(headings, names=("TP53", "MYC", "EGFR", "KRAS"), corner="gene"):
        rows = [
            [name, *(str(7 * row + column) for column in range(len(headings)))]
            for row, name in enumerate(names)
        ]
        path = tmp_path / "table.tsv"
        path.write_text("".join("\t".join(row) + "\n" for row in [[corner, *headings], *rows]))
        return path

    return write


@pytest.mark.parametrize(
    "others",
    [
        ["baseMean", "log2FoldChange", "lfcSE", "stat", "pvalue", "padj"],
        ["logFC", "AveExpr", "t", "P.Value", "adj.P.Val", "B"],
        ["logFC", "logCPM", "LR", "PValue", "FDR"],
        ["mz", "mzmin", "mzmax", "rt", "rtmin", "rtmax", "npeaks"],
        ["row m/z", "row retention time"],
        ["Mol. weight [kDa]", "RT [min]", "N.Sequences", "# PSMs"],
        ["Locus ID", "tx_len", "gene_version"],
        ["Sum", "SD", "Max"],
    ],
)
def test_properties_and_statistics_are_no_samples(table, others):
    assert read_matrix(table([*others, *SAMPLES])).columns.tolist() == SAMPLES


@pytest.mark.parametrize(
    "samples",
    [
        ["B", "F", "t", "RT", "MW", "SD", "STD", "MAX", "MPZ"],
        each("*_norm", "*_tumour"),
        each("*_SD", "*_PD"),
        each("*_norm_counts", "*_tumour_counts"),
        ["norm_1", "norm_2", "tumour_1", "tumour_2"],
        each("*.raw"),
    ],
)
def test_samples_named_like_statistics_or_measures_are_kept(table, samples):
    assert read_matrix(table(["Length", *samples])).columns.tolist() == samples


@pytest.mark.parametrize(
    "forms",
    [
        ["*_norm", "*_raw"],
        ["norm.*", "raw.*"],
        ["*_mean", "*_sd"],
        ["* Methylated", "* Unmethylated"],
        ["*.AVG_Signal", "*.BEAD_STDERR", "*.Avg_NBEADS"],
        ["*.AVG_Beta", "*.Signal_A", "*.Signal_B"],
        ["*.PG.Quantity", "*.PG.NrOfPrecursors", "*.PG.Cscore"],
        ["Reporter intensity corrected *", "Reporter intensity *"],
        ["Normalized counts *", "Raw counts *"],
    ],
)
def test_several_measures_are_refused_and_the_first_offer_gives_one(table, forms):
    path = table(each(*forms))
    with pytest.raises(ValueError, match="several measures") as refusal:
        read_matrix(path)
    offer = re.search(r'--columns "(.*?)"', str(refusal.value))[1]
    assert read_matrix(path, columns=offer).columns.tolist() == each(forms[0])


def test_a_chosen_version_is_dropped_from_the_names_to_match_a_sheet(table):
    matrix = read_matrix(table(each("*_raw", "*_norm")), columns="*_norm", like=SAMPLES)
    assert matrix.columns.tolist() == SAMPLES


def test_a_measure_with_its_interval_is_one_sample(table):
    with pytest.raises(ValueError, match="several measures of a sample"):
        read_matrix(table(["FPKM", "FPKM_conf_lo", "FPKM_conf_hi"]))


def test_follow_up_and_old_read_tallies_are_no_genes(table):
    genes = [f"G{i}" for i in range(8)]
    others = ["OS", "OS.time", "futime", "purity", "no_feature", "not_aligned"]
    assert read_matrix(table(SAMPLES, others + genes)).index.tolist() == genes


@pytest.mark.parametrize(
    "names", [["gene-A1BG", "gene-MYC", "gene-KRAS"], ["recA", "lacZ", "araB"]]
)
def test_a_first_gene_is_no_header(table, names):
    with pytest.raises(ValueError, match="no header"):
        read_matrix(table(["5", "7"], names[1:], corner=names[0]))


def test_long_form_is_refused_even_with_collapse(tmp_path):
    path = tmp_path / "long.csv"
    rows = [f"G{gene},{sample},{gene}.5\n" for sample in SAMPLES for gene in range(5)]
    path.write_text("gene,sample,value\n" + "".join(rows))
    with pytest.raises(ValueError, match="long form"):
        read_matrix(path, collapse="mean")


def test_a_gene_map_does_not_translate_to_categories(table, tmp_path):
    ids = [f"E{i}" for i in range(9)]
    path = tmp_path / "map.csv"
    path.write_text("id,type,symbol\n" + "".join(f"{x},coding,G{x}\n" for x in ids))
    assert read_matrix(table(SAMPLES, ids), gene_map=path).index.tolist() == [f"G{x}" for x in ids]


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["A", "B", "Unknown", "not reported", "?", "#VALUE!"], ["A", "B", "", "", "", ""]),
        (["known", "unknown"], ["known", "unknown"]),
        (["+", "-", "null", "None"], ["+", "-", "null", "None"]),
        (["1", "1.0", "0", "2.0"], ["1", "1", "0", "2.0"]),
    ],
)
@pytest.mark.filterwarnings("ignore:Took .* for missing")
def test_labels_that_are_no_class_of_their_own(tmp_path, cells, labels):
    path = tmp_path / "sheet.csv"
    path.write_text("sample,class\n" + "".join(f"s{i},{x}\n" for i, x in enumerate(cells)))
    assert read_labels(path).fillna("").tolist() == labels


@pytest.mark.parametrize(
    "form",
    [
        "/run/*_Aligned.sortedByCoord.out.bam",
        "*Aligned.out.bam",
        "*_sorted.bam",
        "run/*/Aligned.out.bam",
        "*/quant.sf",
        "ENSG00000141510.3_*",
        "*:ENSG00000141510",
    ],
)
def test_names_within_what_pipelines_write(form):
    found = match_names(pd.Index(each(form)), pd.Index(SAMPLES[::-1]), None)
    assert found.tolist() == [2, 1, 0]
