"""The testing functions with models given as plain mappings, and their rules at the edges."""

import numpy as np
import pandas as pd
import pytest

from tests.lps_py.labelled import GROUPS, W, X, apply, each_family, train

NAMED = {"refLPSsd": 4, "testLPSsd": 4, "refLPSmean": 0, "testLPSmean": 12}


def typed(family, **pars):
    return {f"{family}_pars": pars, "labels": ("b", "a")}


@pytest.mark.parametrize("weights", [W.to_dict(), W[::-1], W.to_frame().assign(p=0.5)])
@pytest.mark.parametrize("meansds", [[12, 0, 4, 4], np.array([12, 0, 4, 4]), NAMED])
def test_a_typed_lps_signature(weights, meansds):
    table = apply("LPS", typed("LPS", weights=weights, meansds=meansds))
    assert table.score.tolist() == (W @ X).tolist()
    np.testing.assert_allclose(table.prob_test, 1 / (1 + np.exp(0.75 * (6 - W @ X))))


@pytest.mark.parametrize(
    "form",
    [
        lambda table: table.to_numpy().tolist(),
        lambda table: table.iloc[::-1, ::-1],
        lambda table: table.to_dict(),
        lambda table: table.to_dict("list"),
        lambda table: table.to_dict("index"),
        lambda table: table.T.to_dict("list"),
        lambda table: table.set_axis(["means2", "means1", "sds2", "sds1"], axis=1),
        lambda table: table.set_axis(["means1", "means2", "sds1", "sds2"], axis=1),
    ],
)
def test_a_typed_prps_signature(form):
    fit = train("PRPS", weights=W)
    pars = dict(fit.PRPS_pars, traitsmeansds=form(fit.PRPS_pars.traitsmeansds), dfs=[3, 3])
    assert apply("PRPS", typed("PRPS", **pars)).equals(apply("PRPS", fit))


@pytest.mark.parametrize("form", [dict, list, lambda midpoints: midpoints[::-1].rename("m")])
def test_a_typed_ps_signature_needs_only_midpoints(form):
    fit = train("PS", groups=list("aaabbbbb"), weights=W)
    model = typed("PS", weights=W, traits=form(fit.PS_pars.traits.meanOfGroupMeans))
    assert apply("PS", model).equals(apply("PS", fit))


@each_family
def test_without_labels_the_groups_are_found_where_r_keeps_them(family):
    fit = train(family, refGroup="b")
    as_in_r = {name: fit[name] for name in fit if name != "labels"}
    as_in_r["classCompare"] = {"positive": np.array(["a"])}
    assert apply(family, as_in_r).equals(apply(family, fit))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"meansds": [1, 2, 3]}, "meansds has 3 values"),
        ({"meansds": [1, 2, -3, 4]}, "negative sd"),
        ({"meansds": [1, 2, np.nan, 4]}, "meansds has 1 missing"),
        ({"meansds": {"m1": 1, "s1": 2, "m2": 3, "s2": 4}}, "has 'm1'.*give 'testPRPSmean'"),
        ({"traitsmeansds": {"g1": [1, 2, 1, 1], "g2": [1, 2, 1]}}, "lengths 3, 4"),
        ({"dfs": [3, 0]}, "dfs is"),
        ({"traitsmeansds": {"g1": [1, 2, 1, 1]}}, "no row for 'g2', 'g3'"),
        ({"traitsmeansds": np.ones((2, 4))}, "no row for"),
        ({"traitsmeansds": np.ones((3, 2))}, "give 'testmean'"),
        ({"traitsmeansds": np.zeros((3, 4))}, "Every feature"),
        ({"traitsmeansds": [[1, 2, 1, 1], [1, 2, -1, 1], [1, 2, 1, 1]]}, "negative sd"),
    ],
)
def test_a_mistyped_signature_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        apply("PRPS", typed("PRPS", **dict(train("PRPS", weights=W).PRPS_pars, **change)))


@pytest.mark.parametrize("labels", [None, "ab", ("a", "a"), {"a", "b"}, ("a", "b", "c")])
def test_unfit_labels_are_refused(labels):
    with pytest.raises(ValueError, match="labels"):
        apply("LPS", {"LPS_pars": train("LPS").LPS_pars, "labels": labels})


def test_the_wrong_model_or_a_transposed_matrix_is_named():
    with pytest.raises(ValueError, match="PStrainObj has no field 'PS_pars'"):
        apply("PS", train("LPS"))
    with pytest.raises(ValueError, match="looks transposed"):
        apply("LPS", train("LPS"), X.T)


def test_a_probability_at_the_cut_is_called_and_the_reference_wins():
    model = typed("LPS", weights={"g1": 1}, meansds=[8, 4, 2, 2])
    assert apply("LPS", model, classProbCut=0.5)["class"].tolist() == list("aaaaabbb")
    with pytest.warns(UserWarning, match="over 6 sds"):
        assert apply("LPS", model, X + 50, classProbCut=1)["class"].tolist() == ["b"] * 8
    with pytest.warns(UserWarning, match="Below 0.5"):
        assert apply("LPS", model, classProbCut=0.2)["class"]["s6"] == "a"


def test_a_score_of_zero_is_test_for_ps_and_reference_for_prps():
    values = [[-2, -3, -1, 1, 2, 3, 0], [-2, -3, 1, -1, 2, 3, 0]]
    table = apply("PS", typed("PS", weights=[1, 1], traits=[0, 0]), values)
    assert table.score[2:4].tolist() == [0, 0]
    assert table.class0[:6].tolist() == table["class"][:6].tolist() == list("aabbbb")
    model = typed("PRPS", weights=[1], meansds=[1, -1, 1, 1], traitsmeansds=[[1] * 4], dfs=[3, 3])
    assert apply("PRPS", model, [[2]]).loc[0, ["score", "class0"]].tolist() == [0, "a"]


def test_a_ps_batch_with_a_thin_side_is_left_uncalled():
    with pytest.warns(UserWarning, match="Every sample is UNCLASS"):
        table = apply("PS", train("PS"), X[["s1", "s2", "s8"]])
    assert table["class"].tolist() == ["UNCLASS"] * 3
    assert table.class0.tolist() == pd.Series(GROUPS)[[0, 1, 7]].tolist()


@pytest.mark.parametrize("traits", [{0: 0.5, 1: -0.5}, {"meanOfGroupMeans": {0: 0.5, 1: -0.5}}])
@pytest.mark.parametrize("weights", [{0: 1, 1: -2}, {1: -2, 0: 1}])
def test_the_keys_0_and_1_are_names(weights, traits):
    expected = apply("PS", typed("PS", weights={"g1": 1, "g2": -2}, traits=[0.5, -0.5]))
    shuffled = X.reset_index(drop=True)[::-1]
    assert apply("PS", typed("PS", weights=weights, traits=traits), shuffled).equals(expected)


def test_reordered_weights_still_find_their_positional_traits():
    fit = train("PRPS", X.to_numpy(), weights=W.tolist())
    pars = dict(fit.PRPS_pars, weights=fit.PRPS_pars.weights[::-1])
    assert apply("PRPS", typed("PRPS", **pars), X.to_numpy()).equals(
        apply("PRPS", fit, X.to_numpy())
    )
