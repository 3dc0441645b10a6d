"""Samples of no trained class, other labs, prevalences, and calls for groups."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import omiclass
from omiclass import AutoClassifier, load_model, save_model
from omiclass.cli import main
from tests.omiclass.cohorts import cohort, each_estimator

(X, Y), (NEW, TRUTH) = cohort(), cohort((30, 30), seed=1)
MODEL = AutoClassifier().fit(X, Y)
GENES = np.arange(200)
# This lab measures every gene a little differently, and the markers in favour of B.
SHIFT = np.random.default_rng(55).normal(0, 1, 200) + 2 * (GENES % 10 == 1) - 2 * (GENES % 10 == 0)
LOCAL, LOCAL_Y = cohort((3, 3), seed=2)
quiet = pytest.mark.filterwarnings("ignore::UserWarning")


def top(calls):
    return calls.filter(like="prob_").max(axis=1)


def doubted(calls):
    return calls["note"].str.contains("resembles no class")


@quiet
@each_estimator
def test_a_class_that_training_lacked_is_doubted(name):
    new, truth = cohort((100, 100, 20), seed=1)
    calls = getattr(omiclass, name)().fit(X, Y).calls(new)
    known, novel = calls[truth != "C"], calls[truth == "C"]
    assert doubted(novel).all()
    assert top(novel).max() < 0.9
    assert doubted(known).mean() < 0.1
    assert (known["class"] == "UNCLASS").mean() <= 0.01


@quiet
def test_another_tissue_is_not_sure_though_it_shares_the_markers_of_a_class():
    others = np.where(GENES % 10 > 1, np.random.default_rng(3).normal(0, 1.6, 200), 0)
    calls = MODEL.calls(NEW[TRUTH == "A"] + others + 0.5 * (GENES % 10 == 0))
    on_scale = calls[~calls["note"].str.contains("mapped")]
    assert len(on_scale) > 20
    assert doubted(on_scale).all()
    assert top(on_scale).max() < 0.9


def test_a_plainly_foreign_sample_is_unclass_and_a_near_one_is_not_sure():
    own = NEW[TRUTH == "A"]
    near = own - 0.5 * (GENES % 10 == 0) + 1.5 * (GENES % 10 == 5)
    plain = own - 2 * (GENES % 10 == 0) + 2 * (GENES % 10 == 5)
    assert top(MODEL.calls(near[:3])).max() < 0.9
    calls = MODEL.calls(plain[:3])
    assert set(calls["class"]) == {"UNCLASS"}
    assert (calls["typicality"] < 1e-3).all()
    assert set(calls["candidates"]) == {""}


@quiet
@pytest.mark.parametrize("name", ["AutoClassifier", "LPSClassifier", "CCMClassifier"])
def test_choosing_among_many_features_does_not_make_true_members_atypical(name):
    def weak(size, seed):
        X, y = cohort((size, size), genes=8000, effect=0, seed=seed)
        X.loc[y == "A", X.columns[:40]] += 1
        X.loc[y == "B", X.columns[40:80]] += 1
        return X, y

    calls = getattr(omiclass, name)().fit(*weak(20, 0), False).calls(weak(100, 1)[0])
    assert (calls["typicality"] < 0.05).mean() < 0.1


@pytest.mark.parametrize("genes", [4, 20, 200])
def test_typicality_is_about_uniform_among_true_members(genes):
    model = AutoClassifier().fit(*cohort((100, 100), genes, effect=3), False)
    with pytest.warns(UserWarning, match="lacks 1 of"):
        found = model.calls(cohort((300, 300), genes, effect=3, seed=1)[0].iloc[:, :-1])
    assert_allclose(found["typicality"].quantile([0.1, 0.5]), [0.1, 0.5], atol=0.12)


@quiet
def test_another_platform_whose_markers_are_on_is_not_foreign():
    elsewhere = NEW + np.random.default_rng(50).normal(0, 1, 200) * (GENES % 10 > 1)
    calls = MODEL.calls(2**elsewhere)
    assert_array_equal(calls["class"], TRUTH)
    assert calls["typicality"].max() < 0.05
    assert doubted(calls).mean() < 0.25


def test_a_table_from_another_lab_draws_one_warning_that_changes_no_call():
    with pytest.warns(UserWarning, match="another lab.*adapt") as caught:
        calls = MODEL.calls(NEW + np.random.default_rng(50).normal(0, 0.7, 200))
    assert len(caught) == 1
    alone = MODEL.calls(NEW[:1] + np.random.default_rng(50).normal(0, 0.7, 200))
    pd.testing.assert_frame_equal(alone, calls[:1])
    # These are as far off, but each in its own direction.
    MODEL.calls(NEW + np.random.default_rng(50).normal(0, 0.5, NEW.shape))


@quiet
@each_estimator
def test_adapting_moves_the_boundary_and_leaves_the_model_alone(name, tmp_path):
    save_model(getattr(omiclass, name)().fit(X, Y), tmp_path / "model.json")
    model = load_model(tmp_path / "model.json")
    before = model.calls(NEW + SHIFT)
    save_model(model.adapt(LOCAL + SHIFT, LOCAL_Y), tmp_path / "local.json")
    after = load_model(tmp_path / "local.json").calls(NEW + SHIFT)
    assert (before["class"] == TRUTH).mean() < 0.9
    assert (after["class"] == TRUTH).mean() > 0.95
    assert doubted(after).mean() < 0.15
    pd.testing.assert_frame_equal(model.calls(NEW + SHIFT), before)


@quiet
def test_samples_of_one_class_can_adapt_and_adapting_again_starts_afresh():
    some = MODEL.adapt(LOCAL[:3] + SHIFT, LOCAL_Y[:3])
    assert some.score(NEW + SHIFT, TRUTH) > MODEL.score(NEW + SHIFT, TRUTH)
    assert "Adapted to a lab with 3 patients (A: 3, B: 0)" in some.summary()
    again, once = (one.adapt(LOCAL + SHIFT, LOCAL_Y) for one in (some, MODEL))
    assert_allclose(again.predict_proba(NEW + SHIFT), once.predict_proba(NEW + SHIFT))


def test_samples_of_the_training_lab_change_little():
    found = MODEL.adapt(LOCAL[2:4], LOCAL_Y[2:4]).predict_proba(NEW)
    assert_allclose(found, MODEL.predict_proba(NEW), atol=0.05)


def test_spectra_can_be_adapted():
    spectra, y = omiclass.load_spectra()
    for model in (AutoClassifier(), omiclass.PPCClassifier()):
        model.fit(spectra, y, spectra.index.str[:-1])
        assert model.adapt(spectra[::2], y[::2], False).score(spectra, y) > 0.9


def test_adapting_names_the_samples_that_contradict_their_labels():
    with pytest.warns(UserWarning, match=r"1 sample\(s\) \('s0'\) contradict"):
        MODEL.adapt(LOCAL + SHIFT, LOCAL_Y.mask(LOCAL_Y.index == "s0", "B"))


def test_samples_that_are_all_typical_of_another_class_are_named():
    with pytest.warns(UserWarning, match=r"3 sample\(s\) .* contradict"):
        MODEL.adapt(LOCAL[:3], ["B"] * 3)


def test_adapting_leaves_out_a_blank():
    with pytest.warns(UserWarning, match="Left out 's0'"):
        found = MODEL.adapt((LOCAL + SHIFT).mul(LOCAL.index != "s0", axis=0), LOCAL_Y)
    wanted = MODEL.adapt(LOCAL[1:] + SHIFT, LOCAL_Y[1:])
    assert_allclose(*(one.fitted_.calibration.adaptation.offset for one in (found, wanted)))


@quiet
def test_what_cannot_be_adapted_is_refused():
    for arguments, message in [
        ((LOCAL[:1], LOCAL_Y[:1]), "two usable patients"),
        ((LOCAL[:3], LOCAL_Y[:3], [1, 1, 1]), "two usable patients"),
        ((LOCAL, LOCAL_Y.replace("B", "C")), "class 'C', but the model knows only"),
        (
            (LOCAL.iloc[[0, 0]].set_axis(["a", "b"]) + np.eye(2, 200), ["A"] * 2, False),
            "two usable",
        ),
        ((LOCAL * 0, LOCAL_Y, False), "two usable patients"),
    ]:
        with pytest.raises(ValueError, match=message):
            MODEL.adapt(*arguments)
    with pytest.raises(ValueError, match="train it again"):
        omiclass.LPSClassifier(calibrate=False).fit(X, Y).adapt(LOCAL, LOCAL_Y)


@quiet
def test_no_direction_gives_away_a_small_class_or_an_outlier():
    known, y = cohort((30, 30, 2))
    known.iloc[0] += np.random.default_rng(51).normal(0, 3, 200)
    factor = np.random.default_rng(52).normal(0, 0.5, 200)
    known += np.outer(np.random.default_rng(53).normal(size=62), factor)
    test = omiclass.PLSDAClassifier(normalize="never").fit(known, y).fitted_.calibration.centroids
    residuals = (known - known.groupby(y).transform("mean")).to_numpy() / test.sds
    assert abs(np.corrcoef(test.directions[0], factor / test.sds)[0, 1]) > 0.9
    own = residuals - residuals @ np.outer(*[factor / np.linalg.norm(factor)] * 2)
    assert abs(np.corrcoef(test.directions, own)[: len(test.directions), -62:]).max() < 0.5


@quiet
def test_a_gene_that_one_local_patient_alone_has_is_not_adapted():
    local = (LOCAL + SHIFT)[2:4].copy()
    local.iloc[0, :20] = np.nan
    offset = MODEL.adapt(local, LOCAL_Y[2:4]).fitted_.calibration.adaptation.offset
    assert not offset[:20].any()
    assert offset[20:].all()


def test_priors_follow_bayes_and_make_no_doubted_call_sure():
    (known, y), (new, _) = cohort(effect=0.4), cohort(effect=0.4, seed=1)
    model = AutoClassifier().fit(known, y)
    plain, calls = model.calls(new), model.calls(new, priors={"B": 0.01, "A": 0.99})
    odds = 99 * plain["prob_A"] / plain["prob_B"]
    assert_allclose((calls["prob_A"] / calls["prob_B"])[~doubted(calls)], odds[~doubted(calls)])
    assert_array_equal(calls["class"], np.where(odds > 1, "A", "B"))
    moved = calls["class"] != plain["class"]
    assert (calls["typicality"] < plain["typicality"])[moved].mean() > 0.7
    novel = MODEL.calls(cohort((1, 1, 3), seed=1)[0][2:], priors=[999, 1])
    assert top(novel).max() < 0.9
    with pytest.raises(ValueError, match="each of the 2 classes"):
        model.calls(new, priors={"A": 0.5, "C": 0.5})


def test_candidates_are_the_fewest_classes_that_reach_90_percent():
    def cells(seed):
        X, y = cohort((10, 10, 10), effect=0, seed=seed)
        y = y.map({"A": "T/CD4", "B": "T/CD8", "C": "Mono"})
        X.loc[y == "Mono", X.columns[:40]] += 2
        X.loc[y == "T/CD4", X.columns[40:50]] += 0.7
        return X, y

    calls = AutoClassifier().fit(*cells(0)).calls(cells(1)[0], cut=0.9)
    assert set(calls["candidates"][20:]) == {"Mono"}
    unclear = calls[(calls["class"] == "UNCLASS") & ~doubted(calls)]
    assert set(unclear["candidates"]) >= {"T/CD4; T/CD8", "T/CD8; T/CD4"}
    for _, row in calls[~doubted(calls)].iterrows():
        listed = [row[f"prob_{name}"] for name in row["candidates"].split("; ")]
        assert sum(listed[:-1]) < 0.9 <= sum(listed)


@quiet
@each_estimator
def test_a_group_gets_one_call_that_replicates_make_no_surer(name):
    model = getattr(omiclass, name)().fit(X, Y)
    new = pd.concat([NEW.iloc[[0] * 5 + [1, 59]], NEW[:2] * 0], ignore_index=True)
    calls = model.calls(new, groups=["same"] * 5 + ["mixed"] * 2 + ["same", "void"])
    alone = model.calls(new)
    pd.testing.assert_series_equal(calls.loc["same"], alone.loc[0], check_names=False)
    assert calls.loc["mixed", "prob_A"] == pytest.approx(alone["prob_A"][5:7].mean())
    assert sorted(calls.loc["mixed", "candidates"].split("; ")) == ["A", "B"]
    assert "disagree" in calls.loc["mixed", "note"]
    assert calls.loc["void", "class"] == "UNCLASS"


@quiet
def test_the_commands_adapt_and_take_priors_and_groups(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    save_model(MODEL, "model.json")
    (LOCAL + SHIFT).T.to_csv("local.csv")
    LOCAL_Y.to_frame("class").to_csv("labels.csv", index_label="sample")
    (NEW + SHIFT).T.to_csv("new.csv")
    patients = pd.Series(np.arange(60) // 3, NEW.index).map("p{:02}".format)
    patients.to_frame("patient").to_csv("sheet.csv", index_label="sample")
    assert not main(["adapt", "model.json", "local.csv", "labels.csv", "-o", "local.json"])
    assert "Adapted to a lab with 6 patients" in capsys.readouterr().out
    assert '"s0"' not in Path("local.json").read_text()

    command = ["predict", "local.json", "new.csv", "--groups", "patient", "-o", "calls.csv"]
    assert main(command)
    assert "--labels" in capsys.readouterr().err
    assert not main([*command, "--labels", "sheet.csv", "--priors", "A=0.9,B=0.1"])
    model = MODEL.adapt(LOCAL + SHIFT, LOCAL_Y)
    wanted = model.calls(NEW + SHIFT, priors=[0.9, 0.1], groups=patients)
    found = pd.read_csv("calls.csv", index_col="group", keep_default_na=False)
    pd.testing.assert_frame_equal(found, wanted, check_dtype=False)
