"""What the app and the learners hand each other. Light: the web process imports it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Rows = NDArray[np.intp]
    Vectors = NDArray[np.float32]
else:  # The app's tables import this, and should not wait for numpy.
    Rows = Vectors = Any

Task = Literal["classify", "multilabel", "spans"]
Progress = Callable[[int, int], None]
"""Told how many steps are done, and of how many."""


def ignore_progress(done: int, total: int) -> None:
    """The default for callers that show no progress."""


class Mark(NamedTuple):
    """One label on a whole passage or, with offsets, on a span of it.

    Offsets are code points into the passage's *document*, end excluded.
    """

    label: int
    start: int | None = None
    end: int | None = None

    def overlaps(self, other: "Mark") -> bool:
        """A mark on a whole passage overlaps every other."""
        if self.end is None or other.end is None:
            return True
        return (self.start or 0) < other.end and (other.start or 0) < self.end


Answers = Mapping[int, Sequence[Mark]]
"""Marks by pool row. An empty answer means "read, and nothing applies"."""


class LabelText(NamedTuple):
    """A label's id, which `Mark.label` refers to, and the words that explain it."""

    id: int
    name: str = ""
    description: str = ""


def with_known_labels(answers: Answers, labels: Sequence[LabelText]) -> Answers:
    known = {label.id for label in labels}
    return {
        row: tuple(marks)
        for row, marks in answers.items()
        if all(mark.label in known for mark in marks)
    }


class Passage(NamedTuple):
    """The stretch of a document that gets one answer; all of it, when classifying."""

    document: str
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.document[self.start : self.end]


@dataclass(frozen=True)
class Pool:
    passages: Sequence[Passage]
    vectors: Vectors | None = None  # (passages, dimensions), once they are encoded

    @property
    def texts(self) -> list[str]:
        return [passage.text for passage in self.passages]

    def take(self, rows: Sequence[int] | Rows) -> "Pool":
        vectors = None if self.vectors is None else self.vectors[list(rows)]
        return Pool([self.passages[row] for row in rows], vectors)


class Guess(NamedTuple):
    mark: Mark
    confidence: float


class Prediction(NamedTuple):
    """`marks` is the model's answer; `guesses` adds its runners-up, best first."""

    marks: tuple[Mark, ...]
    guesses: tuple[Guess, ...]


class Verdict(NamedTuple):
    """F1 on held-out training labels, before and after fine-tuning the encoder."""

    better: bool
    before: float
    after: float


class Model(Protocol):
    def predict(self, pool: Pool) -> list[Prediction]:
        """Predict any passages, encoding them first if `pool` has no vectors."""
        ...

    def save(self, folder: Path) -> None:
        """Write safetensors and JSON files, side by side, into an empty folder."""
        ...


class Learner(Protocol):
    """Learns over one pool, and keeps what it derives from it between rounds."""

    def fit(
        self,
        labels: Sequence[LabelText],
        answers: Answers,
        *,
        seed: int,
        progress: Progress = ignore_progress,
    ) -> Model | None:
        """Return None while there is too little to learn from."""
        ...

    def choose(
        self,
        model: Model | None,
        answers: Answers,
        candidates: Rows,
        *,
        count: int,
        seed: int,
    ) -> Rows:
        """Return up to `count` of the candidate rows, most useful first.

        Every prefix is a good batch. With no model, it is a spread of the pool.
        """
        ...
