"""`assert_matches_r` on the results that scripts/parity/saved_results.R saved."""

import lzma
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rdata

import ccm_py
import lps_py
import mpda_py
import ppc_py
from omiclass import like_r, read_r, testing, write_r
from omiclass.testing import assert_matches_r
from scripts.parity.cases import REFERENCE_OUTPUTS

RESULTS = REFERENCE_OUTPUTS / "saved" / "results.rda"


@pytest.fixture(scope="module")
def inputs():
    return read_r(RESULTS, "inputs")


def two_classes(y):
    return np.where(y == "a", "a", "other")


def ccm(train, new, y, **_):
    K = ccm_py.create_ccm(new, train)
    return {
        "K": K,
        "within": ccm_py.create_ccm(train, method="spearman"),
        "calls": ccm_py.predict_ccm(K, y),
        "scores": ccm_py.predict_ccm(K, y, ret_scores=True),
        "by_class": ccm_py.cor_by_class(train, y),
        "plotted": ccm_py.plot_ccm(K, y, index=1, no_plot=True),
    }


def prps(train, new, y, **_):
    fit = lps_py.PStraining(train, groupInfo=two_classes(y), refGroup="other", topN=6)
    return {"calls": lps_py.PStesting(fit, new), "fit": fit}


def pls(train, new, y, **_):
    X, two = train.T, two_classes(y)
    model = mpda_py.pda(two, X, max_dim=2)
    part = mpda_py.pda(two, X, max_dim=2, selected=[True, False, True, True] * 4)
    bare = mpda_py.pda(two, X.to_numpy(), max_dim=1)
    many = mpda_py.mpda(y, X, max_dim=2, n_seg=3)
    return {
        "model": model,
        "fitted": mpda_py.predict_pda(model),
        "calls": mpda_py.predict_pda(model, new.T),
        "part": part,
        "part_calls": mpda_py.predict_pda(part, new.T),
        "bare": bare,
        "bare_calls": mpda_py.predict_pda(bare, new.T.to_numpy()),
        "many": many,
        "many_calls": mpda_py.predict_mpda(many, new.T),
        "vip": mpda_py.vipCriterion(model.PLS, 2),
        "choice": mpda_py.pdaDim(two, X, max_dim=3),
        "path": mpda_py.eliminator(two, X, max_dim=2),
        "masks": mpda_py.mEliminator(y, X, max_dim=2, n_seg=3),
    }


def spectra(mz, xtr, ytr, r_quirks=True, **_):
    parms = {"span": 0.05, "smoothing_span": 0.3, "stn": 1.5, "peak_gap": 0.02}
    parms |= {"nsplits": 3, "nperms": 3}
    as_r = {"seed": ppc_py.RandomStream(2), "r_quirks": r_quirks}
    data = {"mz": mz, "xtr": xtr, "ytr": ytr, "sample_labels": [f"s{n + 1}" for n in range(12)]}
    data = ppc_py.ppc_subset_and_reshape(data, parms)
    data["peaklist"] = ppc_py.ppc_make_peaklist(data, parms)
    sites = ppc_py.ppc_make_centroid_list(data, parms)
    found = ppc_py.ppc_predict_peaks(sites, data, **as_r)
    splits = ppc_py.ppc_find_splits(sites, found, data, parms, seed=as_r["seed"])
    model = (sites, splits, data["logmz"], data["peaklist"])
    fit = ppc_py.ppc_predict(*model, **as_r)
    return {"data": data, "sites": sites, "found": found, "splits": splits, "fit": fit} | {
        "fit1": ppc_py.ppc_predict1(*model, 0.1, **as_r),
        "cv": ppc_py.ppc_cv(fit, data, parms, **as_r),
        "fdr": ppc_py.ppc_fdr(data, sites, found, splits, fit, parms, **as_r),
        "summary": ppc_py.ppc_peak_summary(sites, found, data, parms, splits),
    }


def complaint(result, name=None, path=RESULTS, **options):
    with pytest.raises(AssertionError) as caught:
        assert_matches_r(result, path, name, **options)
    return str(caught.value)


@pytest.mark.parametrize("script", [ccm, prps, pls, spectra])
def test_the_same_calls_pass_and_a_millionth_fails(inputs, script):
    assert_matches_r(script(**inputs), RESULTS, script.__name__)
    train, xtr = inputs["train"].copy(), inputs["xtr"].copy()
    train.iloc[:, 3] += 1e-6 * np.arange(len(train)).clip(max=1)
    xtr.iloc[11, 3] += 1e-6
    message = complaint(script(**inputs | {"train": train, "xtr": xtr}), script.__name__)
    assert re.search(r"differ, by up to \d.\de-0\d relative; at \[.+\]: .+, but R has ", message)
    assert "slight" in message
    assert "like_r()" not in message
    assert len(message.splitlines()) < 20


def test_a_wrong_call_is_shown_by_its_sample(inputs):
    result = ccm(**inputs)
    right = result["calls"]["s38"]
    result["calls"]["s38"] = "z"
    assert f"calls  1 of 6 differ; at ['s38']: 'z', but R has '{right}'" in complaint(result, "ccm")


def causes(message):
    return set(re.findall(r"[A-Z]+-\d+|(?:r|prps|locale)=\"[^\"]+\"", message))


def test_a_known_difference_is_named(inputs):
    assert "PPC-3" in causes(complaint(spectra(**inputs, r_quirks=False), "spectra"))
    other = ccm(**inputs) | {"K": ccm_py.create_ccm(inputs["new"], inputs["train"], "kendall")}
    assert "CCM-5" in causes(complaint(other, "ccm"))
    other = ccm(**inputs) | {"calls": ccm(**inputs)["calls"].replace("a", "b")}
    assert "CCM-3" in causes(complaint(other, "ccm"))
    with like_r():
        assert "CCM-3" not in causes(complaint(other, "ccm"))


@pytest.fixture
def against(tmp_path):
    """The causes that are named where a script's result differs from that of an R session."""

    def compare(script, **session):
        with like_r(**session):
            write_r(script(), tmp_path / "r.rds")
        return causes(complaint(script(), path=tmp_path / "r.rds"))

    return compare


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_only_causes_that_could_apply_are_named(against):
    new = read_r(RESULTS.parent / "new.rds")
    weights = read_r(RESULTS.parent / "prps_self.rds")["PRPS_pars"]["weights"].iloc[:, 0]
    labels = {"groupInfo": ["A"] * 10 + ["B"] * 10, "refGroup": "A", "topN": 8}
    with_gap = new.copy()
    with_gap.loc[weights.index[:3], "n1"] = np.nan

    def extension():
        model = lps_py.PRPSstableSLwithWeights(with_gap, weights, ratioRange=(0.4, 0.6))
        return lps_py.PRPSSLextension(model, new)

    def standardised():
        return lps_py.LPStesting(lps_py.LPStraining(new, standardization=True, **labels), new)

    def ranked():
        return lps_py.LPStraining(with_gap, weightMethod="MannWhitneyU", **labels)

    assert against(extension) == {"PRPS-7", 'prps="1.0.0"'}
    assert against(standardised) == {"PRPS-39"}
    assert against(ranked) == {"PRPS-1"}
    assert against(lambda: lps_py.PRPStraining(new, **labels), prps="1.0.0") == {'prps="1.0.0"'}


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_faults_of_ccm_are_named_only_where_they_can_apply(inputs, against, tmp_path):
    def spearman():
        return ccm_py.create_ccm(inputs["new"], inputs["train"][::2], "spearman")

    assert against(spearman) == {"CCM-2", "CCM-3", "CCM-4"}
    write_r(spearman() * np.nan, tmp_path / "gaps.rds")  # R's result if a training gene is absent.
    assert {"CCM-1", "CCM-9"} <= causes(complaint(spearman(), path=tmp_path / "gaps.rds"))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("options", [{"topN": 8}, {}])
def test_the_later_version_of_prps_is_named(inputs, tmp_path, options):
    def script():
        groups = two_classes(inputs["y"])
        return lps_py.PRPStraining(inputs["train"], groupInfo=groups, refGroup="a", **options)

    write_r(script(), tmp_path / "r.rds")
    with like_r(prps="1.0.0"):
        assert 'prps="1.0.0" or "1.1.0"' in complaint(script(), path=tmp_path / "r.rds")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_order_of_classes_is_named(inputs, against):
    y = np.where(inputs["y"] == "a", "control", "Tumor")
    K = ccm_py.create_ccm(inputs["new"], inputs["train"])
    named = against(lambda: ccm_py.predict_ccm(K, y, ret_scores=True), locale="en_US")
    assert named == {'locale="en_US"'}


@pytest.mark.parametrize(
    ("version", "named"), [("3.5.1", {'r="3.5"'}), ("4.2.2", set()), ("4.6.1", {'r="4.6"'})]
)
def test_the_version_of_r_is_named_where_it_matters(inputs, tmp_path, version, named):
    content = lzma.decompress(RESULTS.read_bytes())
    (path := tmp_path / "results.rda").write_bytes(
        content[:12] + bytes(map(int, version.split("."))) + content[15:]
    )
    two = two_classes(inputs["y"])
    fit = lps_py.PStraining(
        inputs["train"], groupInfo=two, refGroup="other", weightMethod="limma", topN=6
    )
    other = read_r(path, "spectra")
    other["cv"].err[0] += 0.5
    message = complaint(prps(**inputs) | {"fit": fit}, "prps", path) + complaint(
        other, "spectra", path
    )
    assert f"which R {version} wrote" in message
    assert causes(message) & {'r="3.5"', 'r="4.6"'} == named


def test_a_missing_or_extra_column_is_named(inputs):
    result = prps(**inputs)
    result["calls"] = result["calls"].rename(columns={"PS_class0": "note"})
    message = complaint(result, "prps")
    assert re.search(r"calls.PS_class0 +Python has no such column", message)
    assert re.search(r"calls.note +R has no such column", message)
    assert message.startswith("2 of ")
    assert_matches_r(result, RESULTS, "prps", ignore=["PS_class0", "calls.note"])


def test_a_known_difference_can_be_accepted(inputs):
    result = prps(**inputs)
    result["fit"].PS_pars.weights["FDR"] *= 1.0001
    for options in ({"ignore": ["FDR"]}, {"ignore": "fit.PS_pars"}, {"rtol": 1e-3}):
        assert_matches_r(result, RESULTS, "prps", **options)
    assert "weights.FDR" in complaint(result, "prps", ignore=["pValue"], rtol=1e-5)
    result["fit"].classTable.iloc[0, 0] += 1
    assert "classTable" in complaint(result, "prps", rtol=0.9)
    with pytest.raises(ValueError, match="'PS_par', but the result has no such field"):
        assert_matches_r(result, RESULTS, "prps", ignore=["PS_par"])
    with pytest.raises(ValueError, match="nothing to compare"):
        assert_matches_r(result, RESULTS, "prps", ignore=["fit", "calls"])


def test_each_named_difference_is_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs" / "differences.md").read_text(encoding="utf-8")
    rows = re.findall(r"[A-Z]+-\d+", Path(testing.__file__).read_text(encoding="utf-8"))
    assert len(rows) > 15
    assert [row for row in rows if f"| {row} |" not in manual] == []


@pytest.mark.parametrize("wrong", [None, 3, "text", [], {}, pd.DataFrame([[1.0]]), {"fit": [1]}])
def test_another_kind_of_result_fails_plainly(wrong):
    assert re.search("but R has|no such field", complaint(wrong, "prps"))


def test_the_order_of_samples_in_corrects_is_free_but_not_their_values(inputs):
    result = pls(**inputs)
    result["choice"].Corrects.iloc[0, 0] ^= True
    assert "choice.Corrects" in complaint(result, "pls")


def test_an_empty_file_proves_nothing(tmp_path):
    rdata.write_rds(tmp_path / "empty.rds", [])
    with pytest.raises(ValueError, match="nothing to compare"):
        assert_matches_r([], tmp_path / "empty.rds")


def test_models_fitted_in_r_predict_in_python(inputs):
    new, y = inputs["new"].T.iloc[:, ::-1], inputs["y"]
    r = read_r(RESULTS, "ccm")
    assert_matches_r(r | {"calls": ccm_py.predict_ccm(r["K"], y)}, RESULTS, "ccm")

    r = read_r(RESULTS, "pls")
    again = {
        "fitted": mpda_py.predict_pda(r["model"]),
        "calls": mpda_py.predict_pda(r["model"], new),
        "part.calls": mpda_py.predict_pda(r["part"], new),
        "bare.calls": mpda_py.predict_pda(r["bare"], inputs["new"].T),
        "many.calls": mpda_py.predict_mpda(r["many"], new),
        "vip": mpda_py.vipCriterion(r["model"].PLS, 2),
    }
    assert_matches_r(r | again, RESULTS, "pls")
    by_position = mpda_py.predict_pda(r["part"], inputs["new"].T.to_numpy())
    np.testing.assert_allclose(by_position[1].Posteriors, again["part.calls"][1].Posteriors)
    assert "3 pairs" in repr(r["many"])

    r = read_r(RESULTS, "spectra")
    model = (r["sites"], r["splits"], r["data"]["logmz"], r["data"]["peaklist"])
    assert_matches_r(r | {"fit1": ppc_py.ppc_predict1(*model, 0.1)}, RESULTS, "spectra")


def test_results_read_from_r_can_be_drawn():
    models, r = read_r(RESULTS, "pls"), read_r(RESULTS, "spectra")
    figures = [
        mpda_py.plot_pda(models["part"]),
        mpda_py.plot_mpda(models["many"]),
        ppc_py.ppc_plotcv(r["cv"]),
        ppc_py.ppc_plotfdr(r["fdr"]),
    ]
    assert all(figure.axes[0].has_data() for figure in figures)


def test_a_selection_for_each_pair_gets_its_hint(inputs):
    result = read_r(RESULTS, "pls")
    masks = mpda_py.mEliminator(inputs["y"], inputs["train"].T, max_dim=2, n_seg=3)
    assert "MPDA-15" in causes(complaint(result | {"masks": ~masks}, "pls"))
