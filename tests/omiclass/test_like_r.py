"""`like_r`, and the warnings of where the ports depart from R. R's own numbers are stored cases."""

import inspect
import re
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import ccm_py
import lps_py
import mpda_py
import omiclass
import ppc_py
from omiclass import RDifferenceWarning, like_r
from tests.lps_py.labelled import GROUPS, W, X, apply, simulated, train, x_with
from tests.mpda_py.data import simulate

FUNCTIONS = [
    function
    for port in (ccm_py, lps_py, mpda_py, ppc_py)
    for name in port.__all__
    if inspect.isfunction(function := getattr(port, name))
]
GAPPY = x_with("g1", "s2", np.nan)
REPEATS = X.set_axis(["g1", "g1", "g3"])


def two_classes(labels=("Tumor", "control")):
    codes, values = simulate(23, 6)
    return np.array(labels)[codes], values


def biserial(**options):
    return train("LPS", GAPPY, weightMethod="MannWhitneyU", **options).LPS_pars.weights.iloc[0, 0]


def test_an_argument_in_the_call_wins():
    right, wrong = biserial(r_quirks=False), biserial(r_quirks=True)
    data, groups = simulated(0)
    with like_r(r="4.6", prps="1.0.0"):
        assert biserial(FDRcut=None, r_version="4.2") == wrong != right
        assert biserial(FDRcut=None, r_version="4.2", r_quirks=False) == right
        assert len(train("LPS", data, groups).LPS_pars.weights) < 20
        by_position = lps_py.LPStraining(data, False, None, groups, None, None, None)
        assert len(by_position.LPS_pars.weights) == 20


def test_testing_standardises_only_when_told_to():
    fit = train("LPS", standardization=True)
    with pytest.warns(UserWarning, match="trained with|6 sds"):
        raw = apply("LPS", fit, standardization=False)
    with like_r():
        with pytest.warns(UserWarning, match="6 sds"):
            assert apply("LPS", fit).equals(raw)
        told = apply("LPS", fit, standardization=True)
    with pytest.warns(RDifferenceWarning, match="PRPS-39.*like_r"):
        assert told.equals(apply("LPS", fit))


def first_class():
    return next(iter(ccm_py.cor_by_class(X, ["a", "B"] * 4)))


def test_blocks_nest_end_on_an_error_and_keep_to_their_thread():
    with like_r(locale="en_US"), ThreadPoolExecutor(1) as other:
        with pytest.raises(ZeroDivisionError), like_r():
            _ = first_class() == "B" and 1 / 0
        assert first_class() == "a"
        assert other.submit(first_class).result() == "B"
    assert first_class() == "B"


@pytest.mark.parametrize("options", [{"r": 4.2}, {"r": "new"}, {"prps": "1.0"}, {"locale": "de"}])
def test_an_unknown_session_is_refused(options):
    with pytest.raises(ValueError, match=f"^{next(iter(options))} is"), like_r(**options):
        pass


def test_prps_1_0_0_gives_no_score_where_a_tail_underflows():
    data, groups = simulated(0, samples=400)
    with like_r(prps="1.0.0"):
        fit = train("PRPS", data.mul(np.where(groups == "a", 1e-3, 1)), groups)
        with pytest.warns(UserWarning, match="6 sds"):
            calls = apply("PRPS", fit, data.iloc[:, :3] + 100)
    assert calls.score.isna().all()
    assert (calls["class"] == "UNCLASS").all()


@pytest.mark.parametrize(
    ("row", "call"),
    [
        ("CCM-2", lambda: ccm_py.create_ccm(GAPPY, GAPPY, "spearman")),
        ("CCM-3", lambda: ccm_py.create_ccm(X, X[:2], "spearman")),
        ("CCM-4", lambda: ccm_py.create_ccm(REPEATS, REPEATS)),
        ("PRPS-1", biserial),
        ("PRPS-2", lambda: train("PS", weights=-W)),
    ],
)
def test_a_quirk_gives_one_warning_at_the_callers_line(row, call):
    with warnings.catch_warnings(record=True, action="always") as caught:
        call()
        with like_r():
            call()
    [warning] = [one for one in caught if one.category is RDifferenceWarning]
    assert re.search(f"{row}.*like_r", str(warning.message))
    assert "tests" in warning.filename


def test_the_lost_p_values_of_r_4_6_give_a_warning():
    falling, groups = pd.DataFrame([-np.arange(120.0)] * 2), np.arange(120) >= 60
    with pytest.warns(RDifferenceWarning, match="PRPS-38"):
        train("LPS", falling, groups, weightMethod="MannWhitneyU", r_version="4.6")


def test_a_value_by_position_is_refused_where_the_order_is_in_doubt():
    y, values = two_classes()
    for call in (
        lambda: mpda_py.pda(y, values, prior=[1, 4]),
        lambda: mpda_py.predict_pda(mpda_py.pda(y, values), prior=[0.2, 0.8]),
        lambda: mpda_py.mpda(["x", "x", *y[2:]], values, selected=np.eye(3, 6)),
    ):
        with pytest.raises(ValueError, match=r"by position.*names.*Categorical.*like_r"):
            call()


def test_names_a_categorical_or_like_r_settle_the_order():
    y, values = two_classes()
    models = [
        mpda_py.pda(y, values, prior={"control": 1, "Tumor": 4}),
        mpda_py.pda(pd.Categorical(y, ["control", "Tumor"]), values, prior=[1, 4]),
        mpda_py.pda(pd.Categorical(y), values, prior=[4, 1]),
    ]
    for locale, prior in ("en_US", [1, 4]), ("C", [4, 1]):
        with like_r(locale=locale):
            models.append(mpda_py.pda(y, values, prior=prior))
    assert [model.LDA[0].prior["Tumor"] for model in models] == pytest.approx([0.8] * 5)
    assert mpda_py.pda(y, values, prior=[1, 1]).LDA[0].prior["Tumor"] == 0.5


def test_the_order_gives_one_warning_where_it_moves_folds_or_ties():
    y, values = two_classes()
    with pytest.warns(RDifferenceWarning, match="folds") as caught:
        mpda_py.eliminator(y, values)
    assert len(caught) == 1
    with pytest.warns(RDifferenceWarning, match="tie"):
        ccm_py.predict_ccm([[0.5, 0.5]], ["Tumor", "control"])
    assert ccm_py.predict_ccm([[0.5, 0.6]], ["Tumor", "control"]).item() == "control"
    assert mpda_py.pdaDim(*two_classes(("Control", "tumor"))).Dimension >= 1


@pytest.mark.parametrize(
    ("function", "flag"),
    [
        pytest.param(function, name, id=f"{function.__name__} {name}")
        for function in FUNCTIONS
        if function.__name__ not in ("ppc_load", "ppc_train")  # They first need real data.
        for name, parameter in inspect.signature(function).parameters.items()
        if "bool" in str(parameter.annotation) or name == "verbose"
    ],
)
def test_a_flag_refuses_text(function, flag):
    with pytest.raises(TypeError, match=f"{flag} is 'FALSE'; give True or False"):
        function(**{flag: "FALSE"})


@pytest.mark.parametrize("function", [one for one in FUNCTIONS if "lps_py" in one.__module__])
def test_the_help_of_prps_describes_each_argument(function):
    described = " ".join(re.findall(r"^(.*) : .*\n    \S", inspect.getdoc(function), re.MULTILINE))
    assert set(inspect.signature(function).parameters) <= set(re.findall(r"\w+", described))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("AutoClassifier", {}),
        ("CCMClassifier", {"method": "spearman"}),
        ("PRPSClassifier", {"weight_method": "MannWhitneyU"}),
        ("PSClassifier", {"weight_method": "MannWhitneyU"}),
        ("PLSDAClassifier", {"prior": [1, 4]}),
        ("PPCClassifier", {}),
    ],
)
def test_the_estimators_ignore_like_r_and_give_none_of_its_warnings(name, options):
    if name == "PPCClassifier":
        data, y = omiclass.load_spectra()
        data = data.iloc[:, ::8]
    else:
        data, y = simulated(0, genes=60, samples=23, gaps=0.02)
        data = data.T + 5 * np.outer(y == "b", np.arange(60) < 10)
    y = np.where(y == y.iloc[0], "Tumor", "control")

    def answers():
        with warnings.catch_warnings(action="ignore"):
            warnings.simplefilter("error", RDifferenceWarning)
            model = getattr(omiclass, name)(**options).fit(data, y)
            return model.classes_, model.predict_proba(data), model.class_scores(data)

    usual = answers()
    with like_r(r="3.5", prps="1.0.0", locale="en_US"):
        for inside, outside in zip(answers(), usual, strict=True):
            assert_array_equal(inside, outside)


def test_class_tables_follow_the_locale():
    groups = [{"a": "Tumor", "b": "control"}[group] for group in GROUPS]
    assert list(train("LPS", X, groups).classTable) == ["control", "Tumor", "UNCLASS"]
    with like_r():
        assert list(train("LPS", X, groups).classTable) == ["Tumor", "UNCLASS", "control"]
