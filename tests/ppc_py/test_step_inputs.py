"""The checks of `data`, `user_parms` and earlier results."""

import numpy as np
import pandas as pd
import pytest

import ppc_py
from ppc_py import ppc_find_splits, ppc_make_centroid_list, ppc_make_peaklist, ppc_predict
from tests.ppc_py.steps import TOY, study, train

pytestmark = pytest.mark.filterwarnings("ignore::omiclass.RDifferenceWarning")

RAW = {"mz": [1, 2, 3], "xtr": [[1, 1], [5, 6], [1, 1]]}
REFUSED = (TypeError, ValueError)


@pytest.mark.parametrize(
    ("parms", "message"),
    [
        ({"peak.gap": 1}, r"unknown key\(s\) 'peak.gap'; use .*'peak_gap'"),
        ({"peak_gap": 1, "nclust": 2}, "only one of them"),
        ({"peak_gap": np.nan}, "'peak_gap'.* finite"),
        ({"span": 2}, "3 or more"),
        ({"span": 3.5}, "whole number of points"),
        ({"smoothing_span": 201}, "at most 1"),
        ({"nsplits": 10**9}, "from 0 to 1000"),
        ({"nperms": 0}, "'nperms'"),
        ({"recluster": "FALSE"}, "True or False"),
        ({"mz_min": 5, "mz_max": 5}, "below mz_max"),
        ([("span", 3)], "give a mapping"),
    ],
)
def test_bad_settings_are_named(parms, message):
    with pytest.raises(REFUSED, match=message):
        ppc_make_peaklist(RAW, parms)


def test_none_stands_for_a_default():
    assert ppc_make_centroid_list(TOY, {"peak_gap": None, "nclust": 2}).cent.shape == (2, 4)
    assert ppc_make_centroid_list(TOY, None).peak_gap == 0.005


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (RAW | {"mz": [1, 2]}, "looks transposed"),
        (RAW | {"mz": None}, "neither 'mz' nor 'logmz'"),
        (RAW | {"logmz": [1, 2]}, "3 values of 'mz' and 2 of 'logmz'"),
        (RAW | {"mz": [1, np.nan, 3]}, r"data\['mz'\] has 1 missing"),
        (RAW | {"logmz": [1000, 2000, 3000]}, "natural logarithm"),
        (RAW | {"xtr": [1, np.inf, 1]}, "infinite"),
        ({"mz": [1]}, "no field 'xtr'"),
        (np.ones((3, 2)), "data is a ndarray"),
    ],
)
def test_bad_spectra_are_named(data, message):
    with pytest.raises(REFUSED, match=message):
        ppc_make_peaklist(data, {})


@pytest.mark.parametrize(
    ("peaklist", "message"),
    [
        (None, "store the result of ppc_make_peaklist"),
        ([], "is empty"),
        (np.array([[7.0, 1], [8, 1]]), "one peak matrix per spectrum"),
        ([[7, 1], [8, 1]], r"\[0\] has shape \(2, 1\)"),
        ([[[7, 8, 9], [1, 1, 1]]], r"has shape \(2, 3\)"),
        ([[[2147.7, 1]]], "natural logarithm"),
        ([[[7, "high"]]], "holds 'high'"),
        ([None], r"\[0\] is a NoneType"),
    ],
)
def test_bad_peak_lists_are_named(peaklist, message):
    with pytest.raises(REFUSED, match=message):
        ppc_make_centroid_list({"peaklist": peaklist}, {})


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"ytr": list("aab")}, "3 labels for 4 samples"),
        ({"ytr": ["a", None, "b", "b"], "sample_labels": list("stuv")}, r"missing label .*\('t'\)"),
        ({"sample_labels": ["s"]}, "1 labels for 4 spectra"),
    ],
)
def test_bad_labels_are_named(fields, message):
    with pytest.raises(ValueError, match=message):
        train(TOY | fields)


def test_results_of_different_runs_do_not_mix():
    toy, other = train(), train(study(), {})
    with pytest.raises(ValueError, match=r"peak_fit\['ht'\] has shape .* 3 x any"):
        ppc_find_splits(toy.sites, other.found, TOY, {})
    with pytest.raises(ValueError, match="the same sites and spectra"):
        ppc_predict(toy.sites, other.splits, [7], TOY["peaklist"])
    with pytest.raises(ValueError, match="centroid_fit has no field 'cent'"):
        ppc_predict(toy.splits, toy.sites, [7], TOY["peaklist"])
    with pytest.raises(ValueError, match="counted from 0"):
        ppc_predict(toy.sites, {**toy.splits, "cuthat": [2, 2, 2]}, [7], TOY["peaklist"])


def test_peak_matrices_come_in_any_form():
    expected = ppc_make_centroid_list(TOY, {}).cent
    forms = [np.array(TOY["peaklist"]), [pd.DataFrame(peaks) for peaks in TOY["peaklist"]]]
    for peaklist in forms:
        np.testing.assert_array_equal(train(TOY | {"peaklist": peaklist}).sites.cent, expected)


def test_inputs_are_not_modified_and_nothing_is_printed(capsys):
    data = study()
    for array in (data["logmz"], data["ytr"], *data["peaklist"]):
        array.flags.writeable = False
    fit = train(data, {})
    for array in (fit.sites.cent, fit.found.ht, fit.splits.prhat, fit.splits.cutpoints):
        array.flags.writeable = False
    predicted = ppc_predict(*fit.model, data["peaklist"])
    ppc_py.ppc_cv(predicted, data, {})
    ppc_py.ppc_fdr(data, fit.sites, fit.found, fit.splits, predicted, {})
    ppc_py.ppc_peak_summary(fit.sites, fit.found, data, {}, fit.splits)
    assert capsys.readouterr() == ("", "")
