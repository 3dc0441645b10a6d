"""The two-normal mixture. Its agreement with mclust is in the stored cases."""

from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from lps_py._kernels.mixture import one_or_two_normals, two_normals
from scripts.parity.cases import stored_cases

CASES = [c for c in stored_cases("mixture") if c.call == "mixture" and np.size(c.args["G"]) == 1]


def test_the_stored_inputs_cover_ties_tiny_samples_and_failures():
    models = Counter(case.result["model"] for case in CASES)
    assert min(models["E"], models["V"]) > 50
    assert models["E"] + models["V"] >= 200
    assert models["none"] > 5
    inputs = [case.args["x"] for case in CASES]
    assert sum(len(x) < 8 for x in inputs) > 50
    assert sum(np.median(x) in (x.min(), x.max()) for x in inputs) > 20


def test_fitting_many_at_once_gives_what_r_gives_for_each():
    by_length = defaultdict(list)
    for case in CASES:
        by_length[len(case.args["x"])].append(case)
    for cases in by_length.values():
        fits = two_normals(np.array([case.args["x"] for case in cases], dtype=float))
        for case, fit in zip(cases, fits, strict=True):
            assert (fit.model if fit else "none") == case.result["model"]
            assert fit is None or np.array_equal(fit.second + 1, case.result["classes"])


def test_rows_keep_their_order_across_blocks():
    scores = np.random.default_rng(0).normal(size=(7, 5000))
    scores[:, :2000] += 6 + np.arange(7)[:, None]
    means = [fit.means[1] for fit in two_normals(scores)]
    assert means == pytest.approx(6 + np.arange(7), abs=0.1)


@pytest.mark.parametrize("scores", [[3.0], [3.0] * 9, [0.1] * 7, [0.0, 1e-200, 2e-200]])
def test_scores_without_spread_fit_nothing(scores):
    assert two_normals(np.array([scores])) == [None]
    assert one_or_two_normals(np.array(scores)) is None


@given(
    st.lists(
        st.floats(-1e300, 1e300) | st.sampled_from([0.0, 1.0, 1 + 2**-52, 1 + 2**-51]),
        min_size=1,
        max_size=40,
    )
)
def test_any_scores_give_a_proper_fit_or_none(scores):
    [fit] = two_normals(np.array([scores]))
    if fit is not None:
        assert fit.proportions.sum() == pytest.approx(1)
        assert np.isfinite([*fit.means, *fit.variances, fit.bic]).all()


def test_the_likelihood_is_that_of_the_fitted_normals():
    scores = np.r_[np.linspace(-1, 1, 30), np.linspace(8, 20, 20)]
    [fit] = two_normals(scores[None])
    density = stats.norm.pdf(scores[:, None], fit.means, np.sqrt(fit.variances)) @ fit.proportions
    assert fit.model == "V"
    assert fit.loglik == pytest.approx(np.log(density).sum(), rel=1e-12)


def test_prps_32_scores_far_from_zero_fit_as_they_do_near_it():
    scores = np.random.default_rng(0).poisson(1, (1, 272)) / 1024
    [near], [far] = two_normals(scores), two_normals(scores + 1024)
    assert far.proportions == pytest.approx(near.proportions, rel=1e-12)
    assert far.variances == pytest.approx(near.variances, rel=1e-12, abs=0)
    assert far.means == pytest.approx(near.means + 1024, rel=1e-15)
    assert np.array_equal(far.second, near.second)


@pytest.mark.parametrize("sign", [1, -1])
def test_scores_that_nearly_all_tie_are_fitted_promptly(sign):
    scores = sign * np.r_[np.zeros(100_000), 1, 2]
    [fit] = two_normals(scores[None])
    assert fit.model == "E"
    assert fit.second[-1] == (sign > 0) != fit.second[0]
