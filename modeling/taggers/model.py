"""A trained tagger: it predicts spans, and is stored as safetensors and JSON."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from modeling.model_files import read_manifest, write_manifest
from modeling.taggers.network import TagNetwork
from modeling.taggers.reading import PASSAGES_AT_ONCE, Reading, read
from modeling.taggers.tags import Lattice, Span, without_overlaps
from modeling.types import Guess, LabelText, Pool, Prediction

WEIGHTS = "tagger.safetensors"
# Few answers make the network too sure of itself.
TEMPERATURE = 1.5
# F1 gains from any span whose chance is above half of the F1 itself.
ENOUGH_CHANCE = 0.35


@dataclass(frozen=True)
class Tagger:
    network: TagNetwork
    labels: Sequence[LabelText]  # Those it has learned, in the order of its kinds.
    encoder: str | None

    def predict(self, pool: Pool) -> list[Prediction]:
        """Marks are in reading order and never overlap; guesses may."""
        return [
            self._prediction(reading, chances)
            for start in range(0, len(pool.passages), PASSAGES_AT_ONCE)
            for readings in [
                read(pool.passages[start : start + PASSAGES_AT_ONCE], self.encoder)
            ]
            for reading, chances in zip(
                readings, self.weigh_spans(readings), strict=True
            )
        ]

    def weigh_spans(self, readings: Sequence[Reading]) -> Iterator[dict[Span, float]]:
        """Yield each passage's plausible spans with their chances, best first."""
        remaining = iter(readings)
        while some := list(islice(remaining, PASSAGES_AT_ONCE)):
            found = iter(self._weigh([reading for reading in some if len(reading)]))
            yield from (next(found) if len(reading) else {} for reading in some)

    def save(self, folder: Path) -> None:
        save_file(self.network.state_dict(), folder / WEIGHTS)
        labels = [{"id": label.id, "name": label.name} for label in self.labels]
        write_manifest(
            folder, {"task": "spans", "encoder": self.encoder, "labels": labels}
        )

    @classmethod
    def load(cls, folder: Path, *, encoder: str | None = None) -> "Tagger":
        """`encoder` replaces the stored name, if the tagger was trained with one."""
        manifest = read_manifest(folder)
        labels = [LabelText(label["id"], label["name"]) for label in manifest["labels"]]
        weights = load_file(folder / WEIGHTS)
        network = TagNetwork(
            kinds=len(labels),
            dimensions=len(weights["centre"]),
            features=len(weights["vocabulary"]),
        )
        network.load_state_dict(weights)
        stored = manifest["encoder"]
        return cls(network.eval(), labels, stored and (encoder or stored))

    def _weigh(self, readings: Sequence[Reading]) -> list[dict[Span, float]]:
        if not readings:
            return []
        lengths = [len(reading) for reading in readings]
        with torch.no_grad():
            logits = self.network(*self.network.inputs(readings), lengths)
        return Lattice(logits.numpy() / TEMPERATURE, lengths).spans()

    def _prediction(self, reading: Reading, chances: dict[Span, float]) -> Prediction:
        marks = {
            span: reading.mark(span, self.labels[span.kind].id) for span in chances
        }
        chosen = without_overlaps(
            span for span in chances if chances[span] > ENOUGH_CHANCE
        )
        return Prediction(
            tuple(marks[span] for span in sorted(chosen, key=lambda span: span.first)),
            tuple(Guess(marks[span], chance) for span, chance in chances.items()),
        )
