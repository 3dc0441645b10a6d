"""Small panels of genes, and what any model does with a few genes or with reversed values."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import omiclass
from omiclass import AutoClassifier, LPSClassifier, evaluate, load_model, save_model
from omiclass.cli import main
from tests.omiclass.cohorts import cohort, each_estimator

pytestmark = pytest.mark.filterwarnings("ignore:.*(training scale|another lab)")

X, Y = cohort((20, 20, 20), effect=2)
NEW, TRUTH = cohort((20, 20, 20), effect=2, seed=1)
MODEL = AutoClassifier(top_n=12).fit(X, Y)
PANEL = NEW[MODEL.selected_features_]
SHIFTS = np.random.default_rng(0).normal(0, 3, (len(NEW), 1))


def one_way(seed):
    """Two classes, whose 30 markers are all far higher in the second."""
    values, y = cohort((25, 25), genes=600, effect=0, seed=seed)
    values.loc[y == "B", values.columns[:30]] += 4
    return values, y


def right(model, values, truth=TRUTH):
    return (model.calls(values)["class"] == truth).mean()


def test_a_panel_has_the_size_asked_for_and_needs_no_other_gene():
    assert len(MODEL.selected_features_) == 12
    assert right(MODEL, PANEL) > 0.95
    assert_allclose(MODEL.predict_proba(PANEL), MODEL.predict_proba(NEW))
    assert len(AutoClassifier(top_n=25).fit(X.iloc[:, :8], Y).selected_features_) == 8


@pytest.mark.parametrize("size", [0, 1, 2.5, "ten"])
def test_a_bad_size_is_refused(size):
    with pytest.raises((ValueError, TypeError), match="top_n"):
        AutoClassifier(top_n=size).fit(X, Y)


@pytest.mark.parametrize("values", [PANEL + SHIFTS, PANEL - 35, PANEL * np.log10(2)])
def test_neither_a_shift_nor_the_base_of_the_logs_changes_a_probability(values):
    assert_allclose(MODEL.predict_proba(values), MODEL.predict_proba(PANEL))


def test_amounts_are_called_alike_in_any_unit():
    amounts = 2**PANEL
    assert right(MODEL, amounts) > 0.95
    for values in (amounts * 10 ** abs(SHIFTS), amounts.div(amounts.sum(axis=1), axis=0)):
        assert_allclose(MODEL.predict_proba(values), MODEL.predict_proba(amounts))


def test_shallow_counts_with_zeros_are_called():
    counts = (2**PANEL).div((2**PANEL).sum(axis=1), axis=0).mul(200).round()
    assert (counts == 0).any(axis=None)
    assert right(MODEL, counts) > 0.85


def test_a_panel_that_was_trained_on_counts_calls_minus_ct():
    model = AutoClassifier(top_n=12).fit((2**X).round(), Y)
    assert right(model, NEW[model.selected_features_] - 35 + SHIFTS) > 0.95


def test_a_failed_well_leaves_the_call_free_of_shifts():
    values = PANEL.mask(np.eye(12, dtype=bool)[np.arange(len(PANEL)) % 12])
    assert right(MODEL, values) > 0.9
    assert_allclose(MODEL.predict_proba(values - 30), MODEL.predict_proba(values))


@pytest.mark.filterwarnings("ignore:.*are missing")
def test_a_protein_that_one_class_lacks_counts_and_is_saved(tmp_path):
    (values, y), (new, truth) = cohort(effect=0), cohort(effect=0, seed=1)
    values.loc[y == "A", "g7"] = new.loc[truth == "A", "g7"] = np.nan
    save_model(AutoClassifier(top_n=6).fit(values, y), tmp_path / "panel.json")
    assert right(load_model(tmp_path / "panel.json"), new, truth) > 0.75


def test_two_genes_make_a_panel():
    model = AutoClassifier(top_n=2).fit(*cohort(effect=2))
    new, truth = cohort(effect=2, seed=1)
    assert right(model, new - 30, truth) > 0.9


def test_a_code_among_logs_decides_no_call():
    with pytest.warns(UserWarning, match="far outside"):
        calls = MODEL.calls(PANEL.assign(**{PANEL.columns[0]: 9999}))
    assert (calls["class"] == TRUTH).mean() > 0.9
    assert calls["note"].str.contains("far outside").all()


def test_a_blank_gets_no_call():
    with pytest.warns(UserWarning, match="are constant"):
        assert MODEL.calls(PANEL.iloc[:1] * 0 - 41)["class"].tolist() == ["UNCLASS"]


def test_on_shuffled_labels_the_stated_accuracy_is_chance():
    values, y = cohort((20, 20), genes=1000)
    rng = np.random.default_rng(0)
    models = [AutoClassifier(top_n=25).fit(values, rng.permutation(y)) for _ in range(20)]
    assert np.mean([model.cv_accuracy_ for model in models]) == pytest.approx(0.5, abs=0.07)


def test_the_list_gives_each_marker_its_direction():
    markers = [gene for gene in MODEL.panel_.index if int(gene[1:]) % 10 < 3]
    assert len(markers) >= 9
    for gene in markers:
        up = MODEL.panel_.loc[gene, ["A", "B", "C"]] == "up"
        assert np.flatnonzero(up).tolist() == [int(gene[1:]) % 10]


def test_a_panel_is_saved_explained_and_adapted(tmp_path):
    save_model(MODEL, tmp_path / "panel.json")
    model = load_model(tmp_path / "panel.json")
    pd.testing.assert_frame_equal(model.calls(PANEL), MODEL.calls(PANEL))
    pd.testing.assert_frame_equal(model.panel_, MODEL.panel_)
    second, first = np.sort(model.class_scores(PANEL))[:, -2:].T
    assert_allclose(model.explain(PANEL).sum(axis=1), first - second)
    # This lab's probes for the markers of class A read high.
    lab = PANEL - 30 + 2.5 * (model.panel_["A"] == "up")[PANEL.columns]
    local = np.arange(len(lab)) % 20 < 3
    adapted = model.adapt(lab[local], TRUTH[local])
    assert right(model, lab[~local], TRUTH[~local]) < 0.8
    assert right(adapted, lab[~local], TRUTH[~local]) > 0.9


def test_a_panel_of_spectra_and_the_strongest_line_name_distinct_peaks():
    rng, y = np.random.default_rng(0), np.arange(30) % 2
    mz, peaks = np.linspace(2000, 6000, 2000), np.arange(2300, 5800, 300)
    heights = rng.lognormal(4, 0.2, (30, len(peaks)))
    heights[y == 1, 3] *= 4
    values = heights @ np.exp(-(((mz - peaks[:, None]) / 8) ** 2)) + rng.uniform(5, 6, (30, 2000))
    spectra = pd.DataFrame(values, columns=pd.Index(mz, name="mz"))
    model = AutoClassifier(top_n=5).fit(spectra, y)
    assert np.diff(model.selected_features_).min() > 100
    assert abs(model.panel_.index[0] - peaks[3]) < 5
    line = AutoClassifier().fit(spectra, y).summary().split("Strongest: ")[1]
    assert np.diff(sorted(map(float, line.split(", ")[:4]))).min() > 30


def test_a_signature_that_moves_one_way_is_not_placed_by_its_own_ranks():
    model, (new, truth) = LPSClassifier(top_n=25).fit(*one_way(0)), one_way(1)
    counts, own = (30 * 2**new).round(), model.selected_features_
    assert right(model, counts, truth) == 1
    with pytest.warns(UserWarning, match=r"train for this panel with AutoClassifier\(top_n"):
        assert set(model.calls(counts[own])["class"]) == {"UNCLASS"}
    with pytest.raises(ValueError, match="train for this panel"):
        model.predict(counts[own])


@pytest.mark.parametrize("genes", [15, 19, 20, 21])
@pytest.mark.parametrize("make", [AutoClassifier, LPSClassifier])
def test_few_genes_on_another_scale_are_called_right_or_not_at_all(make, genes):
    model = make().fit(X.iloc[:, :genes], Y)
    calls = model.calls(NEW.iloc[:, :genes] - 14)["class"]
    assert (calls == TRUTH).mean() > 0.8
    (values, y), (new, _) = one_way(0), one_way(1)
    calls = make().fit(values.iloc[:, :genes], y).calls(new.iloc[:, :genes] - 14)["class"]
    assert set(calls) == {"UNCLASS"}


@each_estimator
@pytest.mark.parametrize("genes", [15, 200])
def test_ct_values_get_no_call(name, genes):
    model = getattr(omiclass, name)().fit(X.iloc[:, :genes], Y)
    with pytest.warns(UserWarning, match="Ct values"):
        calls = model.calls(14 - NEW.iloc[:, :genes])
    assert set(calls["class"]) == {"UNCLASS"}
    assert calls["note"].str.contains("Ct values").all()


def test_a_signature_reversed_within_the_training_range_gets_no_call():
    model, (new, _) = LPSClassifier(top_n=15).fit(*one_way(0)), one_way(1)
    with pytest.warns(UserWarning, match="Ct values"):
        assert set(model.calls(19 - new[model.selected_features_])["class"]) == {"UNCLASS"}


def test_a_panel_refuses_ct_values_but_not_gene_centred_ones():
    with pytest.warns(UserWarning, match="Ct values"):
        assert set(MODEL.calls(35 - PANEL)["class"]) == {"UNCLASS"}
    assert right(AutoClassifier(top_n=12).fit(X - X.mean(), Y), NEW - NEW.mean()) > 0.95


def test_sizes_that_share_their_work_give_what_each_gives_alone():
    result = evaluate(X, Y, AutoClassifier(), top_n=[30, 2, 12], n_splits=5)
    alone = evaluate(X, Y, AutoClassifier(top_n=12), n_splits=5)
    assert_allclose(result.overall.loc[12].astype(float), alone.overall.iloc[0].astype(float))
    assert result.sizes["clearly_behind"].to_dict() == {2: True, 12: False, 30: False}
    assert result.smallest_size == 12
    assert "not clearly behind the best is 12" in str(result)
    assert result.plot().axes[0].lines[0].get_xdata().tolist() == [2, 12, 30]
    with pytest.raises(ValueError, match="one AutoClassifier"):
        evaluate(X, Y, LPSClassifier(), top_n=[5, 10])


def test_from_a_cohort_to_qpcr_calls_on_the_command_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X.T.to_csv("cohort.csv")
    Y.rename("class").to_csv("samples.csv", index_label="sample")
    allowed = X.columns.difference(MODEL.selected_features_)
    (tmp_path / "probes.txt").write_text("\n".join(allowed))
    cohort = "cohort.csv samples.csv --features probes.txt"

    assert not main(f"evaluate {cohort} --top-n 12,3 --splits 5 -o sizes.csv".split())
    assert pd.read_csv("sizes.csv")["top_n"].tolist() == [3, 12]
    assert not main(f"train {cohort} --top-n 12 -o panel.json --chosen genes.csv".split())
    genes = pd.read_csv("genes.csv", index_col=0).index
    assert len(genes) == 12
    assert genes.isin(allowed).all()

    cycles = (38 - NEW[genes] + SHIFTS / 3).T.round(2)
    wells = cycles.astype(object).mask((cycles == cycles.max()) & (cycles > 33), "Undetermined")
    assert (wells == "Undetermined").any(axis=None)
    wells.to_csv("plate.csv")
    assert not main(["predict", "panel.json", "plate.csv", "--ct", "-o", "calls.csv"])
    assert (pd.read_csv("calls.csv", index_col=0)["class"] == TRUTH).mean() > 0.9


def test_logs_of_a_few_genes_are_not_logged_again_by_a_model_of_counts():
    (values, y), (new, truth) = one_way(0), one_way(1)
    model = LPSClassifier(top_n=10).fit((2**values).round(), y)
    new = new[model.selected_features_]
    assert right(model, (2**new).round(), truth) == 1
    assert set(model.calls(new)["class"]) == {"UNCLASS"}


def test_a_code_among_cycles_is_missing():
    cycles = 38 - PANEL
    wells = cycles.eq(cycles.max(axis=1), axis=0)
    with pytest.warns(UserWarning, match="60 value.* far outside"):
        found = MODEL.predict_proba(-cycles.mask(wells, 999))
    assert_allclose(found, MODEL.predict_proba(-cycles.mask(wells)))


@pytest.mark.parametrize("size", [2, 3, 4])
def test_a_tiny_panel_calls_amounts_as_it_calls_their_logs(size):
    (values, y), (new, _) = one_way(0), one_way(1)
    model = AutoClassifier(top_n=size).fit(values, y)
    new = new[model.selected_features_]
    expected = model.predict_proba(new)
    assert_allclose(model.predict_proba(2 ** (new - 25)), expected)
    assert_allclose(model.predict_proba((2 ** (new + 20)).round()), expected, atol=1e-4)


def test_adapting_a_tiny_panel_counts_every_patient():
    assert "60 patients" in AutoClassifier(top_n=3).fit(X, Y).adapt(NEW, TRUTH).summary()
