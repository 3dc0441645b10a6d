"""The figures that the examples of the R manual give."""

import numpy as np
import pandas as pd
import pytest

from ccm_py import cor_by_class, create_ccm, plot_ccm, predict_ccm


@pytest.fixture(scope="module")
def data(r_data):
    return pd.DataFrame(np.asarray(r_data("data.expr"))), np.asarray(r_data("data.gender"))


def printed(value, decimals=10):
    return pytest.approx(value, abs=10**-decimals)


def counts(calls, truth):
    return pd.crosstab(calls.to_numpy(), truth).to_numpy().tolist()


def test_spearman_and_mean(data):
    x, y = data
    K = create_ccm(x.iloc[:, 20:], x.iloc[:, :20], "spearman")
    assert K.iloc[0, :3].tolist() == printed([0.9049984998, 0.8795799580, 0.9009180918])
    assert K.to_numpy().sum() == printed(359.7318332, 7)
    scores = predict_ccm(K, y[:20], ret_scores=True)
    assert scores.iloc[:, 0].to_dict() == printed({"F": 0.8982408241, "M": 0.9073102310})
    assert counts(predict_ccm(K, y[:20]), y[20:]) == [[6, 2], [2, 10]]
    boxes = plot_ccm(K, y[:20], 2, no_plot=True).values()
    assert [len(box) for box in boxes] == [12, 8]
    assert [box.median() for box in boxes] == printed([0.9023282328, 0.9126792679])


def test_pearson_and_max(data):
    x, y = data
    K = create_ccm(x.iloc[:, 20:], x.iloc[:, :20])
    assert K.iloc[0, :3].tolist() == printed([0.9003385219, 0.8842545284, 0.8936598009])
    assert K.to_numpy().sum() == printed(356.6814801, 7)
    assert counts(predict_ccm(K, y[:20], max), y[20:]) == [[7, 2], [1, 10]]


def test_leave_one_out(data):
    x, y = data
    K = create_ccm(x, method="spearman")
    assert K.iloc[0, 1] == printed(0.8892409241)
    assert counts(predict_ccm(K, y), y) == [[15, 0], [5, 20]]


def test_correlations_within_classes(data):
    within = cor_by_class(*data).values()
    assert [len(values) for values in within] == [380, 380]
    assert [values.mean() for values in within] == printed([0.8930957681, 0.8972502207])
    assert [values[0] for values in within] == printed([0.8804149104, 0.8781810175])
