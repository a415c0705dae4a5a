"""The active learner for spans."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

import numpy as np

from modeling.augmentation.extras import NO_EXTRAS, Extras
from modeling.taggers.model import Tagger
from modeling.taggers.reading import Reading, read
from modeling.taggers.sampling import RotatingSample
from modeling.taggers.selection import most_doubted, spread
from modeling.taggers.settings import Settings
from modeling.taggers.training import train
from modeling.types import (
    Answers,
    LabelText,
    Model,
    Passage,
    Pool,
    Progress,
    Rows,
    ignore_progress,
)

# About 300,000 words, whose vectors take 600 MB.
MOST_TRAINING_CHARACTERS = 2_000_000
SPREAD_PASSAGES = 2000
# While a label has fewer examples than this, every fourth passage explores.
FEW_EXAMPLES = 3
DOUBTED_PER_EXPLORED = 3


class SpanLearner:
    """Keeps the vectors of the answered passages and of a rotating sample, no more."""

    def __init__(
        self, pool: Pool, *, encoder: str | None, settings: Settings | None = None
    ) -> None:
        self.passages = pool.passages
        self.encoder = encoder
        self.settings = settings or Settings()
        self.sample = RotatingSample(pool.passages)
        self._readings: dict[int, Reading] = {}
        self._extra_readings: dict[Passage, Reading] = {}
        self._lacks_examples = True

    def fit(
        self,
        labels: Sequence[LabelText],
        answers: Answers,
        *,
        seed: int,
        progress: Progress = ignore_progress,
        extras: Extras = NO_EXTRAS,
    ) -> Tagger | None:
        """Return None until an answer has a span."""
        rows = training_rows(self.passages, answers)
        used = Counter(mark.label for row in rows for mark in answers[row])
        self._lacks_examples = any(used[label.id] < FEW_EXAMPLES for label in labels)
        learned = [label for label in labels if label.id in used]
        if not learned:
            return None
        self.sample.turn(answers, seed=seed)
        wanted = [*rows, *self.sample.sizes]
        self._readings = {
            row: self._readings[row] for row in wanted if row in self._readings
        }
        self._read(wanted, lambda done, total: progress(50 * done // total, 100))
        rows = [row for row in rows if len(self._readings[row])]
        kinds = {label.id: kind for kind, label in enumerate(learned)}
        tags = [self._readings[row].tag(answers[row], kinds) for row in rows]
        if not any(map(np.any, tags)):
            return None
        more = self._read_extras(extras.pool.passages)
        tags += [each.tag(extras.answers[row], kinds) for row, each in enumerate(more)]
        network = train(
            [*self._read(rows), *more],
            tags,
            [
                reading
                for reading in self._read(list(self.sample.sizes))
                if len(reading)
            ],
            kinds=len(kinds),
            settings=self.settings,
            seed=seed,
            progress=lambda done, total: progress(50 + 50 * done // total, 100),
        )
        return Tagger(network, learned, self.encoder)

    def choose(
        self,
        model: Model | None,
        answers: Answers,
        candidates: Rows,
        *,
        count: int,
        seed: int,
    ) -> Rows:
        random = np.random.default_rng([seed, len(answers)])
        shuffled = random.permutation(candidates).tolist()
        explored = self._explore(shuffled[:SPREAD_PASSAGES], list(answers), count)
        doubted = (
            self._doubted(model, shuffled, count) if isinstance(model, Tagger) else []
        )
        queue: dict[int, None] = {}
        first = (
            _interleave(iter(doubted), explored) if self._lacks_examples else doubted
        )
        for row in chain(first, explored, shuffled):
            if len(queue) >= count:
                break
            queue[row] = None
        return np.array(list(queue), dtype=np.intp)

    def _doubted(self, tagger: Tagger, candidates: list[int], count: int) -> list[int]:
        rows = [row for row in candidates if row in self.sample.sizes]
        if len(rows) < count:
            rows = list(dict.fromkeys([*rows, *candidates[:count]]))
        passages = [self.passages[row] for row in rows]
        own = tagger.encoder == self.encoder
        readings = self._read(rows) if own else read(passages, tagger.encoder)
        order = most_doubted(
            tagger, passages, readings, count=count, settings=self.settings
        )
        return [rows[place] for place in order]

    def _explore(
        self, rows: list[int], answered: list[int], count: int
    ) -> Iterator[int]:
        """Lazy, since most rounds fill their queue without it."""
        if rows:
            passages = [self.passages[row] for row in rows]
            seen = [self.passages[row] for row in answered[-SPREAD_PASSAGES:]]
            yield from (rows[place] for place in spread(passages, seen, count=count))

    def _read(
        self, rows: Sequence[int], progress: Progress = ignore_progress
    ) -> list[Reading]:
        missing = [row for row in rows if row not in self._readings]
        readings = read([self.passages[row] for row in missing], self.encoder, progress)
        self._readings.update(zip(missing, readings, strict=True))
        return [self._readings[row] for row in rows]

    def _read_extras(self, passages: Sequence[Passage]) -> list[Reading]:
        known = self._extra_readings
        missing = [passage for passage in passages if passage not in known]
        known.update(zip(missing, read(missing, self.encoder), strict=True))
        self._extra_readings = {passage: known[passage] for passage in passages}
        return [known[passage] for passage in passages]


def training_rows(passages: Sequence[Passage], answers: Answers) -> list[int]:
    """All the answered rows or, past the limit, a random part that hardly changes."""
    # The seed is fixed, or each round would have to encode a different part.
    order = np.random.default_rng(0).permutation(len(passages)).tolist()
    rows = [row for row in order if row in answers]
    sizes = np.cumsum([passages[row].end - passages[row].start for row in rows])
    return sorted(rows[: max(1, int(sizes.searchsorted(MOST_TRAINING_CHARACTERS)))])


def _interleave(doubted: Iterator[int], explored: Iterator[int]) -> Iterator[int]:
    while some := list(islice(doubted, DOUBTED_PER_EXPLORED)):
        yield from (*some, *islice(explored, 1))
