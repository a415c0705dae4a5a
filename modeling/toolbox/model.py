"""A trained model of the toolbox: texts in, marks and guesses out."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from modeling.classifiers.model import prediction_of
from modeling.classifiers.outcomes import OUTCOMES
from modeling.model_files import (
    describe_labels,
    encoder_of,
    labels_of,
    read_manifest,
    write_manifest,
)
from modeling.toolbox.designs import DESIGNS
from modeling.toolbox.network import Network, Reader
from modeling.toolbox.shelf import read_in_parts
from modeling.types import LabelText, Pool, Prediction, Task, Vectors

WEIGHTS = "network.safetensors"


@torch.no_grad()
def probabilities_of(network: Network, task: Task, embeddings: Tensor) -> Vectors:
    return OUTCOMES[task].probabilities(network.head(embeddings)).cpu().numpy()


@dataclass(frozen=True)
class ToolboxModel:
    """Its classes are `labels` and then, if annotators used it, "no label applies"."""

    task: Task
    design: str
    labels: Sequence[LabelText]
    reader: Reader
    network: Network
    thresholds: Vectors
    own_encoder: bool  # Whether its encoder is not the project's.

    def predict(self, pool: Pool) -> list[Prediction]:
        predictions: list[Prediction] = []
        known = np.ones(len(self.labels), dtype=bool)
        for readings in read_in_parts(self.reader, pool):
            embeddings = self.network.embed_whole(readings)
            probabilities = probabilities_of(self.network, self.task, embeddings)
            chosen = OUTCOMES[self.task].decide(probabilities, self.thresholds)
            predictions += [
                prediction_of(self.labels, known, *each)
                for each in zip(probabilities, chosen, strict=True)
            ]
        return predictions

    def save(self, folder: Path) -> None:
        save_file(self.network.state_dict(), folder / WEIGHTS)
        manifest = {
            "task": self.task,
            "model": self.design,
            "encoder": self.reader.encoder,
            "own_encoder": self.own_encoder,
            "labels": describe_labels(self.labels),
            "thresholds": self.thresholds.tolist(),
            "reader": self.reader.save(folder),
        }
        write_manifest(folder, manifest)

    @classmethod
    def load(cls, folder: Path, *, encoder: str | None = None) -> "ToolboxModel":
        manifest = read_manifest(folder)
        task, design = manifest["task"], DESIGNS[manifest["model"]]
        encoder = encoder_of(manifest, encoder)
        reader = design.reader.load(folder, encoder, manifest["reader"])
        thresholds = np.array(manifest["thresholds"], dtype=np.float32)
        network = design.network(reader, task, len(thresholds), seed=0)
        network.load_state_dict(load_file(folder / WEIGHTS))
        return cls(
            task,
            manifest["model"],
            labels_of(manifest),
            reader,
            network,
            thresholds,
            manifest["own_encoder"],
        )
