"""`model.json`, which says what a model's folder holds."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from modeling.errors import NotAModel
from modeling.types import LabelText

FORMAT = 1
MANIFEST = "model.json"


def read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError) as error:
        raise NotAModel(
            f"{folder} has no readable {MANIFEST}. "
            "Name a folder that `handful export-model` wrote."
        ) from error
    if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
        raise NotAModel(
            f"The model in {folder} is not in format {FORMAT}, which this version of "
            "Handful reads. Export it again, or upgrade Handful."
        )
    return manifest


def encoder_of(manifest: dict[str, Any], offered: str | None) -> str:
    """A model with its own encoder, or with none, has no use for the one `offered`."""
    stored = manifest["encoder"] or ""
    return offered if offered and stored and not manifest.get("own_encoder") else stored


def describe_labels(labels: Sequence[LabelText]) -> list[dict[str, Any]]:
    return [{"id": label.id, "name": label.name} for label in labels]


def labels_of(manifest: dict[str, Any]) -> list[LabelText]:
    return [LabelText(label["id"], label["name"]) for label in manifest["labels"]]


def write_manifest(folder: Path, manifest: dict[str, Any]) -> None:
    (folder / MANIFEST).write_text(json.dumps({**manifest, "format": FORMAT}, indent=1))
