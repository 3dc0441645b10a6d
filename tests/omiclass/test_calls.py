"""Calls hold up on another scale, and are not sure when they should not be."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_selection import RFE, SelectFromModel

import omiclass
from tests.omiclass.cohorts import cohort, each_estimator

(X, Y), (NEW, TRUTH) = cohort(), cohort((10, 10), seed=1)
SCALES = {
    "counts": lambda x: (2**x).round(),
    "natural log": lambda x: x * np.log(2),
    "z-scores": lambda x: x.sub(x.mean(axis=1), axis=0).div(x.std(axis=1), axis=0),
    "offset": lambda x: x + 4,
}
SCORES = ["LPSClassifier", "PRPSClassifier", "PSClassifier"]
quiet = pytest.mark.filterwarnings("ignore::UserWarning")


def make(name, **settings):
    return getattr(omiclass, name)(**settings)


def sure(model, new):
    return model.predict_proba(new).max(axis=1) >= 0.9


@each_estimator
@pytest.mark.parametrize("scale", SCALES)
def test_a_sample_on_another_scale_is_mapped(name, scale):
    with pytest.warns(UserWarning, match="20 sample.*mapped onto its quantiles") as caught:
        calls = make(name).fit(X, Y).calls(SCALES[scale](NEW))
    assert len(caught) == 1
    assert_array_equal(calls["class"], TRUTH)
    assert calls["note"].str.startswith("mapped onto the training scale").all()


@quiet
@each_estimator
def test_logs_are_called_by_a_model_of_counts(name):
    assert make(name).fit((2**X).round(), Y).score(NEW, TRUTH) >= 0.9


@pytest.mark.parametrize("name", SCORES)
def test_a_sample_on_the_training_scale_is_scored_as_it_is(name):
    model, bare = (make(name, **one) for one in ({}, {"normalize": "never", "calibrate": False}))
    assert_allclose(model.fit(X, Y).raw_scores(NEW), bare.fit(X, Y).raw_scores(NEW), rtol=1e-10)
    assert set(model.calls(NEW)["note"]) == {""}


@pytest.mark.parametrize("name", ["CCMClassifier", *SCORES])
def test_always_goes_by_ranks_alone(name):
    model = make(name, normalize="always").fit(2**X, Y)
    assert model.fitted_.preparation.log
    assert_array_equal(model.predict_proba(NEW), model.predict_proba(np.exp(NEW)))
    assert model.score(NEW, TRUTH) == 1
    with pytest.raises(ValueError, match="quantiles need 20 features"):
        model.fit(X.iloc[:, :19], Y)


@quiet
def test_ranks_are_taken_over_the_genes_that_both_sides_have():
    model = omiclass.LPSClassifier(10).fit(X, Y)
    kept = X.columns[(X.mean() > 8) | X.columns.isin(model.selected_features_)]
    assert model.score(2 ** NEW[kept], TRUTH) == 1
    only = model.calls(NEW[model.selected_features_])
    assert only["note"].equals(model.calls(NEW)["note"])


@quiet
@each_estimator
def test_a_call_depends_on_its_own_sample_alone(name):
    model = make(name).fit(X, Y)
    new = pd.concat([NEW[:3], 2 ** NEW[3:6], NEW[6:7] * 0])
    new = new.mask(np.random.default_rng(0).random(new.shape) < 0.05)
    alone = pd.concat(model.calls(new.loc[[sample]]) for sample in new.index)
    pd.testing.assert_frame_equal(alone, model.calls(new), rtol=1e-10)


@each_estimator
def test_a_dozen_features_are_mapped_too(name):
    model = make(name).fit(X.iloc[:, :12], Y)
    with pytest.warns(UserWarning, match="were mapped"):
        assert model.score(2 ** NEW.iloc[:, :12], TRUTH) > 0.85


@quiet
@each_estimator
def test_a_blank_is_unclass_and_noise_is_not_sure(name):
    model = make(name).fit(X, Y)
    blanks = pd.DataFrame([[0.0], [8.0], [np.nan]] * np.ones(200), list("abc"), X.columns)
    calls = model.calls(pd.concat([blanks, NEW]))
    assert calls["class"].tolist() == ["UNCLASS"] * 3 + TRUTH.tolist()
    assert calls.columns.tolist() == [
        "class",
        "prob_A",
        "prob_B",
        "note",
        "typicality",
        "candidates",
    ]
    assert calls["note"][:3].str.contains("blank|no value").all()
    assert_allclose(model.predict_proba(blanks[:2]), 0.5, atol=1e-3)
    noise = np.random.default_rng(0).normal(8, 2, (200, 200))
    assert sure(model, noise).mean() <= 0.02


@quiet
@each_estimator
def test_a_model_of_noise_is_seldom_sure(name):
    shares = [
        sure(make(name).fit(*cohort(sizes, effect=0, seed=seed)), cohort(effect=0, seed=99)[0])
        for seed in range(8)
        for sizes in [(6, 6), (20, 20), (24, 4), (8, 8, 8)]
    ]
    assert np.mean(shares) <= 0.02


@each_estimator
def test_cut_leaves_unsure_samples_open(name):
    (X, y), (new, _) = cohort(effect=0.3), cohort(effect=0.3, seed=1)
    model = make(name).fit(X, y)
    calls, unsure = model.calls(new, cut=0.8), model.predict_proba(new).max(axis=1) < 0.8
    assert 0 < unsure.mean() < 1
    assert_array_equal(calls["class"], np.where(unsure, "UNCLASS", model.predict(new)))
    assert calls["note"][unsure].str.contains("no class reaches 0.8").all()


@each_estimator
def test_replicates_do_not_inflate_the_probabilities(name):
    (patients, y), rng = cohort((12, 12), effect=0), np.random.default_rng(0)
    X = patients.to_numpy().repeat(4, axis=0) + rng.normal(0, 0.05, (96, 200))
    y, groups = y.to_numpy().repeat(4), np.arange(96) // 4
    assert make(name).fit(X, y, groups=False).cv_accuracy_ > 0.9
    model = make(name).fit(X, y, groups)
    with pytest.warns(UserWarning, match="96 samples are copies or near copies"):
        assert make(name).fit(X, y).cv_accuracy_ == model.cv_accuracy_
    assert model.cv_accuracy_ < 0.75
    assert not sure(model, cohort(effect=0, seed=1)[0].to_numpy()).any()


@quiet
@pytest.mark.parametrize("name", [*SCORES, "PLSDAClassifier", "AutoClassifier"])
def test_a_panel_whose_genes_all_rise_together_keeps_its_signal(name):
    def panel(seed):
        X, y = cohort((15, 15, 15), genes=30, effect=0, seed=seed)
        return X.add(y.map({"A": 0, "B": 1.5, "C": 3}), axis=0), y

    (X, y), (new, truth) = panel(0), panel(1)
    ends, new_ends = y != "B", truth != "B"
    model = make(name).fit(X[ends], y[ends])
    assert model.score(new[new_ends], truth) == 1
    assert sure(model, new[new_ends]).mean() > 0.8
    assert model.score(new[truth == "C"] + 1.5, truth) == 1
    # On another scale the signal is gone for good.
    assert set(make(name).fit(X, y).calls(2**new)["class"]) == {"UNCLASS"}


@pytest.mark.parametrize("name", SCORES)
def test_a_sample_more_typical_than_the_training_samples_keeps_its_class(name):
    rng = np.random.default_rng(0)
    X = np.r_[rng.normal(0, 2, (30, 10)), rng.normal(4, 0.2, (30, 10))]
    model = make(name, normalize="never").fit(X, ["wide"] * 30 + ["narrow"] * 30)
    assert set(model.predict(rng.normal([[5], [7], [20]], 0.2, (3, 10)))) == {"narrow"}


@quiet
@each_estimator
def test_a_rare_class_is_found(name):
    new, truth = cohort((50, 50), effect=1, seed=1)
    calls = make(name).fit(*cohort((95, 5), effect=1)).predict(new)
    assert (calls == truth).groupby(truth).mean().min() > 0.7


@pytest.mark.parametrize("name", SCORES)
def test_a_rare_class_is_found_although_its_training_scores_are_inflated(name):
    new, truth = cohort((100, 100), genes=500, effect=0.6, seed=1)
    assert make(name).fit(*cohort((95, 5), genes=500, effect=0.6)).score(new, truth) > 0.9


@quiet
@each_estimator
def test_a_gap_is_an_absent_gene_and_speaks_for_no_class(name):
    model, (new, truth) = make(name).fit(*cohort((90, 10))), cohort(seed=1)
    markers = new.columns[np.arange(200) % 10 < 2][:18]
    gappy = new.drop(columns=markers).reindex(columns=new.columns)
    assert model.score(gappy, truth) > 0.95
    assert not model.explain(gappy).filter(markers).to_numpy().any()
    if name != "CCMClassifier":  # It leaves absent genes out, as R does.
        assert_allclose(model.predict_proba(gappy), model.predict_proba(gappy.dropna(axis=1)))


@quiet
@each_estimator
def test_noise_is_not_sure_where_genes_are_centred(name):
    X, y = cohort((60, 20))
    model, rng = make(name).fit(X - X.mean(), y), np.random.default_rng(0)
    assert sure(model, cohort(seed=1)[0] - X.mean()).mean() > 0.8
    for sd in (0.01, 1):
        assert sure(model, rng.normal(0, sd, (400, 200))).mean() <= 0.02


@quiet
@each_estimator
def test_a_shallower_library_is_mapped(name):
    depths = 2 ** np.random.default_rng(0).normal(0, 0.7, (40, 1))
    calls = make(name).fit((2**X * depths).round(), Y).calls((2**NEW / 10).round())
    assert calls["note"].str.contains("mapped").all()


def test_prps_keeps_a_marker_that_is_zero_throughout_one_class():
    def data(seed):
        X, y = cohort(effect=0, seed=seed)
        X.loc[y == "A", X.columns[:30]] = 0
        return X, y

    model = omiclass.PRPSClassifier().fit(*data(0))
    assert model.score(*data(1)) == 1
    assert set(model.explain(data(1)[0]).mean().nlargest(30).index) == set(X.columns[:30])


@quiet
@pytest.mark.parametrize("name", ["CCMClassifier", *SCORES])
def test_a_distant_sample_gets_a_weaker_probability(name):
    model = make(name, normalize="never").fit(X, Y)
    far = NEW + np.random.default_rng(0).normal(0, 3, 200) * (np.arange(200) % 10 > 1)
    assert model.calls(far)["typicality"].max() < 0.01
    assert model.predict_proba(far).max(axis=1).mean() < model.predict_proba(NEW).max(axis=1).mean()


@quiet
@pytest.mark.parametrize(
    ("name", "size"),
    [("CCMClassifier", 1), ("AutoClassifier", 1), *((n, 2) for n in [*SCORES, "PLSDAClassifier"])],
)
def test_tiny_classes_train_and_are_never_sure(name, size):
    new, truth = cohort((5, 5, 5), effect=4, seed=1)
    model = make(name).fit(*cohort((15, 15, size), effect=4))
    assert model.score(new, truth) == 1
    assert not sure(model, new[truth == "C"]).any()
    assert sure(model, new[truth != "C"]).any()
    assert not sure(make(name).fit(*cohort((size, size), effect=4)), new).any()


def test_calibration_changes_no_call_of_ccm():
    (X, y), (new, _) = cohort((20, 8, 5), effect=0.3), cohort((9, 9, 9), effect=0.3, seed=1)
    bare = omiclass.CCMClassifier(normalize="never", calibrate=False).fit(X, y)
    model = omiclass.CCMClassifier().fit(X, y)
    assert_allclose(model.class_scores(new), bare.class_scores(new), rtol=1e-12)
    assert_array_equal(model.classes_[model.predict_proba(new).argmax(axis=1)], bare.predict(new))
    assert not hasattr(bare, "predict_proba")


@quiet
@each_estimator
def test_feature_selectors_find_the_markers(name):
    X, y = cohort(genes=40, effect=3)
    markers = np.arange(40) % 10 < 2
    assert_array_equal(RFE(make(name), n_features_to_select=8, step=8).fit(X, y).support_, markers)
    assert SelectFromModel(make(name)).fit(X, y).get_support()[markers].all()


def test_score_takes_weights_by_name():
    model, wrong = omiclass.LPSClassifier().fit(X, Y), TRUTH.mask(TRUTH.index == "s0", "B")
    weights = pd.Series(1.0, NEW.index).mask(NEW.index == "s0", 0)
    assert model.score(NEW, wrong[::-1], sample_weight=weights[::-1]) == 1


@quiet
@each_estimator
@pytest.mark.parametrize("sizes", [(20, 20), (12, 12, 12)])
def test_the_parts_of_a_call_sum_to_its_lead(name, sizes):
    model, (new, _) = make(name).fit(*cohort(sizes)), cohort(sizes, seed=1)
    new = pd.concat([new[::4], 2 ** new[1::8]]).iloc[:, 5:]
    parts, scores = model.explain(new), np.sort(model.class_scores(new))
    assert parts.index.equals(new.index)
    assert parts.columns.equals(model.selected_features_)
    assert_allclose(parts.sum(axis=1), scores[:, -1] - scores[:, -2], rtol=1e-9)
    strongest = parts.idxmax(axis=1).str[1:].astype(int)
    assert (strongest % 10 < len(sizes)).all()


@pytest.mark.parametrize("name", SCORES)
@pytest.mark.parametrize("sign", [1, -1])
def test_a_published_signature_is_an_estimator(name, sign):
    weights = {f"g{i}": sign * (2.0 * (i % 10) - 1) for i in range(100) if i % 10 < 2}
    with pytest.warns(UserWarning, match="lacks 1 of the signature's 21"):
        model = make(name, weights=weights | {"absent": 1}).fit(X, Y)
    assert model.selected_features_.tolist() == list(weights)
    assert_array_equal(model.weights_["B"].abs(), 1)
    with pytest.warns(UserWarning, match="mapped"):
        assert model.score(2**NEW, TRUTH) == 1
    with pytest.raises(ValueError, match="lacks 10 of the signature's 20"):
        make(name, weights=weights).fit(X.iloc[:, :50], Y)


def test_a_signature_of_several_classes_has_a_column_for_each():
    X, y = cohort((10, 10, 10))
    table = pd.DataFrame(np.eye(3)[:, ::-1], ["g0", "g1", "g2"], list("CBA"))
    model = omiclass.LPSClassifier(weights=table).fit(X, y)
    assert_array_equal(model.weights_, np.eye(3))
    with pytest.raises(ValueError, match="a column for each"):
        omiclass.LPSClassifier(weights=table["A"]).fit(X, y)


def test_the_figures_show_the_call_and_the_signature():
    model = omiclass.LPSClassifier().fit(X, Y)
    figure = omiclass.plot_call(model, NEW, "s19")
    assert figure.get_suptitle().startswith("s19: B, probability")
    strongest = figure.axes[0].get_yticklabels()[-1].get_text()
    assert strongest == model.explain(NEW).loc["s19"].idxmax()
    heat = omiclass.plot_signature(model, NEW, TRUTH, top=10).axes[2]
    assert heat.images[0].get_array().shape == (10, 20)
    with pytest.raises(ValueError, match="no sample 'x'"):
        omiclass.plot_call(model, NEW, "x")
