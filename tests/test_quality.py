"""The command that measures accuracy."""

import numpy as np
import pandas as pd
import pytest

from scripts.quality import other_labs
from scripts.quality.classifying import main, measures
from tests.omiclass.cohorts import cohort


def test_every_class_counts_the_same():
    calls = pd.DataFrame({"truth": list("aaab"), "call": list("aaaa"), "p_call": [0.95, 0.6] * 2})
    calls["p_truth"] = [0.95, 0.6, 0.95, 0.4]
    loss = -(np.log([0.95, 0.6, 0.95]).mean() + np.log(0.4)) / 2
    expected = {"accuracy": 0.5, "log loss": loss, "sure": 1 / 3, "sure and wrong": 0}
    assert measures(calls) == pytest.approx(expected)


def test_a_folder_of_cohorts_is_measured(tmp_path, capsys):
    for seed, name in enumerate(["single", "pair__a", "pair__b"]):
        X, y = cohort((10, 10, 10), seed=seed)
        names = {"genes": list(X.columns), "samples": list(X.index), "y": list(y)}
        np.savez(tmp_path / name, X=2**X if name == "pair__b" else X, **names)
    main([str(tmp_path), "--methods", "auto", "svm", "--csv", str(tmp_path / "all.csv")])
    found = pd.read_csv(tmp_path / "all.csv")
    assert found["data"].tolist() == ["single", "pair"] * 2
    assert found["accuracy"].tolist() == pytest.approx([1] * 4)
    assert "| Linear SVM, logs | 1.000 |  |  |  |" in capsys.readouterr().out


def test_unknown_classes_and_adapting_are_measured(tmp_path, capsys):
    for seed, name in enumerate(["tissues", "pair__a", "pair__b"]):
        X, y = cohort((12, 12, 12), genes=100, effect=3, seed=seed)
        names = {"genes": list(X.columns), "samples": list(X.index), "y": list(y)}
        np.savez(tmp_path / name, X=X, **names)
    other_labs.main([str(tmp_path)])
    out = capsys.readouterr().out
    assert "| distinct other classes | 0.0% | 100.0% |" in out
    assert "| Adapted | 1.000 |" in out
