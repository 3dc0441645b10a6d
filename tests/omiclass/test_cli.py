import gzip
import io
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import omiclass
from omiclass.cli import main
from omiclass.cli.arguments import CLASSIFIERS, EXPRESSION_METHODS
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


@pytest.mark.parametrize("method", EXPRESSION_METHODS)
def test_classify_gives_the_estimators_results(run, method):
    out, err = run(f"{CLASSIFY} --method {method}")
    model = getattr(omiclass, CLASSIFIERS[method])().fit(X[::2], Y[::2])
    scores = "score_ALL,score_AML," * (method == "ccm")
    assert out.startswith(f"sample,class,{scores}prob_ALL,prob_AML,note,typicality,candidates\n")
    assert table(out)["class"].tolist() == model.predict(X[1::2]).tolist()
    assert_matches(table(out).filter(like="prob_"), model.predict_proba(X[1::2]))
    if scores:
        assert_matches(table(out).filter(like="score_"), model.class_scores(X[1::2]).to_numpy())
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
        (f"{CLASSIFY} --set max_dim=5", "--method auto has no setting 'max_dim'"),
        (f"{CLASSIFY} --method ccm --weights all.csv", "--weights is for"),
        (f"{CLASSIFY} --features labels.csv", "only 0 of the genes in labels.csv"),
        ("predict labels.csv test.tsv", "labels.csv is not a model"),
        ("train train.csv labels.csv -o train.csv", "among the inputs"),
        ("classify train.csv labels.csv ~absent.csv", "~absent.csv: No such file"),
        ("classify train.csv all.csv test.tsv", "--column"),
        (f"{CLASSIFY} --ppc span=51", "add --method ppc"),
        (f"{CLASSIFY} --column diagnosis", "'diagnosis'"),
        (f"{CLASSIFY} -o ./labels.csv", "among the inputs"),
        (f"{CLASSIFY} -o link.csv", "among the inputs"),
        ("classify . . --method ppc -o all.csv", "among the inputs"),
        (f"{CLASSIFY} -o a.csv --peaks a.csv", "the same file"),
        (f"{CLASSIFY} -o absent/calls.csv", "a folder that exists"),
        (f"{CLASSIFY} -o calls.h5ad", "end it in one of .csv"),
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
        ("test.tsv", X.T.mask(X.iloc[1, 2] == X.T, -np.inf), f"infinite.*S02.*{X.columns[2]}"),
        ("train.csv", X.T.assign(S03=np.nan), "no value for any feature: 'S03'"),
        ("labels.csv", Y.replace("AML", "ALL"), "one class, 'ALL'"),
        ("labels.csv", Y.mask(Y.index == "S01", "T"), "class 'T'; each needs two"),
    ],
)
def test_unusable_data_is_named(run, name, content, message):
    content.to_csv(name)
    assert re.match(f"omiclass: error: .*{message}", run(f"{CLASSIFY} --method lps", 1).err)


def test_a_class_called_na_is_kept_and_pointed_out(run):
    Y.replace("AML", "NA").to_csv("labels.csv")
    out, err = run(CLASSIFY)
    assert out.startswith("sample,class,prob_ALL,prob_NA,note,")
    assert "'NA' in labels.csv counts as a class" in err


@pytest.mark.parametrize(
    "command",
    [
        "classify train.csv --method auto labels.csv test.tsv",
        "classify train.csv labels.csv --method auto test.tsv",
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
    out, err = run("evaluate both.csv both.csv --transpose --column ESR1 --splits 2 --method lps")
    assert "Left 'ESR1' out" in err
    assert out == run("evaluate all.csv labels.csv --splits 2 --method lps").out
    X.assign(ESR1=codes + X.iloc[:, 0]).T.to_csv("all.csv")
    assert "Left" not in run("evaluate all.csv labels.csv --splits 2 --method lps").err


def test_a_tsv_file_gets_tabs(run):
    run(f"{CLASSIFY} -o calls.tsv")
    assert Path("calls.tsv").read_text() == run(CLASSIFY).out.replace(",", "\t")


def test_formulas_stay_text_and_numbers_stay_numbers(run):
    names = ["=1+1", "@SUM(A1)", "-2+3", "+x", "-1", "a=b"]
    X[1::2][:6].set_axis(names).T.to_csv("test.tsv", sep="\t")
    Y.replace({"ALL": "=cmd|x", "AML": "+"}).to_csv("labels.csv")
    calls = table(run(f"{CLASSIFY} --plot scores.svg").out)
    assert calls.index.tolist() == ["'=1+1", "'@SUM(A1)", "'-2+3", "'+x", "-1", "a=b"]
    assert calls.columns[:4].tolist() == ["class", "prob_+", "prob_=cmd|x", "note"]
    assert calls["class"].iloc[0] == "'=cmd|x"
    assert calls["candidates"].iloc[0].startswith("'=cmd|x")


def test_train_then_predict_is_classify(run):
    out, err = run("train train.csv labels.csv -o model.json.gz --plot signature.png")
    assert out == omiclass.load_model("model.json.gz").summary() + "\n"
    assert "AutoClassifier" in out
    assert "Cross-validated balanced accuracy" in out
    assert err == ""
    command = "predict model.json.gz test.tsv --labels labels.csv --explain S38 --plot calls.svg"
    assert run(command).out == run(CLASSIFY).out
    assert "S38: AML" in Path("calls.svg").read_text()


def test_one_patient_from_another_platform_is_called_as_in_a_batch(run):
    run("train train.csv labels.csv -o model.json")
    new = (1000 * 2 ** X[1::2]).round().T.sample(frac=0.9, random_state=0)
    new.to_csv("batch.csv")
    new["S38"].to_csv("one.csv")
    out, err = run("predict model.json one.csv --plot call.png")
    assert "mapped" in err
    assert table(out).loc["S38", "class"] == "AML"
    assert_matches(table(out), table(run("predict model.json batch.csv").out)[-1:])


def test_blanks_and_unsure_samples_are_unclass(run):
    X[1::2].T.assign(blank=0, empty=np.nan).to_csv("test.tsv", sep="\t")
    for method in ("auto", "ccm"):
        calls = table(run(f"{CLASSIFY} --method {method}").out)
        assert calls.index[calls["class"] == "UNCLASS"].tolist() == ["blank", "empty"]
    calls = table(run(f"{CLASSIFY} --cut 0.8").out)
    unsure = calls.filter(like="prob_").max(axis=1) < 0.8
    assert 2 < unsure.sum() < len(calls)
    assert (calls["class"] == "UNCLASS").equals(unsure)


def test_settings_reach_the_estimator(run):
    run("train train.csv labels.csv -o m.json --method lps --set top_n=7 --set calibrate=false")
    model = omiclass.load_model("m.json")
    assert (len(model.selected_features_), model.calibrate) == (7, False)
    command = "train train.csv labels.csv -o m.json --method ccm --set func=max"
    assert "--include-samples" in run(command, 1).err
    run(f"{command} --set method=spearman --include-samples")
    assert omiclass.load_model("m.json").method == "spearman"


@pytest.mark.parametrize("heading", ["", "gene\n", "gene,source\n"])
def test_training_is_limited_to_a_panel(run, heading):
    lines = [gene + ",x" * ("," in heading) for gene in [*X.columns[:30], "absent"]]
    Path("panel.txt").write_text(heading + "\n".join(lines))
    err = run("train train.csv labels.csv -o model.json --features panel.txt").err
    assert "lacks 1 of the genes in panel.txt ('absent')" in err
    assert omiclass.load_model("model.json").feature_names_in_.tolist() == X.columns[:30].tolist()


def test_classify_takes_a_small_panel_that_is_named(run):
    X[1::2].T[:30].to_csv("test.tsv", sep="\t")
    Path("panel.txt").write_text(", ".join(X.columns[:30]))
    assert "only 30 genes" in run(CLASSIFY, 1).err
    assert len(table(run(f"{CLASSIFY} --features panel.txt").out)) == 19


def test_a_published_signature_is_read_from_a_file(run):
    weights = omiclass.LPSClassifier(5).fit(X, Y).weights_["AML"].rename("weight").round(2)
    weights.rename_axis("gene").to_csv("weights.csv")
    expected = omiclass.LPSClassifier(weights=weights).fit(X[::2], Y).predict_proba(X[1::2])
    assert_matches(
        table(run(f"{CLASSIFY} --weights weights.csv").out).filter(like="prob"), expected
    )


def test_a_patients_samples_stay_together_in_training(run):
    sheet = pd.DataFrame({"class": Y, "patient": [f"P{i // 3}{y}" for i, y in enumerate(Y)]})
    sheet.to_csv("labels.csv")
    run("train all.csv labels.csv --column class -o model.json")
    assert omiclass.load_model("model.json").fitted_.sizes.sum() == sheet["patient"].nunique()


def test_predict_streams_an_h5ad_file(run):
    pytest.importorskip("anndata").AnnData(X[1::2]).write_h5ad("new.h5ad")
    run("train train.csv labels.csv -o model.json")
    ours, expected = (run(f"predict model.json {new}").out for new in ("new.h5ad", "test.tsv"))
    assert_matches(table(ours), table(expected))


def test_the_tutorial_runs_as_written(run):
    page = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text(encoding="utf-8")
    exec("\n".join(re.findall("^>>> (.*)", page.partition("## 2.")[0], re.M)), {})
    commands = re.findall("^omiclass (.*)", page, re.M)
    for command in commands:
        run(command + " --splits 5" * command.startswith("evaluate"))
    assert len(commands) == 6
    calls = table(Path("calls.csv").read_text())["class"]
    assert calls.to_dict() == Y[3::6].to_dict()


def test_the_demo_goes_from_a_study_to_calls_and_saves_its_figure_and_report(run):
    out = run("demo").out
    assert all(method.upper() in out for method in EXPRESSION_METHODS)
    assert "using 25 of 3051 features" in out
    assert int(re.search(r"(\d+) of the 19 calls are right", out)[1]) >= 17
    assert "PPC" in out
    assert re.search("blank +UNCLASS", out)
    assert Path("omiclass-demo.png").stat().st_size > 50_000
    assert "19 samples of 2 classes" in Path("omiclass-demo.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("flag", ["--help", "--version"])
def test_help_loads_nothing_heavy(flag):
    command = [sys.executable, "-X", "importtime", "-m", "omiclass", flag]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert ("classify" if flag == "--help" else omiclass.__version__) in done.stdout
    assert "argparse" in done.stderr
    assert "numpy" not in done.stderr
