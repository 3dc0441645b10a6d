"""The two-normal fit of each gene, and the rule that calls it bimodal."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import logsumexp
from scipy.stats import norm

from omiclass import bimodal_genes, load_golub

SWITCH = [-1, 0, 1, -1, 0, 1, 9, 10, 11, 10]
FIT = ["mean_low", "mean_high", "sd", "fraction_high", "lr"]


def one(gene, **options):
    return bimodal_genes(gene, **options).iloc[0]


def plain_fit(gene):
    """Textbook EM on one gene, from each start."""
    x = gene[~np.isnan(gene)]
    fits = []
    for cut in np.quantile(x, [0.15, 0.5, 0.85]):
        upper = x > cut if (x > cut).any() else x >= cut
        shares, before = np.array([~upper, upper], dtype=float), -np.inf
        for _ in range(200):
            weights, means = shares.mean(axis=1), shares @ x / shares.sum(axis=1)
            squares = (x - means[:, None]) ** 2
            variance = max((shares * squares).sum() / len(x), 1e-4 * x.var())
            logs = np.log(weights / np.sqrt(2 * np.pi * variance))[:, None] - squares / variance / 2
            densities = np.logaddexp(*logs)
            shares = np.exp(logs - densities)
            if densities.sum() - before < 1e-6:
                break
            before = densities.sum()
        lr = 2 * (densities.sum() - norm.logpdf(x, x.mean(), x.std()).sum())
        fits.append((*means, np.sqrt(variance), weights[1], lr))
    *best, lr = max(fits, key=lambda fit: fit[-1])
    return *best, max(lr, 0)


@pytest.mark.parametrize("gene", [SWITCH, [*SWITCH[:3], np.nan, *SWITCH[3:]]])
def test_phen_9_a_clear_switch(gene):
    fit = one(gene)
    assert (fit.n, fit.bimodal) == (10, True)
    assert_allclose(fit[FIT].astype(float), [0, 10, 0.774597, 0.4, 23.675487], atol=1e-6, rtol=0)
    assert fit.threshold == pytest.approx(5.024328, abs=1e-6)
    assert fit.separation == pytest.approx(10 / np.sqrt(0.6))
    assert fit.delta_bic == pytest.approx(23.675487 - 2 * np.log(10))


def test_phen_10_a_ramp_an_outlier_and_two_values():
    ramp = one(np.arange(10))
    assert not ramp.bimodal
    assert ramp.lr == pytest.approx(1.5905, abs=1e-4)
    outlier = one([*norm.ppf((np.arange(19) + 0.5) / 19), 20])
    assert not outlier.bimodal
    assert outlier.fraction_high == pytest.approx(0.05)
    binary = one([0] * 5 + [1] * 5)
    assert binary.bimodal
    assert binary.sd == pytest.approx(0.005)


def test_phen_11_genes_that_cannot_be_fitted():
    genes = pd.DataFrame({"flat": 0.1, "switch": SWITCH, "none": np.nan})
    genes["four"], genes["five"] = pd.Series([0, 1, 9, 10]), pd.Series([0, 0, 1, 9, 10])
    table = bimodal_genes(genes)
    assert table.n.tolist() == [10, 10, 0, 4, 5]
    assert table.bimodal.tolist() == [False, True, False, False, True]
    assert table.loc[["flat", "none", "four"], "mean_low":"delta_bic"].isna().all(axis=None)
    pd.testing.assert_series_equal(table.loc["switch"], one(genes[["switch"]]))
    assert not one(genes[["flat"]]).bimodal


@pytest.mark.parametrize("n", [12, 40, 2500])
def test_fits_equal_textbook_em(n):
    stream = np.random.default_rng(n)
    shape = n, 16 if n < 100 else 4
    genes = stream.normal(size=shape) + stream.uniform(0, 5, shape[1]) * (
        stream.random(shape) < 0.3
    )
    genes[:, 0] = np.minimum(genes[:, 0], 0.5)  # Saturated: the upper quantile is the maximum.
    genes[:, 1] = genes[:, 1].round()
    genes[:, 2] += 500 * (np.arange(n) % 2)
    genes[:, ::3][stream.random(genes[:, ::3].shape) < 0.15] = np.nan
    # Starts that reach one optimum stop at slightly different places, and rounding picks the best.
    assert_allclose(bimodal_genes(genes)[FIT], [plain_fit(gene) for gene in genes.T], atol=1e-6)


def test_the_threshold_is_where_the_components_are_equally_probable():
    fit = one([0, 1, 1, 2, 2, 2, 3, 3, 4, 6, 7, 7, 8])
    logs = norm.logpdf(fit.threshold, [fit.mean_low, fit.mean_high], fit.sd)
    logs += np.log([1 - fit.fraction_high, fit.fraction_high])
    assert np.exp(logs[1] - logsumexp(logs)) == pytest.approx(0.5)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_limits_of_the_rule(sign):
    tenth = sign * np.array([0, 1, 2] * 3 + [50])
    assert one(tenth).bimodal
    assert not one(tenth, min_fraction=0.11).bimodal
    assert not one(tenth, min_separation=one(tenth).separation).bimodal


@pytest.mark.parametrize(("unit", "offset"), [(1, 1e9), (1e200, 0), (1e-200, 0)])
def test_unit_and_offset_do_not_matter(unit, offset):
    gene = np.array([0, 1, 1, 2, 2, 2, 3, 3, 4, 6, 7, 7, 8])
    assert one(gene * unit + offset).lr == pytest.approx(one(gene).lr, rel=1e-10)


def test_golub_in_several_blocks():
    X, _ = load_golub()
    calls = bimodal_genes(pd.concat([X, X.iloc[:, :500]], axis=1)).bimodal
    assert calls.iloc[:3051].sum() == 983
    assert calls.iloc[3051:].equals(calls.iloc[:500])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"X": [*SWITCH, np.inf]}, "X has 1 infinite"),
        ({"X": []}, "X is empty"),
        ({"min_fraction": 0.6}, "min_fraction"),
        ({"min_separation": -1}, "min_separation"),
    ],
)
def test_phen_15_phen_16_bad_input(arguments, message):
    with pytest.raises(ValueError, match=message):
        bimodal_genes(**{"X": SWITCH} | arguments)
