"""Fitting LPS, PRPS and PS. One pass over the data serves every class and every inner fold."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from lps_py._for_omiclass import (
    Criteria,
    Family,
    Moments,
    select_by_moments,
    statistic_by_moments,
    with_spread,
)
from omiclass.core.samples import Samples
from omiclass.estimators.lps.signatures import Contrast, Signatures
from omiclass.estimators.pipeline.method import HeldOut, Trained
from omiclass.estimators.pipeline.training import FoldMoments, Training
from rbase_py.plumbing.arrays import BULK, Floats, Ints, blocks
from rbase_py.plumbing.messages import a_few
from rbase_py.semantics.rank import rank_rows

_DEFLATION = 0.75
"""How far a group's mean score moves towards its held-out mean; chosen on public cohorts."""
_MOST_DEFLATION = 0.8
"""The share of their distance that the two groups' means may lose in all."""

Choice = tuple[Ints, Floats]
"""The positions of a signature's features, and their weights."""


class SignatureSettings(NamedTuple):
    """An estimator's settings, checked."""

    family: Family
    criteria: Criteria
    standardization: bool
    given: list[Choice]
    """A published signature for each contrast; empty if the features are to be chosen."""


def fit_signatures(training: Training, settings: SignatureSettings) -> Trained:
    """Fit a signature for each class, and if asked for, again without each fold."""
    folds = sorted(set(training.folds.tolist()) - {-1}) if training.validate else []
    table = FoldMoments(training, training.samples, settings.standardization)
    ranked = settings.criteria.method in ("SpearmanR", "MannWhitneyU") and not settings.given
    ranks = FoldMoments(training, _ranked(training.samples)) if ranked else table

    contrasts, given = [], settings.given
    for k, (values, ranking) in enumerate(_moments(table, ranks, None)):
        choice = given[k] if given else _select(training, settings.criteria, k, values, ranking)
        contrasts.append(_contrast(settings, values, *choice))
    models = [Signatures(settings.family, tuple(contrasts), table.scaling, training.validate)]
    _require_usable(training, models[0])
    for fold in folds:
        refitted = []
        for k, (values, ranking) in enumerate(_moments(table, ranks, fold)):
            choice = given[k] if given else _strongest(settings, ranking, contrasts[k])
            refitted.append(_contrast(settings, values, *choice))
        models.append(replace(models[0], contrasts=tuple(refitted)))

    rows = training.checked if training.validate else np.arange(len(training.codes))
    raw = np.empty((len(models), len(rows), len(contrasts)))
    for part, block in training.samples.blocks(rows):
        raw[:, part] = [model.raw_scores(block) for model in models]
    codes, held_out = training.codes[rows], None
    model = _described(models[0], raw[0], codes)
    if training.validate:
        relative = np.empty(raw.shape[1:])
        for fold, fold_model, found in zip(folds, models[1:], raw[1:], strict=True):
            out = training.folds[rows] == fold
            fold_model = _described(fold_model, found[~out], codes[~out])
            relative[out] = _rescaled(found[out], fold_model, model)
        tested = training.folds[rows] >= 0
        model = _deflated(model, relative[tested], codes[tested])
        held_out = HeldOut(rows[tested], model.from_raw(relative[tested]))
    by_fold = {fold: _on_used_features(one)[1] for fold, one in zip(folds, models[1:], strict=True)}
    if settings.family == "PS":
        model = replace(model, contrasts=tuple(map(_oriented, model.contrasts)))
    return Trained(*_on_used_features(model), held_out, by_fold)


def _rescaled(raw: Floats, source: Signatures, target: Signatures) -> Floats:
    """Move scores from one model's scale to another's, by their groups' training means."""
    test, ref = np.transpose([one.score_means for one in source.contrasts])
    new_test, new_ref = np.transpose([one.score_means for one in target.contrasts])
    return new_ref + (raw - ref) * (new_test - new_ref) / np.where(test == ref, np.inf, test - ref)


def _deflated(model: Signatures, held_out: Floats, codes: Ints) -> Signatures:
    """Move each group's mean score most of the way to that of its held-out samples.

    Features are chosen for parting the training samples, so those lie further out than new ones
    will, a small class most of all. The folds have fewer samples, and overstate this a little.
    """
    if not len(codes):
        return model
    honest = _described(model, held_out, codes)
    contrasts = []
    for one, other in zip(model.contrasts, honest.contrasts, strict=True):
        gap = one.score_means[0] - one.score_means[1]
        # A group's mean only moves inwards, and the groups stay apart.
        inwards = (one.score_means - other.score_means) * [1, -1] / (gap or 1)
        inwards = _DEFLATION * inwards.clip(0, 1)
        inwards *= min(1, _MOST_DEFLATION / max(inwards.sum(), 1e-9))
        contrasts.append(replace(one, score_means=one.score_means - inwards * [gap, -gap]))
    return replace(model, contrasts=tuple(contrasts))


def _moments(
    table: FoldMoments, ranks: FoldMoments, fold: int | None
) -> Iterator[tuple[Moments, Moments]]:
    """Each contrast's moments without a fold, and those by which its features are ranked."""
    if ranks is table:
        return ((moments, moments) for moments in table.against_rest(fold))
    return zip(table.against_rest(fold), ranks.against_rest(fold), strict=True)


def _ranked(samples: Samples) -> Samples:
    ranks = np.empty(samples.shape[::-1], np.float32)  # Exact up to 8 million samples.
    for part in blocks(len(ranks), len(samples.rows), BULK):
        ranks[part] = rank_rows(samples.read(columns=part).T)
    return replace(samples, values=ranks.T)


def _select(
    training: Training, criteria: Criteria, k: int, values: Moments, ranking: Moments
) -> Choice:
    chosen = select_by_moments(values, ranking, len(training.codes), criteria)
    if len(chosen.rows):
        return chosen.rows, chosen.table[:, 0]
    against = _against(training, k)
    if len(chosen.untested) < len(values.shift):
        raise ValueError(f"No feature reaches fdr_cut, {criteria.fdr_cut}, {against}; raise it.")
    raise ValueError(f"No feature of X varies enough for {criteria.method} {against}.")


@np.errstate(all="ignore")
def _strongest(settings: SignatureSettings, moments: Moments, whole: Contrast) -> Choice:
    """A fold's choice: as many features as the whole model has, by the size of the statistic."""
    method = settings.criteria.method
    if method != "limma" and (method != "ttest" or moments.counts[:, 0].min() < 2):
        method = "PearsonR"  # Of ranks, it orders the features as the rank tests do.
    weights = np.nan_to_num(statistic_by_moments(moments, method))
    features = np.argpartition(-np.abs(weights), len(whole.features) - 1)[: len(whole.features)]
    return features, weights[features]


def _contrast(
    settings: SignatureSettings, moments: Moments, features: Ints, weights: Floats
) -> Contrast:
    means = moments.shift[features] + moments.offsets[:, features]
    sds, unknown = np.sqrt(moments.variances[:, features]), np.full(2, np.nan)
    if settings.family != "PRPS":
        sds[:] = 0
    return Contrast(features, weights, means, sds, moments.counts[:, 0].copy(), unknown, unknown)


def _described(model: Signatures, raw: Floats, codes: Ints) -> Signatures:
    """The model with the means and sds of its training scores."""
    contrasts = []
    for k, (one, scores) in enumerate(zip(model.contrasts, np.nan_to_num(raw.T), strict=True)):
        is_test = codes == (1 if len(model.contrasts) == 1 else k)
        groups = [scores[members] if members.any() else scores for members in (is_test, ~is_test)]
        sds = [group.std(ddof=1) if np.ptp(group) else 0.0 for group in groups]
        meansds = with_spread(np.array([*map(np.mean, groups), *sds]))
        contrasts.append(replace(one, score_means=meansds[:2], score_sds=meansds[2:]))
    return replace(model, contrasts=tuple(contrasts))


def _oriented(one: Contrast) -> Contrast:
    """R negates the weights of a PS that puts the test group below the reference group."""
    if one.slope() < 0:
        return replace(one, weights=-one.weights, score_means=-one.score_means)
    return one


def _on_used_features(model: Signatures) -> tuple[Signatures, Ints]:
    used = pd.Index(np.concatenate([one.features for one in model.contrasts])).unique()
    contrasts = (replace(one, features=used.get_indexer(one.features)) for one in model.contrasts)
    scaling = None if model.scaling is None else model.scaling[:, used]
    return replace(model, contrasts=tuple(contrasts), scaling=scaling), used.to_numpy()


def _require_usable(training: Training, model: Signatures) -> None:
    for k, one in enumerate(model.contrasts):
        if not one.signature(model.family, model.linear).usable().any():
            raise ValueError(
                f"Every selected feature has an sd below 1e-4 in a group {_against(training, k)}; "
                "raise top_n, or set standardization=True if the values are tiny."
            )


def tested_classes(classes: np.ndarray) -> np.ndarray:
    """The class of each contrast. Of two classes, only the second has one."""
    return classes[1:] if len(classes) == 2 else classes


def _against(training: Training, k: int) -> str:
    return f"for class {a_few(tested_classes(training.classes)[[k]])} against the rest"
