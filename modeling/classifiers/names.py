"""Labels' names and descriptions as examples, trusted as far as the answers agree."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import regex

from modeling.types import LabelText, Vectors

# How often a name ranks its own label's examples above another name, from useless
# to fully trusted. Chance is 0.5.
AGREEMENT = (0.6, 0.85)
# Names get the benefit of the doubt, as if this many examples had agreed.
BENEFIT = 2

_BREAK = regex.compile(r"[^\p{L}\p{M}\p{N}']+|(?<=\p{Ll})(?=\p{Lu})")
_CODE = regex.compile(r"\S*\d\S*|\b[a-z]\b")


def wordings(labels: Sequence[LabelText]) -> list[str]:
    """Each label in plain words, or "" if all it has is a code, like "class_7"."""
    names = [_words_of(label.name) for label in labels]
    uses = Counter(names)
    parts = [
        (name if uses[name] == 1 else "", label.description.strip())
        for name, label in zip(names, labels, strict=True)
    ]
    return [": ".join(filter(None, each)) for each in parts]


def trust(likeness: Vectors, targets: Vectors) -> Vectors:
    """Return 0 to 1 for each name. Both arguments are (examples, named labels)."""
    names = targets.shape[1]
    # With no other name to beat, an example is no evidence either way.
    examples, labels = np.nonzero(targets * ~targets.all(axis=1, keepdims=True))
    rivals = targets[examples] == 0
    leads = likeness[examples, labels][:, None] - likeness[examples]
    wins = ((np.sign(leads) + 1) / 2 * rivals).sum(axis=1) / rivals.sum(axis=1)
    totals = np.bincount(labels, wins, minlength=names)
    counts = np.bincount(labels, minlength=names)
    # A vote per label, so that one big class called "other" cannot discredit the rest.
    votes = totals[counts > 0] / counts[counts > 0]
    overall = (votes.sum() + BENEFIT * AGREEMENT[1]) / (len(votes) + BENEFIT)
    each = (totals + BENEFIT * overall) / (counts + BENEFIT)
    return np.interp(np.minimum(each, overall), AGREEMENT, (0, 1)).astype(np.float32)


def _words_of(name: str) -> str:
    spaced = " ".join(_BREAK.split(name)).lower()
    return " ".join(_CODE.sub("", spaced).split())
