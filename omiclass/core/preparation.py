"""Preparing a sample for a method, and the notes that a step can put on its call."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from omiclass.core.features import Features, Layout
from omiclass.core.samples import Samples, constant_rows
from rbase_py.plumbing.arrays import Bools, Floats, Ints
from rbase_py.plumbing.matrix import Matrix
from rbase_py.semantics.record import Record


@dataclass(frozen=True)
class Note:
    """A remark on a sample."""

    text: str
    """As it stands in the `note` column."""
    effect: Literal["none", "unsure", "unclass"] = "none"
    warning: str | None = None
    """What follows "3 sample(s)" in a warning; None if the note is enough."""
    shown: bool = True


Notes = dict[Note, Bools]
"""The samples to which each note applies."""

MAPPED = Note(
    "mapped onto the training scale",
    warning="are not on the training scale, and were mapped onto its quantiles",
)
UNMAPPED = Note(
    "off the training scale, with too few features to map",
    "unsure",
    "are not on the training scale and have too few features to map, so get no sure call",
)
ON_PANEL = Note("measured on a panel, which is made for another platform", shown=False)
OFF_SCALE = Note("off the training scale", shown=False)
"""Whether or not it is mapped for that reason."""
ALWAYS_MAPPED = Note("mapped, as every sample of this model is", shown=False)
STRAYED = Note("on the scale, but mapped as it lies far from its class", shown=False)
UNLIKE = Note("does not follow the training samples' profile", "unsure")
REVERSED = Note(
    "runs against the training samples, as Ct values do",
    "unclass",
    "run against the training samples, so get no call; if they are Ct values, which fall as "
    "expression rises, reverse their sign or use --ct",
)
UNPLACED = Note(
    "off the training scale, with too few features to place",
    "unclass",
    "are not on the training scale, and ranks among their few features would erase what tells the "
    "classes apart, so get no call; give all genes, or train for this panel with "
    "AutoClassifier(top_n=N) on its genes (--features FILE --set top_n=N)",
)
NO_CLASS = Note("resembles no class", "unsure")
FOREIGN = Note("plainly foreign", "unsure")
"""The table leaves such a sample without a class, but keeps its weakened probabilities."""
SMALL_CLASS = Note("too few training samples for a sure call", "unsure")
BLANK = Note("blank: all its values are equal", "unclass", "are constant, so carry no information")
FAR_OUT = Note("a value far outside all others was taken as missing")
EMPTY = Note("no value for any of the model's features", "unclass")


class Preparation(Record):
    """Brings each sample, by itself, into the form that the method was trained on.

    This one takes the values as they are. Others put them on the training scale, or preprocess
    spectra.
    """

    def locate(self, new: Samples, features: Features, estimator: str) -> Layout:
        """Where new data hold what `apply` takes."""
        return features.locate(new, estimator)

    def apply(self, block: Matrix, features: Features) -> tuple[Floats, Notes]:
        """Turn samples x features into the values that are scored. Missing ones may stay."""
        return block.values[:, features.used], blank_notes(block.values)

    def shifted(self, values: Floats, features: Ints, offset: Floats) -> Floats:
        """A copy of prepared values, with a lab's offset taken off these features."""
        values = values.copy()
        values[:, features] -= offset
        return values

    def input_columns(self, features: Features) -> pd.Index:
        """The columns of the training data as they were given."""
        return features.names

    def scored_features(self, features: Features) -> pd.Index:
        """The names of the values that `apply` gives."""
        return features.names[features.used]


def blank_notes(values: Floats) -> Notes:
    """No call for a sample whose values are all equal. Two may well be so by chance."""
    return {BLANK: constant_rows(values)} if values.shape[1] > 2 else {}


def lacking(share: float) -> Note:
    """For a sample with more gaps than the model can bear."""
    return Note(
        f"lacks over {share:.0%} of the model's features",
        "unsure",
        f"lack over {share:.0%} of the model's features, so their calls are doubtful",
    )


def with_effect(notes: Notes, effect: str, count: int) -> Bools:
    """Which of `count` samples have a note with this effect."""
    marks = [samples for note, samples in notes.items() if note.effect == effect]
    return np.any(marks, axis=0) if marks else np.zeros(count, dtype=bool)


def fault_notes(faults: np.ndarray) -> Notes:
    """No call for the spectra that have a fault. The others have "" for one."""
    return {
        Note(str(text), "unclass", f"should get no call ({text})"): faults == text
        for text in dict.fromkeys(faults)
        if text
    }
