"""From scored blocks to what users get: arrays, warnings, calls and explanations."""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from lps_py._for_omiclass import UNCLASS
from mpda_py._for_omiclass import as_prior
from omiclass.core.features import Layout, refuse_empty
from omiclass.core.preparation import (
    EMPTY,
    FOREIGN,
    REVERSED,
    UNPLACED,
    Note,
    Notes,
    fault_notes,
    with_effect,
)
from omiclass.core.samples import Samples
from omiclass.estimators.pipeline.calibration import Calibration
from omiclass.estimators.pipeline.distance import UNSURE_ODDS, ClassMeans, unit_rows
from omiclass.estimators.pipeline.fitted import BlockScores, Pipeline
from omiclass.estimators.pipeline.method import HeldOut, Method
from omiclass.estimators.pipeline.training import Training
from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.plumbing.messages import a_few, quietly, warn

_SURE = 0.9
_ROUNDING = 1e-9
_FEWEST_FOR_A_LAB, _MOST_FOR_A_LAB = 4, 50
_SAME_DIRECTION = 0.2
"""The mean cosine between residuals. Within public studies, those of outliers stay near 0."""


class Answer(NamedTuple):
    """One row for each new sample."""

    values: np.ndarray
    samples: pd.Index
    notes: Notes


def collect(
    fitted: Pipeline,
    samples: Samples,
    layout: Layout,
    pick: Callable[[BlockScores], np.ndarray],
    allow_empty: bool = False,
) -> Answer:
    """Score samples a block at a time, and warn once of each note that calls for it."""
    if fitted.checks is not None:
        fitted.checks.warn_of_zeros(samples, layout)
    method = fitted.method.over(layout.columns[layout.used] >= 0)

    def answer(block: Floats, names: pd.Index) -> tuple[np.ndarray, Notes]:
        scored = fitted.score_block(block, names, layout, method)
        return pick(scored), scored.notes

    results = samples.each_block(answer)
    notes = {
        note: np.concatenate([some.get(note, np.zeros(len(part), bool)) for part, some in results])
        for note in dict.fromkeys(note for _, some in results for note in some)
    }
    if samples.faults:  # Why a sample has no values is all that is worth saying of it.
        faults = np.array([samples.faults.get(name, "") for name in samples.rows])
        notes = {note: marks & (faults == "") for note, marks in notes.items()}
        notes |= fault_notes(faults)
    if EMPTY in notes and not allow_empty:
        refuse_empty(samples.rows[notes[EMPTY]], "of the model's features")
    for note, marks in notes.items():
        if note.warning and marks.any():
            message = f"{marks.sum()} sample(s) ({a_few(samples.rows[marks])}) {note.warning}."
            # Only the table of calls can say UNCLASS, and one odd sample must not stop the rest.
            stops = note in (REVERSED, UNPLACED) and not allow_empty
            if stops and marks.sum() > max(1, len(marks) / 2):
                raise ValueError(message)
            warn(message)
    return Answer(np.concatenate([part for part, _ in results]), samples.rows, notes)


def _for_table(scored: BlockScores) -> Floats:
    """Side by side: the log-odds, the scores, the typicality, and whether the sample is distant."""
    untested = np.full(scored.scores.shape, np.nan), np.zeros(len(scored.scores))
    verdict = scored.verdict
    tested = untested if verdict is None else (verdict.typicality, verdict.distant)
    return np.column_stack([scored.log_odds, scored.scores, *tested])


def table_of_calls(
    fitted: Pipeline, samples: Samples, layout: Layout, cut: float, priors: Any, groups: Any
) -> tuple[pd.DataFrame, Floats]:
    """The table of `Classifier.calls`, and the method's own scores for its rows."""
    priors = as_prior(priors, pd.Index(fitted.classes), "priors")
    groups = None if groups is None else samples.labels(groups, "groups")
    columns, rows, notes = collect(fitted, samples, layout, _for_table, allow_empty=True)
    n_classes = len(fitted.classes)
    log_odds, scores, typicality, distant = np.hsplit(columns, n_classes * np.arange(1, 4))
    flat, foreign = with_effect(notes, "unclass", len(rows)), notes.get(FOREIGN, np.False_)
    blank, faulty = flat | foreign, flat & ~foreign
    distant = np.flatnonzero(distant.ravel() * ~blank)
    if len(distant) >= max(_FEWEST_FOR_A_LAB, np.sum(~blank) / 2):
        _warn_of_another_lab(fitted, samples, layout, distant)
    chances = fitted.probabilities(log_odds)
    chances[flat] = 1 / n_classes
    if groups is not None:
        rows, mean = groups.levels.rename("group"), _averager(groups.codes, faulty)
        voted = mean @ (chances >= _SURE) > 1 - _SURE
        chances, scores, typicality = mean @ chances, mean @ scores, mean @ typicality
        notes = {note: mean @ marks > 0.5 - _ROUNDING for note, marks in notes.items()}
        notes[Note("its samples disagree")] = voted.sum(axis=1) > 1
        flat, faulty = with_effect(notes, "unclass", len(rows)), mean @ faulty > 0
        blank = flat | notes.get(FOREIGN, np.False_)
    unsure = with_effect(notes, "unsure", len(rows))
    if groups is not None or priors is not None:
        log_odds = _revised(fitted, chances if priors is None else chances * priors, unsure)
        chances = Method.probabilities(log_odds)
        chances[flat] = 1 / n_classes
    codes = log_odds.argmax(axis=1)
    doubtful = unsure & (fitted.calibration is None) & (cut > 0)
    below = ~blank & ((chances.max(axis=1) < cut) | doubtful)
    notes = notes | {Note(f"no class reaches {cut:g}"): below & ~doubtful}

    table = pd.DataFrame(chances, rows, [f"prob_{name}" for name in fitted.classes])
    table.insert(0, "class", name_calls(fitted.classes, codes, blank | below))
    shown = [(note.text, marks) for note, marks in notes.items() if note.shown]
    table["note"] = _listed(shown, rows)
    table["typicality"] = np.where(faulty, np.nan, typicality[np.arange(len(rows)), codes])
    order = np.argsort(-log_odds, axis=1, kind="stable")
    reached = np.take_along_axis(chances, order, axis=1).cumsum(axis=1) > _SURE - _ROUNDING
    needed = np.c_[~blank, ~reached[:, :-1] & ~blank[:, None]]
    names = np.array(list(map(str, fitted.classes)), dtype=object)[order]
    ranks = zip(names.T, needed.T, strict=True)
    table["candidates"] = _listed([(name[marks], marks) for name, marks in ranks], rows)
    return table, np.where(faulty[:, None], np.nan, scores)


def _averager(groups: Ints, faulty: Bools) -> csr_array:
    """Groups x samples: the weights of a mean, which leaves out blanks if others are there."""
    counted = np.flatnonzero(~faulty | (np.bincount(groups, ~faulty) == 0)[groups])
    weights = 1 / np.bincount(groups[counted])[groups[counted]]
    return csr_array((weights, (groups[counted], counted)), (groups.max() + 1, len(groups)))


def _revised(fitted: Pipeline, odds: Floats, unsure: Bools) -> Floats:
    """The logs of the odds. Neither priors nor replicates may make an unsure call sure."""
    log_odds = np.log(np.maximum(odds, np.finfo(float).tiny))
    if fitted.calibration is not None:
        unsure = unsure & (odds.max(axis=1) / odds.sum(axis=1) > UNSURE_ODDS / (UNSURE_ODDS + 1))
        log_odds[unsure] /= ClassMeans.restraint(log_odds[unsure])[:, None]
    return log_odds


def _listed(items: list[tuple[Any, Bools]], rows: pd.Index) -> np.ndarray:
    """Join texts by semicolons, each for the rows that are marked."""
    texts = np.full(len(rows), "", dtype=object)
    for text, marks in items:
        texts[marks] += np.where(texts[marks] == "", "", "; ").astype(object) + text
    return texts


def _warn_of_another_lab(fitted: Pipeline, samples: Samples, layout: Layout, distant: Ints) -> None:
    """Warn if these rows lie off their classes in one direction. Some of them will show it."""
    test, at = cast(Calibration, fitted.calibration).centroids, distant[:_MOST_FOR_A_LAB]
    some = Samples(samples.read(at), samples.rows[at], samples.columns)

    def residuals(scored: BlockScores) -> Floats:
        return test.residuals(scored.measured(), scored.scores.argmax(axis=1))

    with quietly():
        units = unit_rows(collect(fitted, some, layout, residuals).values, centred=False)
    if (units @ units.T)[np.triu_indices(len(at), 1)].mean() > _SAME_DIRECTION:
        warn(
            f"{len(distant)} of the {len(samples.rows)} samples lie off the training data in the "
            "same direction, so they seem to come from another lab. A few labelled samples from "
            "it give better calls: see `adapt` (omiclass adapt)."
        )


def held_out_calls(training: Training, held_out: HeldOut, calibration: Calibration) -> pd.DataFrame:
    """The table of `Classifier.cv_calls_`."""
    chances = Method.probabilities(calibration.slope * held_out.scores)
    names = [f"prob_{name}" for name in training.classes]
    table = pd.DataFrame(chances, training.samples.rows[held_out.rows], names)
    table.insert(0, "class", training.classes[held_out.scores.argmax(axis=1)])
    return table


def name_calls(classes: np.ndarray, codes: Ints, left_open: np.ndarray) -> np.ndarray:
    """Each sample's class, or "UNCLASS"."""
    return np.where(left_open, UNCLASS, classes.astype(object)[codes])


def contributions(scored: BlockScores, scores: Floats, factor: Floats) -> Floats:
    """Each feature's share of the lead that the called class has in `scores`."""
    called, other = np.argsort(-scores, axis=1, kind="stable")[:, :2].T
    rows = np.arange(len(scores))
    shares = scored.method.parts(scored.values, called, other) * factor[:, None]
    if scored.imputed.any():
        shares[scored.imputed] = 0
    rest = scores[rows, called] - scores[rows, other] - shares.sum(axis=1)
    sizes = np.abs(shares)
    sizes[~sizes.any(axis=1)] = 1
    return shares + sizes * (rest / sizes.sum(axis=1))[:, None]
