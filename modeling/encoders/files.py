"""Find, download and copy an encoder's files, without loading transformers."""

import json
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from huggingface_hub.errors import LocalEntryNotFoundError

from modeling.errors import EncoderUnavailable

WEIGHTS = "model*.safetensors"
PATTERNS = [WEIGHTS, "*.json", "*.txt", "*.model", "*.spm"]


def encoder_folder(name: str) -> Path:
    """Return the folder that holds the encoder, downloading it only the first time."""
    folder = Path(name) if Path(name).is_dir() else _cached(name) or _download(name)
    if not any(folder.glob(WEIGHTS)):
        raise EncoderUnavailable(
            f"The encoder {name} has no model.safetensors, and other weight files "
            "can run code when opened. Choose a model that has one."
        )
    for file in _named_weights(folder):
        if not file.endswith((".safetensors", ".safetensors.index.json")):
            raise EncoderUnavailable(
                f"The encoder {name} keeps weights in {file}, which is not safetensors "
                "and can run code when opened. Choose another model."
            )
    return folder


def copy_encoder(source: Path, target: Path, *, weights: bool = True) -> None:
    """Copy the files that `open_encoder` may read; a download's are only links."""
    for pattern in PATTERNS:
        for file in source.rglob(pattern):
            if not weights and file.match("model*.safetensors*"):
                continue
            copy = target / file.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)


def read_settings(folder: Path, file: str) -> dict[str, Any]:
    """Read one of the optional files that sentence-transformers adds to a model."""
    path = folder / file
    return json.loads(path.read_bytes()) if path.exists() else {}


def _named_weights(folder: Path) -> list[str]:
    """transformers opens what these settings name, even when asked for safetensors."""
    named = []

    def note(settings: dict[str, Any]) -> dict[str, Any]:
        named.append(settings.get("transformers_weights"))
        if isinstance(shards := settings.get("weight_map"), dict):
            named.extend(shards.values())
        return settings

    for path in (
        *folder.glob("config*.json"),
        *folder.rglob("*.safetensors.index.json"),
    ):
        with suppress(ValueError):  # Opening the model will tell of it.
            json.loads(path.read_bytes(), object_hook=note)
    return [str(file) for file in named if file]


def _cached(name: str) -> Path | None:
    try:
        folder = _snapshot(name, local_files_only=True)
    except (LocalEntryNotFoundError, ValueError):
        return None
    # An interrupted download leaves a folder with only some of the files.
    whole = all(
        any(folder.glob(part)) for part in (WEIGHTS, "config.json", "tokenizer*.json")
    )
    return folder if whole else None


def _download(name: str) -> Path:
    try:
        return _snapshot(name, local_files_only=False)
    except Exception as error:  # The HTTP client's errors share no base with the hub's.
        raise EncoderUnavailable(
            f"The encoder {name} is not a folder here, and cannot be downloaded: "
            f"{first_line(error)}"
        ) from error


def _snapshot(name: str, *, local_files_only: bool) -> Path:
    repository, _, revision = name.partition("@")
    return Path(
        snapshot_download(
            repository,
            revision=revision or None,
            allow_patterns=PATTERNS,
            local_files_only=local_files_only,
        )
    )


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
