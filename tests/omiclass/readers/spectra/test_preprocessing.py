"""The preprocessing, through the transformer and through `ppc_train`."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks
from sklearn.utils.estimator_checks import parametrize_with_checks

from omiclass import AutoClassifier, PPCClassifier, SpectrumPreprocessor
from omiclass.core.axis import find_axis, holds_spectra
from omiclass.core.samples import as_samples
from omiclass.core.spectra import fit_spectrum_step
from ppc_py import ppc_train
from scripts.benchmark.workloads.spectra import planted_spectra

X, Y = planted_spectra(40)
NEW, TRUTH = planted_spectra(40, seed=1)


@pytest.fixture(scope="module")
def fitted():
    return SpectrumPreprocessor().fit(X)


def as_data(spectra, labels=None):
    return {"xtr": spectra.T, "mz": spectra.columns, "ytr": labels}


@pytest.mark.filterwarnings("ignore:.*should get no call")
@parametrize_with_checks([SpectrumPreprocessor()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:.*(should get no call|feature names)")
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_get_feature_names_out_error,
        estimator_checks.check_transformer_get_feature_names_out,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_global_output_transform_pandas,
        estimator_checks.check_set_output_transform_polars,
    ],
)
def test_scikit_learn_checks_of_names_and_output(check):
    check("SpectrumPreprocessor", SpectrumPreprocessor())


def test_fitting_gives_what_transforming_gives_even_with_short_spectra():
    short = X.copy()
    short.iloc[3, :200] = np.nan
    preprocessor = SpectrumPreprocessor()
    assert_allclose(preprocessor.fit_transform(short), preprocessor.transform(short), atol=1e-12)


def test_the_intensity_does_not_matter_nor_do_the_other_spectra(fitted):
    assert_allclose(fitted.transform(NEW[:1] / 2), fitted.transform(NEW)[:1], atol=1e-12)


@pytest.mark.parametrize("drift", [-0.008, 0.0003, 0.003])
def test_a_drift_is_undone(fitted, drift):
    moved = fitted.transform(NEW.set_axis(NEW.columns * (1 + drift), axis=1))
    assert moved.corrwith(fitted.transform(NEW), axis=1).min() > 0.97


def test_windows_follow_the_peaks_and_not_the_number_of_points(fitted):
    coarse, fine = fitted.step_.parts[0], SpectrumPreprocessor().fit(planted_spectra(9, 16_000)[0])
    assert fine.step_.parts[0].baseline == pytest.approx(coarse.baseline, rel=0.25)
    assert SpectrumPreprocessor(baseline=300).fit(X).step_.parts[0].baseline == 300


def test_a_pipeline_calls_spectra_on_another_grid():
    pipeline = make_pipeline(SpectrumPreprocessor(), LogisticRegression()).fit(X, Y)
    assert pipeline.score(*planted_spectra(40, points=9000, seed=1)) > 0.9


def test_peak_lists_are_refused_by_a_model_of_raw_spectra(fitted):
    with pytest.raises(ValueError, match="trained on raw spectra, but the new ones are peak lists"):
        fitted.transform(pd.DataFrame([[1.0, 2, 3]], columns=[1500.5, 2200.1, 9000.7]))


def test_ppc_train_calls_halved_and_drifted_spectra():
    changed = (NEW / 2).set_axis(NEW.columns * 1.004, axis=1)
    assert (ppc_train(as_data(X, Y)).predict(as_data(changed)) == TRUTH).mean() > 0.9


def test_ppc_train_leaves_out_blanks_and_gives_them_no_class():
    spoiled = X.copy()
    spoiled.iloc[0], spoiled.iloc[1] = 0, np.random.default_rng(0).poisson(20, X.shape[1])
    spoiled.iloc[2] = np.nan
    with pytest.warns(UserWarning, match=r"out of training: 's0', 's1', 's2' \(blank"):
        model = ppc_train(as_data(spoiled, Y))
    assert model.data["sample_labels"] == list(X.index[3:])
    assert list(model.data["ytr"]) == list(Y[3:])
    with pytest.warns(UserWarning, match="get no class: 's0', 's1'"):
        assert model.predict(as_data(spoiled[:2])).tolist() == ["UNCLASS"] * 2


def test_noise_makes_no_peaks():
    model = ppc_train(as_data(X, Y))
    assert np.median([len(peaks) for peaks in model.data["peaklist"]]) < 20
    assert 6 <= len(model.peaks) < 12


def test_minht_stays_in_the_units_of_the_instrument():
    model = ppc_train(as_data(X * 1e4, Y), {"minht": 5000})
    assert (model.predict(as_data(NEW * 1e4)) == TRUTH).mean() > 0.9


def test_replicates_stay_in_one_fold():
    groups = np.arange(40) // 4 * 2 + np.arange(40) % 2
    folds = ppc_train(as_data(X, Y), groups=groups).cv.folds
    assert sorted(np.concatenate(folds)) == list(range(40))
    assert sum(len(set(groups[fold])) for fold in folds) == 20


def test_listed_peaks_meet_in_common_columns():
    mz = np.array([2000.1, 2000.9, 2001.2, 3000.2, 3000.4, 3001.3])
    data = as_samples(pd.DataFrame(np.tile(np.diag([1.0, 2, 3]), 2), columns=mz))
    step, prepared = fit_spectrum_step(data, find_axis(data.columns), peaks=True)
    assert_allclose(prepared.values, [[1, 1], [2, 2], [3, 3]])
    new = step.prepare(as_samples(pd.DataFrame([[5, 0], [0, 5]], columns=[3002.5, 4000.5])))
    assert_allclose(new.values, [[0, 5], [0, 0]])
    assert [bool(fault) for fault in new.faults] == [False, True]


IDS = np.arange(4000) + 7


@pytest.mark.parametrize(
    ("labels", "name", "expected"),
    [
        (IDS, None, False),
        (IDS.astype(str), "gene", False),
        ([*IDS[1:].astype(str), "226.1"], None, False),
        ([f"{7 * i}{end}" for i in IDS[:1000] for end in ("", ".1", ".2", ".3")], None, False),
        (IDS, "mz", True),
        (IDS.astype(str), "M/Z", True),
        (IDS / 2, None, True),
        (X.columns.astype(str), None, True),
    ],
)
def test_names_and_labels_say_what_is_a_spectrum_and_smooth_values_do_not(labels, name, expected):
    assert holds_spectra(as_samples(X.set_axis(pd.Index(labels, name=name), axis=1))) == expected


def test_numbered_genes_give_the_model_of_named_ones():
    numbered = X.iloc[:, :300].set_axis(IDS[:300].astype(str), axis=1)
    tables = numbered, numbered.add_prefix("g")
    assert_allclose(*(AutoClassifier().fit(one, Y).predict_proba(one) for one in tables))


def test_a_centred_table_is_not_taken_for_peak_heights():
    table = pd.DataFrame(np.random.default_rng(0).random((9, 3)), columns=[90.1, 130.2, 400.7])
    assert holds_spectra(as_samples(table))
    assert not holds_spectra(as_samples(table - 0.5))


def test_a_baseline_below_zero_keeps_its_peaks():
    low, lower = (SpectrumPreprocessor().fit_transform(X - X.max(axis=None) * k) for k in (1, 2))
    assert_allclose(low, lower, atol=1e-5)
    assert low.corrwith(SpectrumPreprocessor().fit_transform(X), axis=1).min() > 0.9


@pytest.mark.parametrize("classifier", [AutoClassifier, PPCClassifier])
def test_a_smoothed_blank_and_a_foreign_spectrum_get_no_call(classifier):
    noise = np.random.default_rng(0).normal(100, 10, X.shape[1] + 14)
    blank = np.convolve(noise, np.hanning(15), "valid")
    new = pd.DataFrame(
        [NEW.iloc[0].to_numpy(), blank, NEW.iloc[0].to_numpy()[::-1]], columns=X.columns
    )
    with pytest.warns(UserWarning, match="should get no call"):
        calls = classifier().fit(X, Y).calls(new)
    assert calls["class"].tolist() == [TRUTH.iloc[0], "UNCLASS", "UNCLASS"]


def test_a_smoothed_blank_is_left_out_of_training():
    known, noise = X.copy(), np.random.default_rng(0).normal(100, 10, X.shape[1] + 8)
    known.iloc[3] = np.convolve(noise, np.ones(9) / 9, "valid")
    with pytest.warns(UserWarning, match="Left 1 of the spectra out of training: 's3'"):
        ppc_train(as_data(known, Y))
