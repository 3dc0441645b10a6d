"""What a fitted estimator shows of itself: its summary, its signature, the report on its calls."""

from dataclasses import replace
from hashlib import sha256
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from lps_py._for_omiclass import UNCLASS
from omiclass.core.axis import summits
from omiclass.core.preparation import MAPPED, Preparation
from omiclass.core.samples import Samples
from omiclass.core.scale import Scale
from omiclass.estimators.auto.panel import Panel
from omiclass.estimators.pipeline.spectra import Spectra
from rbase_py.plumbing.arrays import Ints
from rbase_py.plumbing.files import FilePath
from rbase_py.plumbing.messages import a_few, quietly

if TYPE_CHECKING:
    from omiclass.estimators.base import Classifier

_SURE = 0.9
"""The probability from which the manual counts a call as sure."""
_MOST_REASONED = 20
_EACH_WAY = 4
"""The report gives so many features for and against each of so many doubtful calls."""


def summarise(model: "Classifier") -> str:
    """What was trained, on what, and how well it did in the inner folds."""
    fitted = model.fitted_
    table = pd.DataFrame({"class": fitted.classes, "patients": fitted.sizes})
    if np.isnan(model.cv_accuracy_):
        verdict = "Not validated: that needs calibration, and two classes of two patients."
    else:
        table["called right"] = model.cv_recall_.to_numpy()
        verdict = (
            f"Cross-validated balanced accuracy: {model.cv_accuracy_:.2f} "
            f"(chance is {1 / len(fitted.classes):.2f}). 'omiclass evaluate' gives intervals."
        )
    text = table.to_string(index=False, float_format="{:.0%}".format, na_rep="not tested")
    paragraphs = [model.description, "\n".join(_sentences(model)), text, verdict]
    return "\n\n".join(filter(None, paragraphs))


def signature(model: "Classifier") -> pd.Series:
    """The importance of each feature that the model uses, from the strongest down."""
    importances = pd.Series(model.fitted_.method.importances(), model._scored_features)
    return importances[importances > 0].sort_values(ascending=False, kind="stable")


def digests(samples: Samples, columns: Ints | None = None) -> list[bytes]:
    """For each sample, a key by which its values in `columns` are known again, under any name."""
    columns = np.arange(len(samples.columns)) if columns is None else columns
    some = columns[:: 1 + len(columns) // 1000]
    few = replace(samples, values=samples.loaded().values[:, some], columns=samples.columns[some])
    return [sha256(row.tobytes()).digest()[:8] for _, block in few.blocks() for row in block]


def write_calls_page(
    model: "Classifier", X: Any, calls: pd.DataFrame, path: FilePath, **options: Any
) -> None:
    """The report on `calls`, which are the model's for `X` with these `options`."""
    from omiclass.reports import write_page

    chances = calls.reindex(columns=[f"prob_{name}" for name in model.classes_]).to_numpy()
    table = calls.assign(probability=chances.max(axis=1))
    noted = ~table["note"].isin(["", MAPPED.text])
    table["doubtful"] = noted | (table["probability"] < _SURE) | (table["class"] == UNCLASS)
    # A blank, which has one probability for all classes, has no reasons.
    rows = np.flatnonzero(table["doubtful"] & (np.ptp(chances, axis=1) != 0))[:_MOST_REASONED]
    explained = len(rows) and options.get("groups") is None  # Features explain no group.
    reasons = _reasons(model, model._samples(X), rows) if explained else []
    values = {"model": model, "about": _sentences(model), "calls": table, "reasons": reasons}
    write_page("calls.html", path, **values, options=options, sure=_SURE, most=_MOST_REASONED)


@quietly()  # The calls have given every warning.
def _reasons(model: "Classifier", samples: Samples, rows: Ints) -> list[tuple[int, Any, pd.Series]]:
    """Each of these rows, its two best classes, and the strongest features for each."""
    few = replace(samples, values=samples.read(rows), rows=samples.rows[rows], sheet=None)
    pairs = np.argsort(-model.class_scores(few).to_numpy(), kind="stable")[:, :2]
    parts = [strongest_parts(row, _EACH_WAY)[::-1] for _, row in model.explain(few).iterrows()]
    return list(zip(rows, model.classes_[pairs], parts, strict=True))


def strongest_parts(parts: pd.Series, top: int) -> pd.Series:
    """Of a row of `explain`, the `top` features against the call and for it, in rising order."""
    against, in_favour = parts[parts < 0].nsmallest(top), parts[parts > 0].nlargest(top)
    return pd.concat([against, in_favour[::-1]]).rename(rounded)


def _sentences(model: "Classifier") -> list[str]:
    """The method, its features, and the scale of values that it takes."""
    fitted, importances = model.fitted_, signature(model)
    used = strongest = importances.index
    if isinstance(fitted.preparation, Spectra):
        strongest = used[summits(used, importances.to_numpy())]
    lines = [
        f"{type(model).__name__}, using {len(used)} of {model.n_features_in_} features.",
        f"Strongest: {a_few(map(rounded, strongest))}",
    ]
    if isinstance(scale := fitted.preparation, Scale):
        low, high = np.quantile(scale.profile, [0.01, 0.99])
        logged = f"The model logs its input, as log2(x / {scale.unit:.3g} + 1). Most logs"
        logs = logged if scale.log else "Most training values"
        lines.append(f"{logs} lie between {low:.3g} and {high:.3g}.")
        which = "Every sample is" if scale.always else "Samples on another scale are"
        lines.append(f"{which} mapped onto the training quantiles.")
    elif type(scale) is Preparation:
        lines.append("Values are taken as they are, so new ones must be on the training scale.")
    elif isinstance(scale, Panel):
        lines.append("Each gene counts relative to the panel: give counts, logs, -Ct or -dCt.")
    if fitted.calibration is not None and (local := fitted.calibration.adaptation) is not None:
        sizes = [f"{name}: {size}" for name, size in zip(fitted.classes, local.sizes, strict=True)]
        lines.append(f"Adapted to a lab with {local.sizes.sum()} patients ({', '.join(sizes)}).")
    shares = getattr(model, "choices_", {}).get("shares") or {}
    if len(members := [f"{name} {share:.0%}" for name, share in shares.items() if share]) > 1:
        lines.append(f"Combines: {', '.join(members)}.")
    return lines


def rounded(feature: object) -> object:
    """An m/z value, also in (batch, m/z), to six digits. Any other name stays as it is."""
    if isinstance(feature, tuple):
        return tuple(map(rounded, feature))
    return float(f"{feature:.6g}") if isinstance(feature, float) else feature
