"""Adapting a model to a lab, by subtracting how that lab's samples differ from their classes."""

from dataclasses import replace
from typing import cast

import numpy as np

from omiclass.core.features import Layout
from omiclass.core.preparation import FOREIGN, MAPPED, Notes, with_effect
from omiclass.core.samples import Samples
from omiclass.core.scale import Scale
from omiclass.estimators.pipeline.calibration import Adaptation, Calibration
from omiclass.estimators.pipeline.calls import collect
from omiclass.estimators.pipeline.distance import squared_distances
from omiclass.estimators.pipeline.fitted import BlockScores, Pipeline
from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.plumbing.folds import count_groups
from rbase_py.plumbing.messages import a_few, quietly, warn

_ENOUGH = 3
"""Classes with this many local patients weigh the same. In a smaller one, no patient stands out."""
_REPLICATES = 0.1
"""The most that one patient's samples differ, in mean squared sds. Two patients differ by 1."""
_CONTRADICTS = np.log(9)
"""The lead of another class that contradicts a label: that of a sure call."""


def adapted(
    fitted: Pipeline, samples: Samples, layout: Layout, codes: Ints, groups: Ints
) -> Pipeline:
    """The pipeline for the lab that measured these samples, whose classes are known."""
    if fitted.calibration is None:
        raise ValueError("An uncalibrated model holds too little to adapt; train it again.")
    bare, transfer = replace(fitted, calibration=None, transfer=None), fitted.transfer
    with quietly():
        values, _, notes = collect(bare, samples, layout, BlockScores.measured, allow_empty=True)
    if transfer is not None and (transfer.ranks_suffice or notes[MAPPED].mean() >= 0.5):
        mapped = replace(bare, method=transfer.method, calibration=transfer.calibration)
        scale = replace(cast(Scale, fitted.preparation), always=True)
        return adapted(replace(mapped, preparation=scale), samples, layout, codes, groups)
    usable = ~with_effect(notes, "unclass", len(values))
    if not usable.all():
        why = "; ".join(one.text for one in notes if one.effect == "unclass" and notes[one].any())
        warn(f"Left out {a_few(samples.rows[~usable])} ({why}).")
    values, codes, notes = values[usable], codes[usable], {k: notes[k][usable] for k in notes}
    groups, residuals = groups[usable], fitted.calibration.centroids.residuals(values, codes)
    alike = squared_distances(residuals, residuals) < _REPLICATES * residuals.shape[1]
    if len(np.unique(groups)) < 2 or (alike.all() and not np.ptp(codes)):
        raise ValueError("Adapting needs two usable patients, or it would store one's profile.")
    calibration, wrong = _adapted(fitted, fitted.calibration, values, notes, codes, groups)
    if wrong.any():
        names = a_few(samples.rows[usable][wrong], 20)
        warn(f"{wrong.sum()} sample(s) ({names}) contradict their labels; check, and adapt again.")
    return replace(fitted, calibration=calibration)


def _adapted(
    fitted: Pipeline, trained: Calibration, values: Floats, notes: Notes, codes: Ints, groups: Ints
) -> tuple[Calibration, Bools]:
    """Also give the samples that contradict their labels, with or without an offset."""
    test, n_classes = trained.centroids, len(fitted.classes)
    cells = groups * n_classes + codes
    sizes = count_groups(codes, groups, n_classes)
    weights = 1 / np.bincount(cells)[cells] / np.maximum(sizes, _ENOUGH)[codes]
    weights /= weights.sum()
    residuals = test.residuals(values, codes)
    # A feature that only one patient has would give that patient's value away.
    seen = (groups == np.c_[np.unique(groups)]) @ ~np.isnan(values[:, test.features])
    residuals[:, seen.sum(axis=0) < 2] = 0
    if not sizes.all():
        # Along this line, the lab's shift cannot be told from classes that lie closer together.
        line = (weights @ test.means[codes] - test.means.mean(axis=0)) / test.sds
        residuals -= np.outer(residuals @ line / (line @ line or 1), line) / 2
    offset, shares = weights @ residuals, np.bincount(groups, weights)
    own = (groups == np.c_[: len(shares)]) * weights @ residuals
    others = ((offset - own) / (1 - shares[:, None]))[groups]
    # The offset is shrunk to the share of it that one patient has in common with the others.
    kept = np.clip(weights @ np.vecdot(residuals, others) / (offset @ offset or 1), 0, 1)

    if (imputed := np.isnan(values)).any():
        values = fitted.features.impute(values)
    shifted = fitted.preparation.shifted(values, test.features, kept * others * test.sds)
    scores = trained.slope * np.array([fitted.method.scores(one) for one in (values, shifted)])
    before, after = scores.max(axis=2) - scores[:, np.arange(len(codes)), codes] > _CONTRADICTS
    verdict, found = test.judge(values, imputed, scores[0].argmax(axis=1), notes)
    wrong = after | (before & ~verdict.distant) | found.get(FOREIGN, False)
    # The offset's own error adds to the variance of every score.
    damping = float(np.sqrt(1 + shares @ shares))
    if not sizes.all():  # The boundary may still lie elsewhere, so the calls get no surer.
        damping = max(damping, float(np.median(verdict.damping)))
    adaptation = Adaptation(sizes, kept * offset * test.sds, damping)
    test = test.recentred(shifted, imputed, codes)
    return replace(trained, centroids=test, adaptation=adaptation), wrong
