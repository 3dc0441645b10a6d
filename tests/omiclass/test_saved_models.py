"""save_model and load_model."""

import gzip
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression

import omiclass
from omiclass import load_model, save_model
from tests.omiclass.cohorts import cohort, each_estimator
from tests.stored.make_pickles import spectra

(X, Y), (NEW, _) = cohort((12, 12, 12), genes=60), cohort((3, 3, 3), genes=60, seed=1)
STORED = sorted((Path(__file__).parents[1] / "stored").glob("models-*/*.json.gz"))
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


def assert_round_trip(model, new, path, **options):
    save_model(model, path, **options)
    loaded = load_model(path)
    assert type(loaded) is type(model)
    for method in ("calls", "class_scores", "explain"):
        ours, expected = (getattr(one, method)(new) for one in (loaded, model))
        pd.testing.assert_frame_equal(ours, expected, check_exact=True, check_column_type=False)
    assert loaded.summary() == model.summary()
    return loaded


def test_the_manual_s_sum_gives_the_probability_of_every_sample_without_a_note(path):
    (known, y), new = cohort((20, 20), genes=60), cohort((40, 40), genes=60, seed=1)[0]
    model = omiclass.LPSClassifier(top_n=12).fit(known, y)
    save_model(model, path)
    fitted, calls = json.loads(path.read_text())["fitted"], model.calls(new).query("note == ''")
    x = new.loc[calls.index, model.selected_features_].to_numpy()
    contrast, centroids = fitted["method"]["contrasts"][0], fitted["calibration"]["centroids"]
    means, sds, n = (np.array(contrast[key]) for key in ("score_means", "score_sds", "counts"))
    drawn = np.sqrt(((n - 1) * sds**2 + 10 * np.mean(sds**2)) / (n + 9))
    score = x[:, contrast["features"]] @ contrast["weights"] - means @ drawn[::-1] / drawn.sum()
    z = np.sign(means[0] - means[1]) * score / max(sds.mean(), np.ptp(means) / 20)
    steps = (x[:, None, centroids["features"]] - centroids["means"]) / centroids["sds"]
    remoteness = np.maximum(1, (steps**2).sum(axis=2).min(axis=1) / centroids["usual"])
    log_odds = fitted["calibration"]["slope"] * z / remoteness**0.25
    assert 0.05 < (remoteness > 1).mean() < 0.5
    assert_allclose(calls[f"prob_{model.classes_[1]}"], 1 / (1 + np.exp(-log_odds)), rtol=1e-9)


@each_estimator
@pytest.mark.parametrize("absent", [0, 5])
def test_a_loaded_model_agrees_to_the_last_bit(name, absent, path):
    new = pd.concat([NEW, 2**NEW]).iloc[:, ::-1].iloc[:, absent:]
    new = new.mask(np.random.default_rng(0).random(new.shape) < 0.03)
    model = getattr(omiclass, name)().fit(X, Y)
    assert assert_round_trip(model, new, path).get_params() == model.get_params()
    assert json.loads(path.read_text())["cv_accuracy"] == model.cv_accuracy_


@pytest.mark.parametrize("name", ["PPCClassifier", "AutoClassifier"])
def test_a_model_of_spectra_agrees_to_the_last_bit(name, path):
    assert_round_trip(getattr(omiclass, name)().fit(*spectra()), spectra(4)[0], path)
    assert '"s1"' not in path.read_text()
    strongest = re.search("Strongest: ([0-9.]+)", load_model(path).summary())[1]
    assert min(abs(float(strongest) - mz) for mz in (2400, 2800)) < 20


@pytest.mark.parametrize("labels", [[1, 2, 3], [1.0, 2.0, 5.0], [True, False, True], list('é="')])
def test_labels_keep_their_type_and_arrays_need_no_names(labels, path):
    model = omiclass.LPSClassifier(calibrate=False).fit(X.to_numpy(), np.repeat(labels, 12))
    loaded = assert_round_trip(model, NEW.to_numpy(), path)
    assert loaded.classes_.dtype == model.classes_.dtype


def test_settings_by_name_are_kept(path):
    model = omiclass.PSClassifier(weights={"g0": -1, "g1": 2}).fit(X[:24], Y)
    assert assert_round_trip(model, NEW, path).weights.to_dict() == {"g0": -1, "g1": 2}
    model = omiclass.PLSDAClassifier(prior=[1, 2, 3]).fit(X, Y)
    assert_array_equal(assert_round_trip(model, NEW, path).prior, [1, 2, 3])
    assert (
        assert_round_trip(omiclass.CCMClassifier(func=np.mean).fit(X, Y), NEW, path).func == "mean"
    )


def test_the_name_asks_for_gzip(tmp_path):
    model = omiclass.LPSClassifier().fit(X, Y)
    assert_round_trip(model, NEW, tmp_path / "model.json.gz")
    assert (
        json.loads(gzip.decompress((tmp_path / "model.json.gz").read_bytes()))["format_version"]
        == 2
    )


@each_estimator
def test_the_file_holds_no_sample_and_does_not_grow_with_them(name, path):
    def numbers(n):
        X, y = cohort((n, n), genes=40)
        save_model(getattr(omiclass, name)().fit(X.rename("patient{}".format), y.to_numpy()), path)
        assert "patient" not in path.read_text()
        return path.read_text().count(",")

    assert numbers(300) < numbers(100) + 200 * 40 / 10


@pytest.mark.parametrize(
    ("model", "sizes", "message"),
    [
        (omiclass.CCMClassifier(func="median"), (5, 5), "the values of training samples"),
        (omiclass.CCMClassifier("kendall"), (5, 5), "the values of training samples"),
        (omiclass.PRPSClassifier(), (5, 2), "the values of training samples"),
        (omiclass.CCMClassifier(), (5, 1), "Class 'B' has one patient"),
    ],
)
def test_patients_values_are_saved_only_on_request(model, sizes, message, path):
    model.fit(*cohort(sizes, genes=60))
    with pytest.raises(ValueError, match=f"{message}.*include_samples=True"):
        save_model(model, path)
    assert not path.exists()
    assert_round_trip(model, NEW.iloc[:, 3:], path, include_samples=True)


@each_estimator
def test_no_number_in_the_file_is_a_patients_value(name, path):
    X, y = cohort((5, 2 + (name == "PRPSClassifier")), genes=40)
    save_model(getattr(omiclass, name)().fit(X, y), path)
    numbers = np.unique(np.array(re.findall(r"\d+\.\d{9,}", path.read_text()), float))
    # Nor is the sum of two, as a mean and a distance from it would be.
    sums = np.add.outer(numbers[::3], np.r_[0, numbers, numbers / np.sqrt(2)])
    assert not np.isin(X.to_numpy().round(11), sums.round(11)).any()


def test_the_bare_ccm_is_saved_without_its_samples(path):
    assert_round_trip(omiclass.CCMClassifier(calibrate=False).fit(X, Y), NEW, path)
    assert load_model(path).fitted_.method.profiles is None


def test_what_cannot_be_saved_is_refused_and_the_old_file_stays(path):
    path.write_text("old")
    with pytest.raises(ValueError, match="func is a function of your own"):
        save_model(omiclass.CCMClassifier(func=np.std).fit(X, Y), path, include_samples=True)
    with pytest.raises(NotFittedError):
        save_model(omiclass.LPSClassifier(), path)
    with pytest.raises(TypeError, match="model is a LogisticRegression"):
        save_model(LogisticRegression(), path)
    dates = X.set_axis(pd.date_range("2020", periods=60), axis=1)
    with pytest.raises(ValueError, match="only text and finite numbers"):
        save_model(omiclass.LPSClassifier().fit(dates, Y), path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


def changed(place, value):
    def change(text):
        parent = document = json.loads(text)
        *keys, last = (int(key) if key.isdecimal() else key for key in place.split("."))
        for key in keys:
            parent = parent[key]
        parent[last] = value
        return json.dumps(document)

    return change


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-200], "is cut off"),
        (lambda text: "", "is not a model"),
        (lambda text: "gene,s1\nTP53,1\n", "is not a model"),
        (lambda text: '["omiclass"]', "is not a model"),
        (lambda text: '["omiclass", ' + "[" * 100_000, "nested too deeply"),
        (changed("format_version", 99), "format version 99.*upgrade omiclass"),
        (changed("estimator", "load_golub"), "its estimator is none of"),
        (changed("settings.fit", 1), "settings are not those of LPSClassifier"),
        (changed("fitted.method.record", "Scale"), "method is no record of the kind Method"),
        (changed("fitted.features.means", [1.0]), "means has 1 entries for used, where 60"),
        (changed("fitted.features.used.0", 60), "used points outside the features"),
        (changed("fitted.features.used.0", 0.5), "used is no array of int"),
        (changed("fitted.method.contrasts.0.weights.0", np.nan), "weights holds .* not finite"),
        (changed("fitted.method.contrasts.0.weights.0", "1"), "weights is no array"),
        (changed("fitted.method.contrasts.0.means.0", [1.0]), "means is no array"),
        (changed("fitted.method.contrasts", []), "do not fit together"),
        (changed("fitted.calibration.slope", np.inf), "slope holds .* not finite"),
        (changed("fitted.calibration.centroids.sds.0", 0), "do not fit together"),
        (changed("fitted.calibration.slope", -1), "do not fit together"),
        (changed("fitted.method.contrasts.0.score_sds.0", -1), "do not fit together"),
        (changed("estimator", "PPCClassifier"), "not those of PPCClassifier"),
        (changed("fitted.classes", ["A", "A", "B"]), "do not fit together"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(damage, message, path):
    save_model(omiclass.LPSClassifier().fit(X, Y), path)
    path.write_text(damage(path.read_text()))
    with pytest.raises(ValueError, match=rf"model\.json .*{message}"):
        load_model(path)


def test_a_file_past_the_limit_is_refused(path, monkeypatch):
    monkeypatch.setattr("omiclass.saving.model.MOST_BYTES", 1 << 20)
    path.write_bytes(gzip.compress(b" " * (3 << 20)))
    with pytest.raises(ValueError, match="limit"):
        load_model(path)


@pytest.mark.parametrize("file", STORED, ids=lambda file: f"{file.parent.name}/{file.name}")
def test_a_released_model_gives_its_old_calls(file):
    stored = json.loads((file.parent / "expected.json").read_text())[file.name.split(".")[0]]
    new, expected = (pd.DataFrame(**stored[name]) for name in ("new", "calls"))
    calls = load_model(file).calls(new)[expected.columns]
    assert_array_equal(calls.pop("class"), expected.pop("class"))
    assert_allclose(calls, expected, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize(
    "file", [f for f in STORED if f.parent.name == "models-1"], ids=lambda f: f.name
)
def test_a_model_of_format_1_has_no_typicality_and_adapts_if_it_has_class_means(file):
    stored = json.loads((file.parent / "expected.json").read_text())[file.name.split(".")[0]]
    model, new = load_model(file), pd.DataFrame(**stored["new"])
    calls = model.calls(new)
    assert calls.reindex(columns=["typicality"]).isna().all(axis=None)
    known = calls["class"][calls["class"] != "UNCLASS"]
    if model.calibrate:
        adapted = model.adapt(new.loc[known.index], known.tolist(), False)
        assert adapted.score(new.loc[known.index], known.tolist()) > 0.7
    else:
        with pytest.raises(ValueError, match="train it again"):
            model.adapt(new.loc[known.index], known.tolist(), False)


def test_every_estimator_has_a_stored_model():
    kinds = {type(load_model(file)).__name__ for file in STORED}
    assert kinds == {name for name in omiclass.__all__ if name.endswith("Classifier")}
