"""A trained tagger: it predicts spans, and is stored as safetensors and JSON."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from modeling.model_files import (
    describe_labels,
    encoder_of,
    labels_of,
    read_manifest,
    write_manifest,
)
from modeling.taggers.network import TagNetwork
from modeling.taggers.reading import PASSAGES_AT_ONCE, Ranges, Reading, read, to_mark
from modeling.taggers.repeats import share_among_repeats
from modeling.taggers.tags import Chances, Lattice, without_overlaps
from modeling.types import Guess, LabelText, Passage, Pool, Prediction

WEIGHTS = "tagger.safetensors"
# Few answers make the network too sure of itself.
TEMPERATURE = 1.5
# F1 gains from any span whose chance is above half of the F1 itself.
ENOUGH_CHANCE = 0.4


@dataclass(frozen=True)
class Tagger:
    network: TagNetwork
    labels: Sequence[LabelText]  # Those it has learned, in the order of its kinds.
    encoder: str | None

    def predict(self, pool: Pool) -> list[Prediction]:
        """Marks are in reading order and never overlap; guesses may.

        Passages of one document inform each other, so predict them together.
        """
        rows_by_document = defaultdict(list)
        for row, passage in enumerate(pool.passages):
            rows_by_document[passage.document].append(row)
        order = list(chain.from_iterable(rows_by_document.values()))
        weighed = self._read_and_weigh(pool.take(order).passages)
        predictions: dict[int, Prediction] = {}
        for document, rows in rows_by_document.items():
            ranges, found = zip(*islice(weighed, len(rows)), strict=True)
            words = [tuple(document[start:end] for start, end in own) for own in ranges]
            shared = share_among_repeats(words, found)
            predictions.update(
                zip(rows, map(self._prediction, ranges, shared), strict=True)
            )
        return [predictions[row] for row in range(len(order))]

    def weigh_spans(self, readings: Sequence[Reading]) -> Iterator[Chances]:
        """Yield each passage's plausible spans with their chances."""
        remaining = iter(readings)
        while some := list(islice(remaining, PASSAGES_AT_ONCE)):
            found = iter(self._weigh([reading for reading in some if len(reading)]))
            yield from (next(found) if len(reading) else {} for reading in some)

    def save(self, folder: Path) -> None:
        save_file(self.network.state_dict(), folder / WEIGHTS)
        labels = describe_labels(self.labels)
        write_manifest(
            folder, {"task": "spans", "encoder": self.encoder, "labels": labels}
        )

    @classmethod
    def load(cls, folder: Path, *, encoder: str | None = None) -> "Tagger":
        """`encoder` replaces the stored name, if the tagger was trained with one."""
        manifest = read_manifest(folder)
        labels = labels_of(manifest)
        weights = load_file(folder / WEIGHTS)
        network = TagNetwork(
            kinds=len(labels),
            dimensions=len(weights["centre"]),
            features=len(weights["vocabulary"]),
        )
        network.load_state_dict(weights)
        return cls(network.eval(), labels, encoder_of(manifest, encoder) or None)

    def _read_and_weigh(
        self, passages: Sequence[Passage]
    ) -> Iterator[tuple[Ranges, Chances]]:
        """A few passages at a time, since their vectors are large."""
        for start in range(0, len(passages), PASSAGES_AT_ONCE):
            readings = read(passages[start : start + PASSAGES_AT_ONCE], self.encoder)
            ranges = [reading.ranges.tolist() for reading in readings]
            yield from zip(ranges, self.weigh_spans(readings), strict=True)

    def _weigh(self, readings: Sequence[Reading]) -> list[Chances]:
        if not readings:
            return []
        lengths = [len(reading) for reading in readings]
        with torch.no_grad():
            logits = self.network(*self.network.inputs(readings), lengths)
        return Lattice(logits.numpy() / TEMPERATURE, lengths).spans()

    def _prediction(self, ranges: Ranges, chances: Chances) -> Prediction:
        marks = {
            span: to_mark(span, self.labels[span.kind].id, ranges) for span in chances
        }
        chosen = without_overlaps(
            span for span in chances if chances[span] > ENOUGH_CHANCE
        )
        return Prediction(
            tuple(marks[span] for span in sorted(chosen, key=lambda span: span.first)),
            tuple(Guess(marks[span], chance) for span, chance in chances.items()),
        )
