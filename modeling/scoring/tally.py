"""A model's predictions on held-out passages, as matrices to be resampled."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import scipy
from numpy.typing import NDArray

from modeling.types import Guess, Mark, Prediction

Counts: TypeAlias = "scipy.sparse.csr_array"


@dataclass(frozen=True)
class Tally:
    """The matrices are (passages, labels). The first three count where `answered`.

    Unanswered passages help too: they show how often the model says each label, and
    whether the answered ones happen to be easy.
    """

    right: Counts
    spurious: Counts
    missed: Counts
    said: Counts  # The marks that the model gave,
    belief: Counts  # its confidence in them,
    doubt: Counts  # and its confidence in the runners-up.
    answered: NDArray[np.bool_]  # (passages,)
    documents: NDArray[np.int64]  # (passages,) Equal for passages that go together.

    @classmethod
    def of(
        cls,
        truth: Sequence[Collection[Mark]],
        predictions: Sequence[Prediction],
        documents: Sequence[int],
        labels: Sequence[int],
    ) -> "Tally":
        """The answered passages come first: `truth` may be the shorter."""
        columns = {label: column for column, label in enumerate(labels)}

        def add_up(rows: Iterable[Iterable[Guess]]) -> Counts:
            cells = [
                (row, columns[mark.label], weight)
                for row, guesses in enumerate(rows)
                for mark, weight in guesses
                if mark.label in columns
            ]
            table = np.array(cells, dtype=np.float32).reshape(-1, 3)
            places = tuple(table[:, :2].T.astype(np.intp))
            return scipy.sparse.csr_array(
                (table[:, 2], places), (len(predictions), len(labels))
            )

        def count(rows: Iterable[Iterable[Mark]]) -> Counts:
            return add_up((Guess(mark, 1) for mark in marks) for marks in rows)

        pairs = [
            (set(wanted), set(prediction.marks))
            for wanted, prediction in zip(truth, predictions, strict=False)
        ]
        return cls(
            right=count(wanted & found for wanted, found in pairs),
            spurious=count(found - wanted for wanted, found in pairs),
            missed=count(wanted - found for wanted, found in pairs),
            said=count(marks for marks, _ in predictions),
            belief=add_up(
                (guess for guess in guesses if guess.mark in marks)
                for marks, guesses in predictions
            ),
            doubt=add_up(
                (guess for guess in guesses if guess.mark not in marks)
                for marks, guesses in predictions
            ),
            answered=np.arange(len(predictions)) < len(truth),
            documents=np.array(documents, dtype=np.int64),
        )

    def counts(self) -> NDArray[np.int64]:
        """(labels, 3), as `modeling.metrics` takes them."""
        kinds = (self.right, self.spurious, self.missed)
        totals = [kind[self.answered].sum(axis=0) for kind in kinds]
        return np.stack(totals, axis=-1).astype(np.int64)

    def effective_documents(self) -> float:
        """How many documents of equal weight the answers are worth (Kish 1965)."""
        marks = (self.right + self.spurious + self.missed).sum(axis=1)[self.answered]
        _, places = np.unique(self.documents[self.answered], return_inverse=True)
        weights = np.bincount(places, weights=marks)
        return float(weights.sum() ** 2 / max(1, weights @ weights))

    def count_documents(self) -> int:
        return len(np.unique(self.documents[self.answered]))
