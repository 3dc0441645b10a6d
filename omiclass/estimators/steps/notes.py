"""What a step can remark of a new sample, and what that does to its call."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from rbase_py.plumbing.arrays import Bools


@dataclass(frozen=True)
class Note:
    """A remark on a sample."""

    text: str
    """As it stands in the `note` column."""
    effect: Literal["none", "unsure", "unclass"] = "none"
    warning: str | None = None
    """What follows "3 sample(s)" in a warning; None if the note is enough."""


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
UNLIKE = Note("does not follow the training samples' profile", "unsure")
NO_CLASS = Note("resembles no class", "unsure")
DISTANT = Note("far from the training samples")
SMALL_CLASS = Note("too few training samples for a sure call", "unsure")
BLANK = Note("blank: all its values are equal", "unclass", "are constant, so carry no information")
EMPTY = Note("no value for any of the model's features", "unclass")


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
