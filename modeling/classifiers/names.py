"""Labels' names and descriptions as examples, trusted as far as the answers agree."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import regex

from modeling.types import LabelText, Vectors

# How often a name ranks its own label's examples above another name, from useless
# to fully trusted. Chance is 0.5.
AGREEMENT = (0.6, 0.85)
# Before any answer names are trusted, as if this many examples had agreed.
BENEFIT_OF_DOUBT = 2

_BREAK = regex.compile(r"[^\p{L}\p{M}\p{N}']+|(?<=\p{Ll})(?=\p{Lu})")
_CODE = regex.compile(r"\S*\d\S*|\b[a-z]\b")


def wordings(labels: Sequence[LabelText]) -> list[str]:
    """Each label in plain words, or "" if its name is a mere code, like "class_7"."""
    names = [" ".join(_BREAK.split(label.name)).strip().lower() for label in labels]
    words = [" ".join(_CODE.sub("", name).split()) for name in names]
    uses = Counter(words)
    return [
        ": ".join(
            filter(None, [name if uses[name] == 1 else "", label.description.strip()])
        )
        for name, label in zip(words, labels, strict=True)
    ]


def trust(likeness: Vectors, targets: Vectors) -> Vectors:
    """Return 0 to 1 for each name. Both arguments are (examples, named labels)."""
    examples, labels = np.nonzero(targets)
    rivals = targets[examples] == 0
    own = likeness[examples, labels][:, None]
    wins = ((np.sign(own - likeness[examples]) + 1) / 2 * rivals).sum(axis=1)
    # With no other name to beat, an example is no evidence either way.
    contested = rivals.any(axis=1)
    agreement, labels = (
        wins[contested] / rivals[contested].sum(axis=1),
        labels[contested],
    )
    overall = _shrunk(agreement.sum(), len(agreement), AGREEMENT[1])
    each = _shrunk(
        np.bincount(labels, agreement, targets.shape[1]),
        np.bincount(labels, minlength=targets.shape[1]),
        overall,
    )
    return np.interp(np.minimum(each, overall), AGREEMENT, (0, 1)).astype(np.float32)


def _shrunk(
    total: np.ndarray, count: np.ndarray | int, expected: np.ndarray | float
) -> np.ndarray:
    return (total + BENEFIT_OF_DOUBT * expected) / (count + BENEFIT_OF_DOUBT)
