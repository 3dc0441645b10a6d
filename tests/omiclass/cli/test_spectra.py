"""The commands on folders of spectra."""

import io
import re
import shlex
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from omiclass import PPCClassifier
from omiclass.cli import main
from omiclass.readers.spectra.read import is_spectra
from ppc_py import ppc_load, ppc_train
from scripts.benchmark.workloads.spectra import MARKERS, planted_spectra
from tests.omiclass.readers.spectra.writers import write

X, Y = planted_spectra(16, 1500, effect=1)
NEW, TRUTH = planted_spectra(4, 1700, effect=1, seed=1)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(command, status=0):
        assert main(shlex.split(command)) == status
        return capsys.readouterr()

    return run


def table(text):
    return pd.read_csv(io.StringIO(text), index_col=0)


def write_all(pattern, spectra=X):
    for name, row in spectra.iterrows():
        write(pattern.format(name=name, label=Y[name]), row.index, row)


@pytest.mark.parametrize("method", ["ppc", "auto"])
def test_from_mzml_files_and_a_sheet_to_a_saved_model_and_calls(run, method):
    pytest.importorskip("pyteomics")
    write_all("known/{name}.mzML")
    write_all("new/{name}.mzML", NEW)
    write("new/blank.mzML", NEW.columns, np.zeros(NEW.shape[1]))
    Y.rename("class").rename_axis("sample").to_csv("known/samples.csv")
    run(f"train known known/samples.csv --method {method} -o model.json")
    calls = table(run("predict model.json new --plot calls.png").out)
    assert calls["class"].to_dict() == TRUTH.to_dict() | {"blank": "UNCLASS"}
    alone = table(run("predict model.json new/s1.mzML --plot one.png").out)
    pd.testing.assert_frame_equal(alone, calls.loc[["s1"]].assign(note=np.nan), rtol=1e-12)
    Path("new/s2.mzML").write_bytes(Path("new/s2.mzML").read_bytes()[:5000])
    assert "new/s2.mzML is cut off" in run("predict model.json new", 1).err


def test_one_text_file_is_a_spectrum_but_a_table_of_several_is_not(run):
    NEW.iloc[0].to_csv("one.csv")
    NEW.T.to_csv("all.csv")
    NEW.iloc[0].to_csv("german.csv", sep=";", decimal=",")
    found = [is_spectra(f"{name}.csv", X.columns.rename("mz")) for name in ("one", "german", "all")]
    assert found == [True, True, False]


def test_train_gives_the_peaks_and_their_figure(run):
    write_all("known/{label}/{name}.txt")
    run("train known --method ppc -o model.json --peaks peaks.csv --plot peaks.png")
    assert_allclose(np.sort(pd.read_csv("peaks.csv")["mz"][:6]), MARKERS, rtol=3e-3)
    assert Path("peaks.png").stat().st_size > 10_000


@pytest.mark.parametrize("suffix", ["", ".txt"])
def test_a_sheet_names_files_with_or_without_their_suffix(run, suffix):
    write_all("known/{name}.txt")
    write_all("new/{name}.txt", NEW)
    Y.rename("class").rename(lambda name: name + suffix).rename_axis("sample").to_csv("sheet.csv")
    calls = table(run("classify known sheet.csv new --method ppc").out)
    assert calls["class"].to_dict() == TRUTH.to_dict()


def test_the_settings_give_the_published_method(run):
    write_all("known/{label}/{name}.txt")
    settings = "--ppc span=51 --ppc nperms=5 --ppc preprocess=false --ppc calibrate=false"
    calls = table(run(f"classify known known/c0 --method ppc {settings}").out)
    model = ppc_train(ppc_load("known"), {"span": 51}, preprocess=False)
    assert_allclose(calls.filter(like="prob_"), model.predict_proba("known/c0"), rtol=1e-5)


def test_evaluate_sets_ppc_beside_auto_also_on_a_second_cohort(run):
    write_all("known/{label}/{name}.txt")
    write_all("new/{label}/{name}.txt", NEW)
    for more in ("--splits 2", "--test new"):
        summary = table(run(f"evaluate known {more}").out)
        assert set(summary.index) == {"auto", "ppc"}
        assert summary["accuracy"].min() > 0.9


@pytest.mark.parametrize("raw", [False, True])
def test_five_batches_of_2_to_20_kda_are_evaluated(run, raw):
    rng, grid = np.random.default_rng(0), np.geomspace(2000, 20_000, 800)
    for (label, marker), batch, i in product({"a": 5000, "b": 9000}.items(), range(5), range(6)):
        mz = np.sort([2100, 2300, 4000, 4100, 19_000, *[marker] * (batch == 4)]) + rng.random()
        shape = np.exp(-((np.log(grid[:, None] / mz) / 0.006) ** 2)).sum(axis=1)
        points = (grid, rng.poisson(20 + 900 * shape)) if raw else (mz, rng.uniform(1, 2, len(mz)))
        write(f"known/{label}/x{batch}/{label}{i}.txt", *points)
    summary = table(run("evaluate known --method ppc --splits 2").out)
    assert summary["n"].tolist() == [6, 6]
    assert summary["accuracy"].min() > 0.8


@pytest.mark.parametrize("by_sheet", [False, True])
def test_replicates_under_random_labels_are_not_recognised(run, by_sheet):
    rng, mz, rows = np.random.default_rng(0), np.sort(np.geomspace(2e3, 2e4, 400)), []
    for label, sample in product("AB", range(8)):
        own = np.sort(rng.choice(mz, 40, replace=False))
        for rep in range(3):
            name = f"{label}{sample}{rep}" if by_sheet else f"{label}/sample{sample}/rep{rep}"
            write(f"known/{name}.txt", own, rng.uniform(1, 2, 40))
            rows.append([name, label, f"{label}{sample}"])
    pd.DataFrame(rows, columns=["sample", "class", "patient"]).to_csv("sheet.csv", index=False)
    sheet = "sheet.csv --column class" * by_sheet
    summary = table(run(f"evaluate known {sheet} --method ppc --splits 4").out)
    assert summary["n"].tolist() == [24, 24]
    assert summary["accuracy"].mean() < 0.8


@pytest.mark.parametrize("method", ["ppc", "auto"])
def test_classify_takes_a_folder_on_one_side_and_a_table_on_the_other(run, method):
    write_all("known/{label}/{name}.txt")
    write_all("new/{name}.txt", NEW)
    X.T.rename_axis("mz").to_csv("known.csv")
    NEW.T.rename_axis("mz").to_csv("new.csv")
    Y.rename("class").rename_axis("sample").to_csv("sheet.csv")
    for paths in ("known new.csv", "known.csv sheet.csv new"):
        calls = table(
            run(f"classify {paths} --method {method}" + " --ppc nsplits=5" * (method == "ppc")).out
        )
        assert calls["class"].to_dict() == TRUTH.to_dict()


def test_further_columns_of_one_spectrum_are_no_samples(run):
    write_all("known/{label}/{name}.txt")
    pd.DataFrame({"intensity": NEW.iloc[0], "noise": 3.0}).rename_axis("mz").to_csv("one.csv")
    assert table(run("classify known one.csv").out)["class"].to_dict() == {"one": TRUTH.iloc[0]}


def test_the_summary_rounds_the_peaks_of_batches():
    model = PPCClassifier().fit(pd.concat({"x": X, "y": X}, axis=1), Y)
    assert re.search(r"Strongest: \('[xy]', [\d.]{4,7}\)", model.summary())
