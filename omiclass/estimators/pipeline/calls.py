"""From scored blocks to what users get: arrays, warnings, calls and explanations."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from lps_py._for_omiclass import UNCLASS
from omiclass.core.features import Layout, refuse_empty
from omiclass.core.preparation import EMPTY, Note, Notes, fault_notes, with_effect
from omiclass.core.samples import Samples
from omiclass.estimators.pipeline.calibration import Calibration
from omiclass.estimators.pipeline.fitted import BlockScores, Pipeline
from omiclass.estimators.pipeline.method import HeldOut, Method
from omiclass.estimators.pipeline.training import Training
from rbase_py.plumbing.arrays import Floats, Ints
from rbase_py.plumbing.messages import a_few, warn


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
    allow_empty: bool,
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
            warn(f"{marks.sum()} sample(s) ({a_few(samples.rows[marks])}) {note.warning}.")
    return Answer(np.concatenate([part for part, _ in results]), samples.rows, notes)


def table_of_calls(fitted: Pipeline, log_odds: Answer, cut: float) -> pd.DataFrame:
    """The table of `Classifier.calls`."""
    scores, samples, notes = log_odds
    chances = fitted.probabilities(scores)
    blank = with_effect(notes, "unclass", len(samples))
    chances[blank] = 1 / len(fitted.classes)
    doubtful = with_effect(notes, "unsure", len(samples)) & (fitted.calibration is None) & (cut > 0)
    below = ~blank & ((chances.max(axis=1) < cut) | doubtful)
    notes = notes | {Note(f"no class reaches {cut:g}"): below & ~doubtful}
    texts = np.full(len(samples), "", dtype=object)
    for note, marks in notes.items():
        texts[marks] += np.where(texts[marks] == "", note.text, "; " + note.text).astype(object)
    table = pd.DataFrame(chances, samples, [f"prob_{name}" for name in fitted.classes])
    table.insert(0, "class", name_calls(fitted.classes, scores.argmax(axis=1), blank | below))
    return table.assign(note=texts)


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
