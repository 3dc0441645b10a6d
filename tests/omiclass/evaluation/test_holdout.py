"""Repeated hold-out: its splits, gene ranking, classifiers and measures."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import ttest_ind
from sklearn import metrics
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import omiclass
from omiclass import load_golub, repeated_holdout
from omiclass.core.jobs import spawn_seeds
from omiclass.evaluation.holdout import diagonal_lda, top_genes
from omiclass.evaluation.splits import draw_holdouts
from rbase_py.plumbing.messages import quietly
from rbase_py.semantics.factor import as_factor

MEASURES = ["accuracy", "sensitivity", "specificity", "balanced_accuracy", "auc"]


def simulate(sizes=(9, 14, 7), n_genes=40):
    stream = np.random.default_rng(0)
    y = stream.permutation(np.repeat(list("abcd")[: len(sizes)], sizes))
    shifts = {label: stream.normal(0, 0.5, n_genes) for label in np.unique(y)}
    X = stream.normal(size=(len(y), n_genes)) + [shifts[label] for label in y]
    return pd.DataFrame(X).add_prefix("g").add_prefix("s", axis=0), y


def splits(y, n_iter, fraction=2 / 3):
    classes = as_factor(y, "y", pd.RangeIndex(len(y)))
    return draw_holdouts(classes, np.arange(len(y)), fraction, spawn_seeds(None, n_iter))[0]


class PlainLDA:
    def fit(self, X, member):
        inside, outside = X[member], X[~member]
        variance = (len(inside) * inside.var(0) + len(outside) * outside.var(0)) / (len(X) - 2)
        self.weights = (inside.mean(0) - outside.mean(0)) / variance
        self.midpoint = (inside.mean(0) + outside.mean(0)) / 2

    def decision_function(self, X):
        return (X - self.midpoint) @ self.weights

    def predict(self, X):
        return self.decision_function(X) > 0


class Spy(BaseEstimator):
    """Calls everything the rest, gives no scores, and notes what it was trained on."""

    def __init__(self, note):
        self.note = note

    def fit(self, X, y):
        self.note(X)
        return self

    def predict(self, X):
        return np.zeros(len(X))


@pytest.mark.parametrize(
    ("sizes", "top_n", "classifier"),
    [
        ((9, 14, 7), 5, None),
        ((9, 14, 7), None, None),
        ((12, 8), 5, None),
        ((12, 8), 5, GaussianNB()),
        ((9, 14, 7), 100, LogisticRegression()),
    ],
)
def test_results_equal_a_plain_loop(sizes, top_n, classifier):
    X, y = simulate(sizes)
    found = repeated_holdout(X, y, classifier, n_iter=8, top_n=top_n)
    rows, frequency = [], pd.DataFrame(0.0, X.columns, np.unique(y))
    for split, train in enumerate(splits(y, 8)):
        for label in np.unique(y):
            known, member, truth = X.to_numpy()[train], y[train] == label, y[~train] == label
            genes = np.argsort(-abs(ttest_ind(known[member], known[~member]).statistic))[:top_n]
            frequency.loc[X.columns[genes], label] += 1 / 8
            model, held_out = classifier or PlainLDA(), X.to_numpy()[~train][:, genes]
            model.fit(known[:, genes], member)
            if isinstance(model, GaussianNB):
                scores = model.predict_proba(held_out)[:, 1]
            else:
                scores = model.decision_function(held_out)
            calls = model.predict(held_out)
            right = np.mean(calls == truth), np.mean(calls[truth]), np.mean(~calls[~truth])
            auc = metrics.roc_auc_score(truth, scores)
            rows.append((split, label, *right, (right[1] + right[2]) / 2, auc))
    expected = pd.DataFrame(rows, columns=["split", "class", *MEASURES])
    pd.testing.assert_frame_equal(found.iterations, expected)
    pd.testing.assert_frame_equal(found.selection_frequency, frequency, check_names=False)
    by_class = expected.groupby("class")[MEASURES]
    summary = pd.concat([by_class.mean(), by_class.std().add_suffix("_sd")], axis=1)
    summary.insert(0, "n", sizes)
    pd.testing.assert_frame_equal(found.summary, summary)


def test_phen_12_statistic_and_score():
    X = np.array(
        [(1, 5, 2), (2, 7, 2), (3, 6, 2), (5, 5, 2), (6, 8, 2), (7, 8, 2), (5, 6, 2)], float
    )
    train, member = np.arange(7) < 6, np.arange(7) >= 3
    assert top_genes(X, train[None], member[None], 1).tolist() == [[[0]]]
    assert top_genes(X, train[None], member[None], 2).tolist() == [[[0, 1]]]
    assert_allclose(diagonal_lda(X, train, member, np.arange(3)), [3.75])


@pytest.mark.parametrize("seed", range(5))
def test_phen_13_golub(seed):
    summary = repeated_holdout(*load_golub(), seed=seed).summary
    assert summary.accuracy["ALL"] == summary.accuracy["AML"] >= 0.93
    assert summary.auc["ALL"] == summary.auc["AML"] >= 0.98


def test_phen_14_shuffled_labels_are_at_chance_unless_the_ranking_leaks():
    X, y = load_golub()
    X, stream = X.to_numpy(), np.random.default_rng(0)
    honest, leaky = [], []
    for seed in range(20):
        shuffled = stream.permutation(y == "AML")
        best = np.argsort(-abs(ttest_ind(X[shuffled], X[~shuffled]).statistic))[:50]
        for results, genes in ((honest, X), (leaky, X[:, best])):
            summary = repeated_holdout(genes, shuffled, n_iter=20, seed=seed).summary
            results.append(summary[["balanced_accuracy", "auc"]].mean())
    assert_allclose(np.mean(honest, axis=0), 0.5, atol=0.1)
    assert (np.mean(leaky, axis=0) > 0.75).all()


def test_held_out_values_never_reach_the_ranking():
    X, y = simulate()
    spoilt = X.copy()
    spoilt[~splits(y, 1)[0]] *= 1e15
    before, after = (repeated_holdout(data, y, n_iter=1, top_n=5) for data in (X, spoilt))
    assert after.selection_frequency.equals(before.selection_frequency)
    assert before.summary.auc_sd.isna().all()


@pytest.mark.parametrize(("unit", "offset"), [(1, 1e8), (1e90, 0), (1e-90, 0)])
def test_unit_and_offset_do_not_matter(unit, offset):
    X, y = simulate(n_genes=3000)
    y = np.roll(y, 1)  # Wrong labels, so that the measures vary.
    plain, changed = (repeated_holdout(data, y, n_iter=30) for data in (X, X * unit + offset))
    assert changed.iterations.equals(plain.iterations)


def test_ties_go_to_the_earlier_column():
    X, y = simulate((12, 8), n_genes=1)
    copies = X.to_numpy() * np.random.default_rng(0).normal(size=60)
    assert_array_equal(
        repeated_holdout(copies, y, groups=False, top_n=7).selection_frequency.a, np.arange(60) < 7
    )


def test_ties_for_the_last_places_go_to_the_earlier_column():
    member, train = np.arange(10) % 2 == 0, np.ones(10, dtype=bool)
    strong = np.random.default_rng(0).random(300) < 0.2
    X = np.arange(10.0)[:, None] + member[:, None] * np.where(strong, 9, 3)
    chosen = top_genes(X, train[None], member[None], strong.sum() + 20).ravel()
    assert_array_equal(chosen, np.flatnonzero(strong | ((~strong).cumsum() <= 20)))


def test_a_gene_that_is_constant_in_training_ranks_last_and_has_no_weight():
    member, train = np.arange(10) % 2 == 0, np.arange(10) < 8
    X = np.column_stack([np.where(train, 0.1, 7.3), np.arange(10) // 2, member])
    assert top_genes(X, train[None], member[None], 2).tolist() == [[[1, 2]]]
    assert_array_equal(diagonal_lda(X, train, member, np.array([0])), [0, 0])
    # The last gene has no variance within the classes, so the floor decides its weight.
    weight = 1 / (1e-9 * member[train].var(ddof=1))
    assert_allclose(diagonal_lda(X, train, member, np.array([2])), [weight / 2, -weight / 2])


def test_a_score_of_zero_means_the_rest_and_ties_count_half():
    summary = repeated_holdout(np.ones((9, 2)), [0] * 4 + [1] * 5).summary
    assert_array_equal(summary[["sensitivity", "specificity", "auc"]], [[0, 1, 0.5]] * 2)


@pytest.mark.parametrize(
    ("fraction", "n_train"),
    [
        (2 / 3, [2, 3, 30]),
        (0.5, [2, 3, 23]),
        (0.7, [2, 4, 32]),
        (0.01, [2] * 3),
        (0.99, [2, 4, 44]),
    ],
)
def test_each_class_gives_its_share_to_training(fraction, n_train):
    y = np.random.default_rng(0).permutation(np.repeat([0, 1, 2], [3, 5, 45]))
    train = splits(y, 300, fraction)
    assert {tuple(np.bincount(y[split])) for split in train} == {tuple(n_train)}
    assert_allclose(train.mean(axis=0), (np.array(n_train) / [3, 5, 45])[y], atol=0.1)


@pytest.mark.parametrize("top_n", [None, 5])
def test_a_classifier_sees_the_chosen_columns_in_order_and_by_name(top_n):
    X, y = simulate()
    X.columns = np.linspace(1000.5, 2000.5, 40)
    seen = []
    found = repeated_holdout(X, y, Spy(lambda part: seen.append(part)), n_iter=1, top_n=top_n)
    for part, (_, chosen) in zip(seen, found.selection_frequency.items(), strict=True):
        assert part.shape[1] == (top_n or 40)
        assert part.equals(X.loc[splits(y, 1)[0], chosen > 0].reset_index(drop=True))
    assert found.summary.auc.isna().all()


def test_the_seed_reaches_a_classifier_that_has_none():
    X, y = simulate()
    guesser = make_pipeline(DummyClassifier(strategy="uniform"))
    runs = [repeated_holdout(X, y, guesser, n_iter=3, seed=seed).iterations for seed in (1, 1, 2)]
    assert runs[0].equals(runs[1])
    assert not runs[0].equals(runs[2])
    assert guesser[0].random_state is None


@pytest.mark.parametrize("name", ["CCM", "LPS", "PRPS", "PS", "PLSDA"])
def test_each_expression_classifier_does_well_on_golub(name):
    classifier = getattr(omiclass, f"{name}Classifier")()
    summary = repeated_holdout(*load_golub(), classifier, n_iter=5).summary
    assert summary.accuracy.min() > 0.85
    assert summary.auc.min() > 0.9


@pytest.mark.parametrize("wrap", [lambda model: model, make_pipeline])
def test_the_peak_classifier_gets_whole_spectra(wrap):
    X, y = omiclass.load_spectra()
    X, y = X.iloc[::2, :3000], y.iloc[::2]
    found = repeated_holdout(X, y, wrap(omiclass.PPCClassifier()), n_iter=1, top_n=1)
    assert (found.selection_frequency.sum() > 1).all()
    assert found.summary.auc.notna().all()


def test_gaps_are_left_to_a_classifier_that_takes_them():
    X, y = simulate()
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.05)
    ccm = omiclass.CCMClassifier()
    for classifier in (ccm, make_pipeline(SimpleImputer(), ccm)):
        with quietly() as said:
            assert repeated_holdout(X, y, classifier, n_iter=3, top_n=None).summary.auc.min() > 0.8
        assert sum("are missing" in message for message in said) <= 1
    for classifier, top_n in ((ccm, 5), (GaussianNB(), None), (None, None)):
        with pytest.raises(ValueError, match=r"X (has \d+ missing|contains NaN)"):
            repeated_holdout(X, y, classifier, top_n=top_n)


@pytest.mark.parametrize("names", [["g"] * 40, [n if n % 2 else f"g{n}" for n in range(40)]])
def test_gene_names_may_repeat_or_be_partly_numbers(names):
    X, y = simulate()
    renamed = X.set_axis(names, axis=1)
    plain, repeated = (repeated_holdout(data, y, GaussianNB(), n_iter=2) for data in (X, renamed))
    assert repeated.summary.equals(plain.summary)


def test_labels_are_aligned_by_name_and_unused_categories_dropped():
    X, y = simulate()
    labels = pd.Series(pd.Categorical(y, ["unused", "a", "b", "c"]), X.index).iloc[::-1]
    assert_array_equal(repeated_holdout(X, labels).summary, repeated_holdout(X, y).summary)


GOOD = {"X": np.arange(24.0).reshape(8, 3), "y": [0, 1] * 4}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"X": np.where(GOOD["X"] == 5, np.nan, 1)}, "X has 1 missing"),
        ({"X": np.where(GOOD["X"] == 5, np.inf, 1)}, "X has 1 .*infinite"),
        ({"X": GOOD["X"].T}, "8 labels for 3 samples.*transposed"),
        ({"X": GOOD["X"] * -1e200}, "rescale"),
        ({"X": GOOD["X"] * 1e-200}, "rescale"),
        ({"X": [], "y": []}, "X is empty"),
        ({"y": [0, 1] * 3 + [0, None]}, "y has a missing label"),
    ],
)
def test_phen_15_bad_data(arguments, message):
    with pytest.raises(ValueError, match=message):
        repeated_holdout(**GOOD | arguments)


@pytest.mark.parametrize(
    "arguments",
    [
        {"y": [0] * 8},
        {"y": [0] * 6 + [1] * 2},
        {"train_fraction": 0},
        {"train_fraction": 1},
        {"n_iter": 0},
        {"top_n": 0},
        {"n_jobs": 0},
    ],
)
def test_phen_16_bad_arguments(arguments):
    with pytest.raises(ValueError, match=f"^{next(iter(arguments))} "):
        repeated_holdout(**GOOD | arguments)


@pytest.mark.parametrize("classifier", ["lps", GaussianNB, LinearRegression()])
def test_what_is_no_classifier_is_refused(classifier):
    with pytest.raises(TypeError, match=r"^classifier is"):
        repeated_holdout(**GOOD, classifier=classifier)


def test_selection_frequency_is_the_classifiers_own_choice():
    X, y = load_golub()
    chosen = repeated_holdout(
        X, y, omiclass.LPSClassifier(), n_iter=3, top_n=None
    ).selection_frequency
    assert chosen.sum().tolist() == pytest.approx([100, 100])


@pytest.mark.parametrize("classifier", [None, KNeighborsClassifier(1)])
def test_a_patients_replicates_stay_on_one_side(classifier):
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(60), rng.integers(2, 6, 60))
    profiles, y = rng.normal(size=(60, 300))[groups], groups % 2
    X = profiles + rng.normal(size=profiles.shape)

    def auc(X, **options):
        return repeated_holdout(X, y, classifier, n_iter=20, **options).summary["auc"].mean()

    assert auc(X) > 0.75
    assert 0.35 < auc(X, groups=groups) < 0.65
    with pytest.warns(UserWarning, match="copies"):
        assert auc(profiles) == auc(profiles, groups=groups)
