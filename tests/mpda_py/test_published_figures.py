"""The figures of mpda's README and manual, on its own data."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from mpda_py import (
    eliminator,
    mEliminator,
    mpda,
    pda,
    pdaDim,
    predict_mpda,
    predict_pda,
    summary_pls,
)


def split(table):
    return table.iloc[:, 0].astype(str), table.iloc[:, 1:].astype(float)


@pytest.fixture(scope="module")
def microbiome(r_data):
    return split(r_data("microbiome"))


@pytest.fixture(scope="module")
def first_40(microbiome):
    return [part.iloc[:40] for part in microbiome]


@pytest.fixture(scope="module")
def poems(r_data):
    return split(r_data("poems"))


def right(calls, y):
    return [(call.Classifications == y).sum() for call in calls]


def errors(model, y):
    calls = predict_mpda(model).Classifications
    return pd.Series(list(zip(y, calls, strict=True)))[(y != calls).values].value_counts().to_dict()


def test_variance_explained(first_40):
    table = summary_pls(pda(*first_40, max_dim=5).PLS)
    assert_allclose(table.loc["X"], [63.24, 68.25, 82.45, 86.82, 89.48], atol=0.005)
    assert_allclose(table.loc["y.dum"], [81.91, 96.08, 96.93, 97.87, 98.28], atol=0.005)


def test_pda_on_microbiome(first_40):
    calls = predict_pda(pda(*first_40, max_dim=10))
    assert right(calls, first_40[0]) == [39] + [40] * 9
    assert calls[0].Posteriors["Fecal"].iloc[0] == pytest.approx(0.9997403812, abs=1e-10)
    scores = calls[-1].Scores.iloc[0, [0, 1, 9]]
    assert_allclose(scores, [-0.28776603347, -0.02402660779, -0.00495581780], atol=1e-11)


def test_pda_on_poems(poems):
    y, X = (part.iloc[10:] for part in poems)
    calls = predict_pda(pda(y, X, prior=[1, 1], selected=X.columns.isin(list("aeiou"))))
    assert right(calls, y) == [17, 17, 18, 18]
    assert calls[3].Posteriors["Blake"].iloc[0] == pytest.approx(0.9971713252, abs=1e-10)


@pytest.mark.parametrize(("reg", "dimension"), [(0.1, 1), (1, 2)])
def test_dimension(first_40, reg, dimension):
    choice = pdaDim(*first_40, reg=reg, prior=[1, 1], max_dim=5)
    assert choice.Dimension == dimension
    assert choice.Corrects.mean().tolist()[:2] == [0.975, 1]


def test_mpda_on_microbiome(microbiome):
    model = mpda(*microbiome, prior=[1] * 5, max_dim=5)
    assert [pair.PLS.ncomp for pair in model] == [1, 1, 1, 2, 1, 2, 2, 2, 3, 3]
    expected = {("Fecal", "Vaginal"): 1, ("Nasal", "Skin"): 2, ("Skin", "Nasal"): 3}
    assert errors(model, microbiome[0]) == expected


def test_eliminator(first_40):
    path = eliminator(*first_40, reg=0.1, prior=[1, 1], max_dim=5)
    many = [1005, 758, 572, 432, 327, 248, 189, 144, 109, 83, 63, 48, 36, 27, 20, 15, 11, 8]
    assert path.Elimination.N_variables.tolist() == [*many, 6, 5, 4, 3, 2, 1]
    assert path.Elimination.Accuracy.tolist() == [0.975] * 18 + [0.95] * 5 + [0.875]
    assert_allclose(path.Elimination.P_value, [1] * 23 + [0.1336144], atol=1e-7)
    assert np.flatnonzero(path.Selected.iloc[22]).tolist() == [132, 878]


def test_mpda_on_poems(poems):
    model = mpda(*poems, prior=[1, 1, 1], max_dim=3)
    assert [pair.PLS.ncomp for pair in model] == [1, 3, 1]
    assert errors(model, poems[0]) == {("Blake", "Eliot"): 2}
    first = predict_mpda(model).Post_means.iloc[0]
    assert_allclose(first, [0.038287698, 0.461712560, 0.999999742], atol=1e-9)


def test_selection_on_poems(poems):
    selected = mEliminator(*poems, max_dim=10)
    columns = [np.flatnonzero(row).tolist() for row in selected.to_numpy()]
    assert columns == [[19, 27, 29], [0, 19, 20, 29], [0]]
    model = mpda(*poems, prior=[1, 1, 1], selected=selected, max_dim=10)
    assert sum(errors(model, poems[0]).values()) == 2


def test_mpda_2_and_4_defaults_work_on_the_package_data(microbiome, first_40, poems):
    assert right(predict_pda(pda(*first_40)), first_40[0])[1:] == [40] * 38
    assert pdaDim(*first_40).Corrects.shape == (40, 35)
    assert eliminator(*first_40).Elimination.Accuracy.max() >= 0.975
    assert sum(errors(mpda(*microbiome), microbiome[0]).values()) <= 6
    assert mEliminator(*poems).any(axis=1).all()


def test_mpda_6_the_nasal_and_skin_elimination_finishes(microbiome):
    y, X = microbiome
    both = y.isin(["Nasal", "Skin"])
    assert eliminator(y[both], X[both], max_dim=10).Elimination.N_variables.iloc[-1] == 1
