import numpy as np
import pytest
from scipy import stats
from sklearn.naive_bayes import GaussianNB

from omiclass import evaluate
from omiclass.evaluation.measures import Design
from scripts.interval_coverage import cohort, coverage


@pytest.mark.parametrize("count", [0, 1, 31, 40])
def test_independent_samples_get_wilsons_interval(count):
    found = Design(np.arange(40), False).share((np.arange(40) < count)[None], np.ones(40))
    expected = stats.binomtest(count, 40).proportion_ci(method="wilson")
    assert found == pytest.approx((count / 40, *expected))


@pytest.mark.parametrize("count", [31, 40])
def test_repeating_the_samples_or_the_rounds_narrows_nothing(count):
    hits = np.tile(np.arange(40) < count, (2, 1))
    expected = Design(np.arange(40), True).share(hits, np.ones(40))
    found = Design(np.tile(np.arange(40), 3), True).share(np.tile(hits, (5, 3)), np.ones(120))
    assert found == pytest.approx(expected)


def test_calls_that_change_between_rounds_widen_the_interval():
    design, hits = Design(np.arange(40), True), np.arange(40) < 30
    steady, changing = (design.share(np.array([hits, x]), np.ones(40)) for x in (hits, hits[::-1]))
    assert changing.estimate == steady.estimate
    assert changing.low < steady.low - 0.05


def test_the_width_follows_the_patients_and_not_the_splits():
    def width(patients, n_splits):
        X, y, _ = cohort(np.random.default_rng(0), patients, 1, 0.5)
        found = evaluate(X, y, GaussianNB(), n_splits=n_splits).overall
        return (found["accuracy_high"] - found["accuracy_low"]).item()

    assert width(40, 100) == pytest.approx(width(40, 20), rel=0.1)
    assert width(400, 5) < 0.4 * width(40, 100)


def test_the_lead_is_mcnemars_test():
    first, second = (np.arange(2000) >= 10)[None], (np.arange(2000) < 1975)[None]
    lead, p_value = Design(np.arange(2000), False).lead(first, second, np.ones(2000))
    assert lead.estimate == pytest.approx(15 / 2000)
    assert p_value == pytest.approx(stats.chi2.sf(15**2 / 36, 1), rel=0.01)


def test_the_leads_interval_ends_at_one():
    hits = np.ones((1, 6), dtype=bool)
    assert Design(np.arange(6), True).lead(hits, ~hits, np.ones(6))[0].high == 1


@pytest.mark.parametrize("replicates", [1, 3])
def test_the_interval_covers_the_true_accuracy(replicates):
    """Few runs, so wide limits; `scripts.interval_coverage` measures it closely."""
    found = coverage(GaussianNB(), 40, replicates, 0.8, runs=20)
    assert found["accuracy"] >= 0.8
    assert found["width"] < 0.4
