import gzip
import io
import re
import shlex
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import omiclass
from omiclass.cli import main
from omiclass.cli.arguments.common import CLASSIFIERS, EXPRESSION_METHODS
from ppc_py import ppc_load, ppc_train
from scripts.parity.compare import assert_matches

X, Y = omiclass.load_golub()
X = X.iloc[:, 700:850]
CLASSIFY = "classify train.csv labels.csv test.tsv"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command in a folder that holds Golub's data as users would have it."""
    monkeypatch.chdir(tmp_path)
    X.T.to_csv("all.csv")
    X[::2].T.to_csv("train.csv")
    X[1::2].T[::-1].to_csv("test.tsv", sep="\t")
    Y[::-1].to_csv("labels.csv")

    def run(command, status=0):
        assert main(shlex.split(command)) == status
        return capsys.readouterr()

    return run


def table(text):
    return pd.read_csv(io.StringIO(text), index_col=0)


def write_spectra(path, count, seed):
    """Spectra of two classes that differ in one peak; `path` is a pattern for their files."""
    rng, mz = np.random.default_rng(seed), np.linspace(1000, 2000, 2000)
    for label, centre in (("sick", 1300), ("well", 1700)):
        for i in range(count):
            file = Path(path.format(label=label, name=f"{label}{i}"))
            file.parent.mkdir(parents=True, exist_ok=True)
            heights = rng.uniform(1, 2, len(mz)) + 30 * np.exp(-((mz - centre) ** 2) / 4)
            np.savetxt(file, np.column_stack([mz, heights]), delimiter=",", fmt="%.3f")


@pytest.mark.parametrize("method", EXPRESSION_METHODS)
def test_classify_gives_the_estimators_results(run, method):
    out, err = run(f"{CLASSIFY} --method {method}")
    model = getattr(omiclass, CLASSIFIERS[method])().fit(X[::2], Y[::2])
    kind, score = (
        ("score", model.class_scores) if method == "ccm" else ("prob", model.predict_proba)
    )
    assert out.startswith(f"sample,class,{kind}_ALL,{kind}_AML\nS02,")
    assert table(out)["class"].tolist() == model.predict(X[1::2]).tolist()
    assert_matches(table(out).iloc[:, 1:], np.asarray(score(X[1::2])))
    assert err == ""


def test_results_go_to_files_and_warnings_to_stderr(run):
    X[1::2].T[3:].to_csv("test.tsv", sep="\t")
    out, err = run(f"{CLASSIFY} -o calls.csv --plot scores.png")
    assert out == ""
    assert err.startswith("omiclass: warning: Using the 147 genes")
    assert err.count("\n") == 1
    assert Path("calls.csv").read_text() == run(CLASSIFY).out
    assert Path("scores.png").read_bytes().startswith(b"\x89PNG")


def test_a_transposed_matrix_is_read_with_the_flag_that_the_error_offers(run):
    expected = run(CLASSIFY).out
    X[1::2].to_csv("test.tsv", sep="\t")
    assert "--transpose-test" in run(CLASSIFY, 1).err
    assert run(f"{CLASSIFY} --transpose-test").out == expected
    X[::2].to_csv("train.csv")
    assert "--transpose" in run(CLASSIFY, 1).err
    assert_matches(table(run(f"{CLASSIFY} --transpose").out), table(expected))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("classify absent.csv labels.csv test.tsv", "absent.csv: No such file"),
        ("classify train.csv test.tsv", "give TRAIN LABELS TEST"),
        ("classify . labels.csv test.tsv", "--method ppc"),
        ("classify train.csv test.tsv --method ppc", "train.csv"),
        ("evaluate all.csv labels.csv --method ppc --method ccm", "evaluate it alone"),
        ("cluster all.csv -k 39", "--clusters is 39"),
        ("classify train.csv labels.csv ~absent.csv", "~absent.csv: No such file"),
        ("classify train.csv all.csv test.tsv", "Name one with --column."),
        (f"{CLASSIFY} --ppc span=51", "add --method ppc"),
        (f"{CLASSIFY} --column diagnosis", "'diagnosis'"),
        (f"{CLASSIFY} -o ./labels.csv", "among the inputs"),
        (f"{CLASSIFY} -o link.csv", "among the inputs"),
        ("classify . . --method ppc -o all.csv", "among the inputs"),
        (f"{CLASSIFY} -o a.png --plot a.png", "the same file"),
        (f"{CLASSIFY} -o absent/calls.csv", "a folder that exists"),
        (f"{CLASSIFY} -o calls.xlsx", "plain text"),
        (f"{CLASSIFY} -o calls.csv --plot figure.doc", r".png"),
    ],
)
def test_a_mistake_gives_one_message_and_changes_no_file(run, command, message):
    Path("link.csv").hardlink_to("train.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    out, err = run(command, status=1)
    assert (out, err.count("\n")) == ("", 1)
    assert err.startswith("omiclass: error: ")
    assert message in err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("test.tsv", X.T.mask(X.iloc[1, 2] == X.T, -np.inf), f"infinite.*gene '{X.columns[2]}'"),
        ("train.csv", X.T.assign(S03=np.nan), r"no values for sample\(s\) 'S03'"),
        ("labels.csv", Y.replace("AML", "ALL"), "one class, 'ALL'"),
        ("labels.csv", Y.mask(Y.index == "S01", "T"), r"class\(es\) 'T': each needs 2"),
    ],
)
def test_unusable_data_is_named_by_its_file(run, name, content, message):
    content.to_csv(name)
    assert re.match(f"omiclass: error: {name} .*{message}", run(f"{CLASSIFY} --method lps", 1).err)


def test_a_class_called_na_is_kept_and_pointed_out(run):
    Y.replace("AML", "NA").to_csv("labels.csv")
    out, err = run(CLASSIFY)
    assert out.startswith("sample,class,score_ALL,score_NA\n")
    assert "'NA' in labels.csv counts as a class" in err


@pytest.mark.parametrize(
    "command",
    [
        "classify train.csv --method ccm labels.csv test.tsv",
        "classify train.csv labels.csv --method ccm test.tsv",
        "classify ~/train.csv ~/labels.csv ~/test.tsv",
        f"{CLASSIFY} -o -",
    ],
)
def test_ways_to_type_a_command(run, monkeypatch, tmp_path, command):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert run(command).out == run(CLASSIFY).out


def test_a_compressed_matrix_from_a_pipe(run):
    command = [sys.executable, "-m", "omiclass", "classify", "train.csv", "labels.csv", "-"]
    packed = gzip.compress(Path("test.tsv").read_bytes())
    done = subprocess.run(command, input=packed, capture_output=True, check=True)
    assert done.stdout.decode() == run(CLASSIFY).out


def test_each_table_may_be_a_sheet_of_one_workbook(run):
    with pd.ExcelWriter("study.xlsx") as book:
        for title, part in {"classes": Y, "new": X[1::2].T, "known": X[::2].T}.items():
            part.to_excel(book, sheet_name=title)
    expected = table(run(CLASSIFY).out)
    for test in ("test.tsv", "study.xlsx --test-sheet new"):
        command = f"classify study.xlsx --sheet known study.xlsx --labels-sheet classes {test}"
        assert_matches(table(run(command).out), expected)


def test_numbered_classes_in_the_matrix_are_no_gene(run):
    codes = (Y == "AML").astype(int).rename("ESR1")
    codes.to_csv("labels.csv")
    X.assign(ESR1=codes).to_csv("both.csv")
    out, err = run("evaluate both.csv both.csv --transpose --column ESR1 --splits 2")
    assert "Left 'ESR1' out" in err
    assert out == run("evaluate all.csv labels.csv --splits 2").out
    X.assign(ESR1=codes + X.iloc[:, 0]).T.to_csv("all.csv")
    assert run("evaluate all.csv labels.csv --splits 2").err == ""


def test_a_tsv_file_gets_tabs(run):
    run(f"{CLASSIFY} -o calls.tsv")
    assert Path("calls.tsv").read_text() == run(CLASSIFY).out.replace(",", "\t")


def test_formulas_stay_text_and_numbers_stay_numbers(run):
    names = ["=1+1", "@SUM(A1)", "-2+3", "+x", "-1", "a=b"]
    X[1::2][:6].set_axis(names).T.to_csv("test.tsv", sep="\t")
    Y.replace({"ALL": "=cmd|x", "AML": "+"}).to_csv("labels.csv")
    calls = table(run(f"{CLASSIFY} --plot scores.svg").out)
    assert calls.index.tolist() == ["'=1+1", "'@SUM(A1)", "'-2+3", "'+x", "-1", "a=b"]
    assert calls.columns.tolist() == ["class", "score_+", "score_=cmd|x"]
    assert calls["class"].iloc[0] == "'=cmd|x"


def test_evaluate_ranks_the_methods_on_data_with_gaps(run):
    X.mask(np.random.default_rng(0).random(X.shape) < 0.05).T.to_csv("all.csv")
    command = "evaluate all.csv labels.csv --splits 4"
    out = run(f"{command} --plot ranks.pdf").out
    accuracy = table(out).groupby("method", sort=False)["balanced_accuracy"].mean()
    assert sorted(accuracy.index) == sorted(EXPRESSION_METHODS)
    assert accuracy.is_monotonic_decreasing
    assert accuracy.min() > 0.7
    assert run(command).out == out != run(f"{command} --seed 5").out


def test_cluster_gives_the_functions_clusters(run):
    out, err = run("cluster all.csv -k 2 --labels labels.csv --seed 3 --plot map.png")
    expected = omiclass.gibbs_cluster(X, 2, seed=3).labels
    assert table(out)["cluster"].to_dict() == expected.to_dict()
    assert f"{omiclass.adjusted_rand_index(expected, Y):.3f}" in err


def test_cluster_fills_gaps_and_says_so(run):
    X.mask(X.iloc[0, 0] == X).T.to_csv("all.csv")
    out, err = run("cluster all.csv -k 2")
    assert table(out)["cluster"].nunique() == 2
    assert "take their gene's mean" in err


@pytest.mark.parametrize(
    ("layout", "labels", "suffix"),
    [("{label}/{name}", "", ""), ("{name}", "sheet.csv", ""), ("{name}", "sheet.csv", ".csv")],
)
def test_spectra_are_classified_from_folders(run, layout, labels, suffix):
    write_spectra(f"known/{layout}.csv", 5, seed=0)
    write_spectra("new/{name}.csv", 2, seed=1)
    sheet = {f"{label}{i}{suffix}": label for label in ("well", "sick") for i in range(5)}
    pd.Series(sheet, name="class").rename_axis("sample").to_csv("sheet.csv")
    calls = table(run(f"classify known {labels} new --method ppc").out)["class"]
    assert calls.to_dict() == {"sick0": "sick", "sick1": "sick", "well0": "well", "well1": "well"}
    summary = table(run(f"evaluate known {labels} --method ppc --splits 2").out)
    assert summary["accuracy"].min() > 0.7


@pytest.mark.parametrize("batches", [[""], ["chip1", "chip2"]])
def test_peak_lists_are_evaluated_with_the_signal_in_the_last_batch(run, batches):
    rng = np.random.default_rng(0)
    for (label, mz), batch, i in product({"sick": 1300, "well": 1700}.items(), batches, range(6)):
        peaks = [1000, 1010, 1100, 1111, 2000, *[mz] * (batch == batches[-1])]
        file = Path("known", label, batch, f"{label}{i}.csv")
        file.parent.mkdir(parents=True, exist_ok=True)
        np.savetxt(file, np.column_stack([np.sort(peaks) + rng.random(), np.ones(len(peaks))]))
    summary = table(run("evaluate known --method ppc --splits 2 --ppc mz_max=2500").out)
    assert summary[["n", "accuracy"]].to_numpy().tolist() == [[6, 1], [6, 1]]


def test_ppc_takes_settings(run):
    write_spectra("known/{label}/{name}.csv", 5, seed=0)
    command = "classify known known/sick --method ppc --ppc span=51"
    model = ppc_train(ppc_load("known"), {"span": 51})
    assert_matches(
        table(run(command).out).iloc[:, 1:], model.predict_proba("known/sick").to_numpy()
    )
    assert "with --ppc" in run(f"{command} --ppc minht=99", 1).err


def test_the_demo_runs_every_method_and_saves_its_figure(run):
    out = run("demo").out
    assert all(f" {method.upper()} " in out for method in EXPRESSION_METHODS)
    assert "adjusted Rand index 1.00" in out
    assert "PPC" in out
    assert Path("omiclass-demo.png").stat().st_size > 50_000


@pytest.mark.parametrize("flag", ["--help", "--version"])
def test_help_loads_nothing_heavy(flag):
    command = [sys.executable, "-X", "importtime", "-m", "omiclass", flag]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert ("classify" if flag == "--help" else omiclass.__version__) in done.stdout
    assert "argparse" in done.stderr
    assert "numpy" not in done.stderr
