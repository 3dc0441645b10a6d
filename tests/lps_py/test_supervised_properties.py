"""What must hold for any data in training and testing."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from lps_py._kernels.select import STATISTIC_NAMES
from tests.lps_py.labelled import GROUPS, X, apply, each_family, simulated, train, trained

pytestmark = pytest.mark.filterwarnings("ignore::omiclass.RDifferenceWarning")
seeds = st.integers(0, 10_000)
methods = st.sampled_from(list(STATISTIC_NAMES))
gaps = st.sampled_from([0, 0.03])


def assert_close(ours, theirs):
    assert_frame_equal(ours.loc[theirs.index], theirs, rtol=1e-9, atol=1e-11)


@each_family
@given(seeds, methods, gaps)
def test_gene_and_sample_order_change_nothing(family, seed, method, share):
    data, groups = simulated(seed, gaps=share)
    shuffled = data.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    fit, again = (
        train(family, d, groups, refGroup="a", weightMethod=method) for d in (data, shuffled)
    )
    assert_close(again[f"{family}_pars"].weights, fit[f"{family}_pars"].weights)
    assert_close(trained(again), trained(fit))
    assert_close(apply(family, fit, shuffled), apply(family, fit, data))


@each_family
@given(seeds, methods, gaps)
def test_swapping_the_groups_swaps_the_probabilities(family, seed, method, share):
    data, groups = simulated(seed, gaps=share)
    a, b = (trained(train(family, data, groups, refGroup=ref, weightMethod=method)) for ref in "ab")
    np.testing.assert_allclose(a.score, -b.score, atol=1e-10)
    np.testing.assert_allclose(a.prob_test, b.prob_ref, atol=1e-10)


@pytest.mark.parametrize("family", ["LPS", "PRPS"])
@pytest.mark.filterwarnings("ignore:.* are empty in all samples")
@given(seeds, gaps)
def test_a_sample_alone_gets_its_training_result(family, seed, share):
    data, groups = simulated(seed, gaps=share)
    fit = train(family, data, groups)
    assert_close(trained(fit).drop(columns="true_class"), apply(family, fit, data["s3"]))


@each_family
@pytest.mark.parametrize("byrow", [True, False])
def test_inputs_are_left_as_they_were(family, byrow):
    data, groups = simulated(0, gaps=0.05)
    weights = -train("LPS", data, groups).LPS_pars.weights.tValue
    inputs = data, groups, weights
    before = [item.copy() for item in inputs]
    options = {"imputeNA": True, "byrow": byrow}
    options |= {} if family == "PS" else {"standardization": True}
    train(family, data, groups, weightMethod="SpearmanR", **options)
    with pytest.warns(UserWarning, match="classProbCut|negated"):
        fit = train(family, data, groups, weights=weights, classProbCut=0.3, **options)
    saved = pickle.loads(pickle.dumps(fit))
    assert apply(family, fit, data, **options).equals(apply(family, saved, data, **options))
    assert fit[f"{family}_pars"].weights.equals(saved[f"{family}_pars"].weights)
    assert all(item.equals(copy) for item, copy in zip(inputs, before, strict=True))


@each_family
@pytest.mark.parametrize(
    "data",
    [
        X.astype("Int64"),
        X.astype(np.float32),
        X.astype(np.uint8),
        pd.DataFrame(np.ascontiguousarray(X), X.index, X.columns, copy=False),
    ],
)
def test_the_form_of_the_numbers_changes_nothing(family, data):
    assert_close(trained(train(family, data)), trained(train(family)))


@pytest.mark.parametrize(
    ("groups", "ref", "labels"),
    [
        (np.repeat([1, 0], 4), 0.0, ("1", "0")),
        (np.repeat([1.0, 0.0], 4), "0", ("1", "0")),
        (pd.Series(np.repeat([True, False], 4)), False, ("TRUE", "FALSE")),
        (pd.Categorical(GROUPS, ["c", "b", "a"]), None, ("b", "a")),
        (pd.Series(GROUPS, X.columns)[::-1], None, ("b", "a")),
    ],
)
def test_labels_become_text(groups, ref, labels):
    fit = train("LPS", groups=groups, refGroup=ref)
    assert fit.labels == labels
    assert set(trained(fit).true_class) == set(labels)


@pytest.mark.parametrize("method", STATISTIC_NAMES)
def test_many_blocks_give_what_their_rows_give_alone(method):
    data, groups = simulated(1, genes=3000, samples=100, gaps=0.0002)
    options = {"weightMethod": method, "imputeNA": True, "byrow": method != "ttest"}
    fit = train("PS", data, groups, **options)
    weights = fit.PS_pars.weights.iloc[:, 0]
    if method != "limma":
        last = train("PS", data, groups, selectedTraits=data.index[-50:], **options).PS_pars.weights
        np.testing.assert_allclose(weights[last.index], last.iloc[:, 0], rtol=1e-10)
    filled = (
        data.T.fillna(data.median(axis=1)).T if options["byrow"] else data.fillna(data.median())
    )
    z = (filled.T - filled.mean(axis=1)) / filled.std(axis=1)
    votes = (z - z.groupby(groups).mean().mean()) * weights
    np.testing.assert_allclose(trained(fit).score, votes.sum(axis=1) / votes.abs().sum(axis=1))
