"""The HTML reports, a model's description, and the figure of its training samples."""

import pickle
import re
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from sklearn.frozen import FrozenEstimator
from sklearn.naive_bayes import GaussianNB

import omiclass
from omiclass import CCMClassifier, LPSClassifier
from omiclass.cli import main
from rbase_py.semantics.graphics import CLASS_COLOURS

MARKUP = "<script>a</script> {{ 7 * 7 }} & <img src=//x>"
DESCRIPTION = f"Bone marrow, HU6800.\n{MARKUP}"
X, Y = omiclass.load_golub()
X = X.iloc[:, 700:900]


class Page(HTMLParser):
    """A report's text, tags, addresses and table rows."""

    def __init__(self, path):
        super().__init__()
        self.text, self.tags, self.addresses, self.rows = "", set(), [], []
        self.feed(Path(path).read_text(encoding="utf-8"))
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]
        if tag == "tr":
            self.rows.append([])
        self.cell = tag in ("td", "th")

    def handle_data(self, data):
        self.text += data + " "
        if getattr(self, "cell", False) and data.strip():
            self.rows[-1].append(data.strip())
            self.cell = False

    def row(self, name):
        return next(row for row in self.rows if row[0] == name)

    def is_inert(self):
        fetches = [one for one in self.addresses if not one.startswith(("data:image/png", "#"))]
        return not fetches and not self.tags & {"script", "link", "iframe", "object"}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_validation_page_gives_the_verdict_first_and_the_measured_figures():
    batches = pd.Series(np.where(np.arange(38) < 24, "early", "late"), X.index, name="run")
    models = {"LPS": LPSClassifier(top_n=10), "Bayes": GaussianNB()}
    result = omiclass.evaluate(X, Y, models, batches=batches, n_splits=5, seed=3)
    result.report("study.html")
    page, best = Page("study.html"), result.overall.index[0]
    parts = [result.verdict(), "The data", *result.findings, "Measures", "The signature", "seed 3"]
    assert result.findings
    assert [page.text.index(part) for part in parts] == sorted(map(page.text.index, parts))
    for name, row in result.overall.iterrows():
        assert page.row(name)[1] == f"{row.within_batches:.2f}"
        assert f"{row.balanced_accuracy:.2f}" in page.row(name)
    assert f"{result.summary.loc[(best, 'AML'), 'ppv']:.2f}" in page.row("AML")
    assert page.row("late")[1] == "14"
    assert f"omiclass {omiclass.__version__} (Python" in page.text
    assert "LPSClassifier(top_n=10)" in page.text
    assert page.is_inert()


def test_the_validation_page_lists_panels_by_size():
    result = omiclass.evaluate(X, Y, omiclass.AutoClassifier(), top_n=[3, 10], n_splits=5)
    result.report("study.html")
    page = Page("study.html")
    assert [row[0] for row in page.rows[:3]] == ["Features in the panel", "3", "10"]
    assert f"behind the best is {result.smallest_size}." in page.text


def test_the_validation_page_of_a_finished_model_counts_other_classes_apart():
    model, y = LPSClassifier().fit(X[::2], Y[::2]), Y[1::2].mask(Y.index[1::2] > "S35", "CML")
    model.description = "Bone marrow."
    result = omiclass.evaluate(X[1::2], y, FrozenEstimator(model))
    result.report("study.html")
    text = Page("study.html").text
    for part in "Bone marrow.", "CML: 2 called AML.", "tested as it was":
        assert part in text
    assert result.importances.iloc[:, 0].idxmax() in text.partition("The signature")[2]


@pytest.mark.filterwarnings("ignore:.* are constant")
def test_the_calls_page_gives_each_call_and_the_reasons_for_doubtful_ones():
    model, new = LPSClassifier().fit(X[::2], Y[::2]), X[1::2].copy()
    new.loc["mixture"], new.loc["blank"] = X.groupby(Y).mean().mean(), 0.0
    model.report(new, "calls.html", cut=0.9)
    page, calls = Page("calls.html"), model.calls(new, 0.9)
    assert {name: page.row(name)[1] for name in new.index} == calls["class"].to_dict()
    reasons = page.text.partition("mixture: UNCLASS")[2]
    assert f"{calls.loc['mixture', 'prob_AML']:.2f}" in reasons
    assert model.explain(new.loc[["mixture"]]).iloc[0].idxmax() in reasons
    assert "blank: UNCLASS" not in page.text
    assert calls.loc["blank", "note"] in page.text


def test_reasons_are_given_up_to_a_stated_number():
    model = LPSClassifier().fit(X, Y)
    model.report(pd.DataFrame([X.groupby(Y).mean().mean()] * 25), "calls.html", cut=0.99)
    assert "given for 20 of 25" in Page("calls.html").text


def test_a_model_without_probabilities_has_a_page():
    model = CCMClassifier(calibrate=False).fit(X[::2], Y[::2])
    model.report(X[1::2], "calls.html")
    assert Page("calls.html").row("S38")[1] == model.predict(X)[-1]


def test_users_names_stay_text():
    named = X.add_suffix(MARKUP).rename(lambda name: name + MARKUP)
    classes = (Y + MARKUP).to_numpy()
    model = LPSClassifier().fit(named, classes)
    model.description = DESCRIPTION
    model.report(named, "calls.html", cut=1)
    omiclass.evaluate(named, classes, {f"LPS{MARKUP}": model}, n_splits=5).report("study.html")
    for path, names in {"calls.html": ["S01", "HU6800. "], "study.html": ["LPS"]}.items():
        page = Page(path)
        assert page.is_inert()
        for name in "AML", "_at", *names:
            assert name + MARKUP in page.text


def test_a_description_is_kept_by_saving_and_pickling():
    model = LPSClassifier().fit(X, Y)
    omiclass.save_model(model, "first.json", description=DESCRIPTION)
    loaded = pickle.loads(pickle.dumps(omiclass.load_model("first.json")))
    omiclass.save_model(loaded, "second.json")
    assert omiclass.load_model("second.json").summary().startswith(DESCRIPTION)
    assert model.description == ""
    with pytest.raises(TypeError, match="description is a dict"):
        omiclass.save_model(model, "third.json", description={"tissue": "marrow"})


def test_the_commands_pass_on_what_train_stored(capsys):
    X.T.to_csv("all.csv")
    Y.to_csv("labels.csv")
    train = ["train", "all.csv", "labels.csv", "--method", "lps", "--set", "top_n=7"]
    assert main([*train, "-o", "model.json", "--description", "Bone\x1b marrow"]) == 0
    capsys.readouterr()
    assert main(["show", "model.json", "--signature", "genes.csv"]) == 0
    shown, model = capsys.readouterr().out, omiclass.load_model("model.json")
    for part in "Bone marrow", "7 of 200", "lie between", f"{model.cv_accuracy_:.2f}", "top_n=7":
        assert part in shown
    assert re.search(r"ALL +27", shown)
    genes = pd.read_csv("genes.csv")
    assert set(genes.feature) == set(model.selected_features_)
    assert genes.importance.is_monotonic_decreasing
    evaluate = ["evaluate", "all.csv", "labels.csv", "--model", "model.json"]
    assert main([*evaluate, "--report", "study.html"]) == 0
    assert main(["predict", "model.json", "all.csv", "--report", "calls.html"]) == 0
    assert "marrow" in Page("study.html").text
    assert "marrow" in Page("calls.html").text


def drawn_calls(model, X, y):
    """The label of the strip of calls, and each sample's call in it."""
    _, strip, heat = omiclass.plot_signature(model, X, y).axes[:3]
    classes = dict(zip(map(to_rgb, CLASS_COLOURS), model.classes_, strict=False))
    names = [label.get_text() for label in heat.get_xticklabels()]
    calls = [classes.get(tuple(cell)) for cell in strip.images[0].get_array()[0].tolist()]
    return strip.get_yticklabels()[0].get_text(), dict(zip(names, calls, strict=True))


def noise(seed):
    values = np.random.default_rng(seed).normal(size=(40, 1500))
    return pd.DataFrame(values).add_prefix("g").rename("s{}".format), np.tile(["a", "b"], 20)


def test_training_samples_are_drawn_with_their_held_out_calls():
    values, y = noise(0)
    model = LPSClassifier().fit(values, y)
    label, calls = drawn_calls(model, values.iloc[:, ::-1], y)
    assert (label, calls) == ("Held-out call", model.cv_calls_["class"].to_dict())
    assert (model.cv_calls_["class"] == y).mean() < 0.75 < model.score(values, y)


def test_training_samples_that_were_never_held_out_are_drawn_without_a_call():
    values, y = noise(0)
    model = LPSClassifier(calibrate=False).fit(values[:30], y[:30])
    calls = drawn_calls(model, values, y)[1]
    assert [calls[name] for name in values.index] == [None] * 30 + [*model.predict(values[30:])]


def test_a_loaded_model_shows_no_calls_of_what_may_be_its_training_set():
    (values, y), (new, _) = noise(0), noise(1)
    omiclass.save_model(LPSClassifier().fit(values, y), "model.json")
    model = omiclass.load_model("model.json")
    assert drawn_calls(model, values, y) == ("No calls: training set?", dict.fromkeys(values.index))
    for samples, labels in (new[1:], y[1:]), (new, None):
        assert drawn_calls(model, samples, labels) == ("Call", dict(model.calls(samples)["class"]))


def test_new_samples_keep_their_own_calls_even_under_training_names():
    model, (new, y) = LPSClassifier().fit(*noise(0)), noise(1)
    assert drawn_calls(model, new, y) == ("Call", model.calls(new)["class"].to_dict())


def test_each_of_many_classes_has_its_own_colour_in_the_signature():
    y = np.arange(45) % 9
    values = np.random.default_rng(0).normal(size=(45, 54)) + 6 * np.eye(9)[y].repeat(6, axis=1)
    figure = omiclass.plot_signature(CCMClassifier().fit(values, y), values, y)
    keys = figure.legends[0].get_patches()
    assert len({key.get_facecolor() for key in keys}) == len(keys) >= 9


def test_the_verdict_on_panel_sizes_names_a_panel():
    result = omiclass.evaluate(X, Y, omiclass.AutoClassifier(), top_n=[10], n_splits=5)
    assert result.verdict().startswith("Panel of 10 has a balanced accuracy")


def test_a_mistake_in_the_priors_of_calls_names_that_argument():
    with pytest.raises(ValueError, match=r"^priors has the names 'ALL', 'CML'"):
        LPSClassifier().fit(X, Y).calls(X, priors={"ALL": 0.5, "CML": 0.5})
