"""One augmentation's texts for a pool, kept from round to round."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from modeling.augmentation.assembly import characters_used
from modeling.augmentation.augmenter import Augmenter, Labelled
from modeling.augmentation.catalog import AUGMENTATIONS
from modeling.augmentation.examples import Example
from modeling.types import Answers, LabelText, Mark, Passage, Progress

# Work is counted in characters, and each text counts this many more.
OVERHEAD = 200
MOST_HELD = 400_000
MOST_NEW = 200_000
MOST_NEW_IF_SLOW = 40_000

Copy = tuple[int, int]  # An answered row, and the number of its copy.


class Made(NamedTuple):
    example: Example | None  # None if the augmentation found nothing to change.
    sources: dict[int, Sequence[Mark]]  # The answers that it draws on, as they were.
    answered: int  # How many answers there were.

    def stands(self, answers: Answers) -> bool:
        """A failure is tried again once there is twice as much to borrow from."""
        if self.example is None and len(answers) >= 2 * self.answered:
            return False
        return all(answers.get(row) == marks for row, marks in self.sources.items())


class Supply:
    """A text goes when an answer behind it is corrected, withdrawn or held out."""

    def __init__(
        self,
        key: str,
        passages: Sequence[Passage],
        make_augmenter: Callable[[], Augmenter],
        *,
        share: float = 1.0,
    ) -> None:
        """`share` is this augmentation's part of the limits."""
        self.passages = passages
        self.characters = characters_used(key)
        self.most_held = share * MOST_HELD
        slow = AUGMENTATIONS[key].slow
        self.most_new = share * (MOST_NEW_IF_SLOW if slow else MOST_NEW)
        self._make_augmenter = make_augmenter
        self._made: dict[Copy, Made] = {}

    @cached_property
    def augmenter(self) -> Augmenter:
        return self._make_augmenter()

    def examples(
        self,
        plan: Sequence[Copy],
        labels: Sequence[LabelText],
        answers: Answers,
        rng: np.random.Generator,
        progress: Progress,
    ) -> list[Example]:
        """Serve the start of the plan. What one round cannot make, the next ones do."""
        wanted = self._within(self.most_held, plan)
        self._made = {
            copy: made
            for copy in wanted
            if (made := self._made.get(copy)) and made.stands(answers)
        }
        missing = (copy for copy in wanted if copy not in self._made)
        if new := self._within(self.most_new, missing):
            originals = {
                row: Example.of(self.passages[row], answers[row]).opening(
                    self.characters
                )
                for row in dict(wanted)
            }
            self._make(new, originals, labels, answers, rng, progress)
        found = (self._made[copy].example for copy in wanted if copy in self._made)
        return [example for example in found if example]

    def _make(
        self,
        copies: list[Copy],
        originals: dict[int, Example],
        labels: Sequence[LabelText],
        answers: Answers,
        rng: np.random.Generator,
        progress: Progress,
    ) -> None:
        rows = {example: row for row, example in originals.items()}
        real = {example.text.strip() for example in rows}
        # A language model's batch takes as long as its longest text.
        copies = sorted(copies, key=lambda copy: len(originals[copy[0]].text))
        variants = self.augmenter(
            [originals[row] for row, _ in copies], Labelled(labels, rows), rng
        )
        progress(0, len(copies))
        for done, (copy, variant) in enumerate(zip(copies, variants, strict=True), 1):
            sources = [copy[0], *(rows[example] for example in variant.borrowed)]
            self._made[copy] = Made(
                variant.example if variant.example.is_new(real) else None,
                {row: answers[row] for row in sources},
                len(answers),
            )
            progress(done, len(copies))

    def _within(self, limit: float, copies: Iterable[Copy]) -> list[Copy]:
        taken = []
        for row, number in copies:
            _, start, end = self.passages[row]
            limit -= min(end - start, self.characters) + OVERHEAD
            if limit < 0:
                break
            taken.append((row, number))
        return taken
