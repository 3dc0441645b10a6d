import io
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.frozen import FrozenEstimator

import omiclass
from omiclass.cli import main
from tests.omiclass.cohorts import cohort

X, Y = omiclass.load_golub()
X = X.iloc[:, 700:850]
MEASURES = ["accuracy", "sensitivity", "specificity", "balanced_accuracy", "auc"]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    X.T.to_csv("all.csv")
    Y[::-1].to_csv("labels.csv")

    def run(command, status=0):
        assert main(["evaluate", *shlex.split(command)]) == status
        out, err = capsys.readouterr()
        return pd.read_csv(io.StringIO(out)) if out else None, err

    return run


def coin_flips(patients, times):
    """A sample sheet with a random label for each patient."""
    labels = np.random.default_rng(0).permutation(["sick", "well"] * (patients // 2))
    patient = np.repeat(np.arange(patients), times)
    names = pd.Index([f"s{at}" for at in range(len(patient))], name="sample")
    return pd.DataFrame({"class": labels[patient], "patient": patient}, names)


def test_all_methods_are_ranked_in_the_released_columns(run):
    X.mask(np.random.default_rng(0).random(X.shape) < 0.05).T.to_csv("all.csv")
    table, err = run("all.csv labels.csv --splits 5 --plot ranks.pdf")
    released = ["method", "class", "n", *MEASURES, *(f"{name}_sd" for name in MEASURES)]
    assert table.columns[:13].tolist() == released
    accuracy = table.groupby("method", sort=False)["balanced_accuracy"].mean()
    assert sorted(accuracy.index) == ["auto", "ccm", "lps", "plsda", "prps", "ps"]
    assert accuracy.round(9).is_monotonic_decreasing
    assert accuracy.min() > 0.7
    assert "{} is not clearly ahead of {}".format(*accuracy.index) in err
    assert Path("ranks.pdf").read_bytes().startswith(b"%PDF")


def test_the_command_gives_the_functions_results(run):
    table, err = run("all.csv labels.csv --method lps --set top_n=9 --seed 3 --predictions p.csv")
    expected = omiclass.evaluate(X, Y, {"lps": omiclass.LPSClassifier(9)}, seed=3)
    pd.testing.assert_frame_equal(table, expected.summary.reset_index(), check_dtype=False)
    calls = pd.read_csv("p.csv", keep_default_na=False)
    pd.testing.assert_frame_equal(calls, expected.predictions, check_dtype=False)
    assert err.endswith(f"{expected}\n{expected.details()}\n")


@pytest.mark.parametrize(
    ("heading", "options", "noise", "said"),
    [
        ("patient", "", 1, "By column 'patient', 120 samples come from 40 patients"),
        ("Litter", "--groups litter", 1, "120 samples in 40 groups"),
        ("Litter", "", 0.2, "120 samples are copies or near copies"),
    ],
)
def test_random_labels_by_patient_give_chance(run, heading, options, noise, said):
    sheet, rng = coin_flips(40, 3), np.random.default_rng(1)
    values = rng.normal(size=(40, 300))[sheet["patient"]] + rng.normal(8, noise, (120, 300))
    pd.DataFrame(values, sheet.index).add_prefix("g").T.to_csv("all.csv")
    sheet.rename(columns={"patient": heading})[::-1].to_csv("labels.csv")
    command = "all.csv labels.csv --column class --method ccm --splits 10"
    table, err = run(f"{command} {options}")
    assert table["auc_low"][0] < 0.5 < table["auc_high"][0]
    assert said in err
    assert run(f"{command} --no-groups")[0]["auc"][0] > 0.8


@pytest.mark.parametrize(
    ("layout", "sheet_columns"),
    [
        ("{name}", ["class", "patient"]),
        ("{name}", ["class"]),
        ("{label}/{label}{patient}/{name}", None),
    ],
    ids=["a patient column", "near copies", "folders of replicates"],
)
def test_random_labels_give_chance_for_replicate_spectra(run, layout, sheet_columns):
    sheet, rng, mz = coin_flips(24, 2), np.random.default_rng(1), np.linspace(2000, 4000, 1500)
    peaks = np.exp(-((mz - np.linspace(2050, 3950, 40)[:, None]) ** 2) / 20)
    heights = rng.uniform(10, 60, (24, 40)) * (rng.random((24, 40)) < 0.5)
    for name, (label, patient) in sheet.iterrows():
        file = Path("known", layout.format(name=name, label=label, patient=patient) + ".csv")
        file.parent.mkdir(parents=True, exist_ok=True)
        spectrum = heights[patient] @ peaks + rng.uniform(1, 2, len(mz))
        np.savetxt(file, np.column_stack([mz, spectrum]), delimiter=",", fmt="%.3f")
    command = "known --splits 5"
    if sheet_columns:
        sheet[sheet_columns].to_csv("labels.csv")
        command += " labels.csv --column class"
    table, _ = run(command)
    assert sorted(table["method"].unique()) == ["auto", "ppc"]
    assert table["patients"].tolist() == [12] * 4
    assert (table["auc_low"] < 0.5).all()
    assert run(f"{command} --method auto --no-groups")[0]["auc"][0] > 0.8


def test_the_patients_of_spectra_count_beside_other_groups_and_in_a_second_cohort(run):
    sheet, rng, mz = coin_flips(12, 4), np.random.default_rng(1), np.linspace(2000, 4000, 1500)
    sheet["patient"] += 100 * (sheet.index.isin(["s3", "s7", "s11"]))  # Three new patients.
    sheet["plate"] = np.arange(48) // 2
    peaks = np.exp(-((mz - np.linspace(2050, 3950, 40)[:, None]) ** 2) / 20)
    for at, name in enumerate(sheet.index):
        file = Path("new" if at % 4 == 3 else "known", f"{name}.csv")
        file.parent.mkdir(exist_ok=True)
        spectrum = rng.uniform(10, 60, 40) @ peaks + rng.uniform(1, 2, len(mz))
        np.savetxt(file, np.column_stack([mz, spectrum]), delimiter=",", fmt="%.3f")
    sheet.to_csv("labels.csv")
    command = "known labels.csv --column class --method auto"
    assert run(f"{command} --groups plate --splits 5")[0]["patients"].sum() == 12
    assert run(f"{command} --test new")[0]["n"].sum() == 3


def test_a_second_cohort(run):
    X[::2].T.to_csv("train.csv")
    X[1::2].T[::-1].to_csv("test.csv")
    expected = omiclass.evaluate(X[::2], Y, omiclass.LPSClassifier(), test=(X[1::2], Y))
    table, err = run("train.csv labels.csv --test test.csv --method lps")
    assert table["auc"].tolist() == pytest.approx(expected.summary["auc"].tolist())
    assert "Tested on 19 samples of a second cohort" in err
    Y[1:-1:2].to_csv("known.csv")
    table, err = run("train.csv labels.csv --test all.csv --test-labels known.csv --method lps")
    assert table["n"].sum() == 18
    _, err = run("train.csv labels.csv --test all.csv --method lps")
    assert "Left out 19 test sample(s) that are copies" in err


def test_numbered_classes_and_groups_in_the_matrix_are_no_genes(run):
    both = X.assign(ESR1=(Y == "AML").astype(int), batch=np.arange(38) // 2)
    both.to_csv("both.csv")
    both[["ESR1", "batch"]].to_csv("labels.csv")
    options = "--column ESR1 --groups batch --method ccm --splits 5"
    table, _ = run(f"both.csv both.csv --transpose {options}")
    pd.testing.assert_frame_equal(table, run(f"all.csv labels.csv {options}")[0])


def confounded(heading):
    """No gene differs by class, but 14 of each batch's 16 samples are of one class."""
    names = pd.Index([f"s{at}" for at in range(32)], name="sample")
    labels, batch = np.repeat(list("ABAB"), [14, 2, 2, 14]), np.repeat(["run1", "run2"], 16)
    values = np.random.default_rng(0).normal(8, 0.5, (32, 100))
    values[16:, :30] += 2
    pd.DataFrame(values, names).add_prefix("g").T.to_csv("all.csv")
    pd.DataFrame({"class": labels, heading: batch}, names)[::-1].to_csv("labels.csv")


@pytest.mark.parametrize(("heading", "option"), [("batch", ""), ("Plate", "--batches plate")])
def test_evaluate_and_train_give_the_accuracy_within_batches(run, capsys, heading, option):
    confounded(heading)
    arguments = f"all.csv labels.csv --column class --method lps {option}"
    table, err = run(f"{arguments} --splits 5")
    assert table["within_batches"].tolist() == pytest.approx([0.5, 0.5])
    assert err.index("Within batches, lps has a balanced accuracy of 0.500") < err.index("0.875")
    assert "run2" in err
    assert main(["train", *shlex.split(arguments), "-o", "model.json"]) == 0
    out = capsys.readouterr().out
    assert "Within batches, the balanced accuracy is 0.500" in out
    assert f"go with the batch ({heading!r})" in out
    assert "balanced accuracy is 0.500" in omiclass.load_model("model.json").summary()


def test_a_model_keeps_every_finding_that_names_no_sample(run, capsys):
    def shown():
        assert main(shlex.split("train all.csv labels.csv --column class -o model.json")) == 0
        printed = capsys.readouterr().out
        assert main(["show", "model.json"]) == 0
        return printed, capsys.readouterr().out

    confounded("site")
    assert [text.count("'site' go with the class") for text in shown()] == [1, 1]
    X, y = cohort((15, 15))
    X.add(np.outer(y == "A", np.resize([1.5, -1.5], X.shape[1]))).T.to_csv("all.csv")
    y.mask(y.index == "s3", "B").rename("class").to_csv("labels.csv")
    printed, stored = shown()
    assert "the accuracy is void" in stored
    assert "'s3'" in printed
    assert "'s3'" not in stored


def test_train_names_a_suspect_column_and_doubtful_labels(run, capsys):
    confounded("site")
    assert main(shlex.split("train all.csv labels.csv --column class -o model.json")) == 0
    assert "Column(s) 'site' go with the class" in capsys.readouterr().out
    X, y = cohort((15, 15))
    X.T.to_csv("all.csv")
    y.mask(y.index == "s3", "B").rename("class").to_csv("labels.csv")
    assert main(shlex.split("train all.csv labels.csv -o model.json")) == 0
    assert "'s3' (labelled B, called A)" in capsys.readouterr().out


def test_a_finished_model_is_tested_as_it_is(run):
    model = omiclass.LPSClassifier().fit(X[::2], Y[::2])
    omiclass.save_model(model, "model.json")
    X[1::2].T[::-1].to_csv("test.csv")
    Y.mask(Y.index == "S02", "CML").to_csv("labels.csv")
    options = "--priors ALL=0.1,AML=0.9 --cut 0.7 --sensitivity 0.5"
    table, err = run(f"test.csv labels.csv --model model.json {options}")
    expected = omiclass.evaluate(
        X[3::2], Y, FrozenEstimator(model), priors=[0.1, 0.9], cut=0.7, sensitivity=0.5
    )
    assert table.iloc[:, 2:].to_numpy() == pytest.approx(expected.summary.to_numpy(), nan_ok=True)
    assert "1 sample(s) are of class(es) that the model lacks ('CML')" in err
    assert expected.details().partition(", ")[2] in err


def test_a_strain_taken_for_the_patient_is_named_with_the_way_out(run):
    Y.to_frame("class").assign(mouse=Y + np.tile(["-B6", "-129"], 19)).to_csv("labels.csv")
    command = "all.csv labels.csv --column class --method lps --splits 5"
    error = run(command, status=1)[1].partition("omiclass: error: ")[2]
    assert "column 'mouse'" in error
    assert "--no-groups" in error
    assert run(f"{command} --no-groups")[0]["n"].sum() == 38


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--groups donor", "'donor'"),
        ("--batches plate", "'plate'"),
        ("--model all.csv --method lps", "--model is tested as it is"),
        ("--test-labels labels.csv", "needs --test"),
        ("--test all.csv --splits 5", "without splits"),
        ("--test all.csv --method lps", "All the test samples are copies"),
        ("--predictions labels.csv", "among the inputs"),
        ("--method lps --set top_n=0 -o table.csv", "lps failed on a split: top_n is 0"),
    ],
)
def test_a_mistake_gives_a_message_and_no_file(run, options, message):
    table, err = run(f"all.csv labels.csv {options}", status=1)
    assert table is None
    assert message in err.partition("omiclass: error: ")[2]
    assert sorted(path.name for path in Path().iterdir()) == ["all.csv", "labels.csv"]


def test_no_panel_is_said_to_be_larger_than_the_list_of_features(run, capsys):
    Path("genes.txt").write_text("\n".join(X.columns[100:130]))
    table, err = run("all.csv labels.csv --features genes.txt --top-n 10,40,50 --splits 5")
    assert table["top_n"].tolist() == [10, 30]
    assert "Panel of 30" in err
    command = "train all.csv labels.csv --features genes.txt --top-n 50 -o panel.json"
    assert main(command.split()) == 0
    assert "using 30 of 30 features" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("command", "priors", "message"),
    [
        ("evaluate all.csv labels.csv --method lps", "ALL=0.5,CML=0.5", "--priors has the names"),
        ("evaluate all.csv labels.csv --method lps", "ALL=0,AML=1", "--priors is [0.0, 1.0]"),
        ("evaluate all.csv one.csv --model lps.json", "ALL=0.5,AML=0.5", "leave --priors out"),
        ("predict lps.json all.csv", "ALL=1", "--priors has the names"),
        ("predict ccm.json all.csv", "ALL=0.5,AML=0.5", "--priors need probabilities"),
    ],
)
def test_a_mistake_in_the_priors_names_the_option(run, capsys, command, priors, message):
    Y[Y == "ALL"].to_csv("one.csv")
    omiclass.save_model(omiclass.LPSClassifier().fit(X, Y), "lps.json")
    omiclass.save_model(omiclass.CCMClassifier(calibrate=False).fit(X, Y), "ccm.json")
    assert main([*command.split(), "--priors", priors]) == 1
    assert message in capsys.readouterr().err
