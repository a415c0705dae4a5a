"""Text and arrays in, arrays out. Nothing here imports Django."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from modeling.portable import PortableModel


def load(folder: str | PathLike[str]) -> "PortableModel":
    """Open a folder from `handful export-model`, to `.predict(texts)` with it."""
    from modeling.portable import PortableModel

    return PortableModel(Path(folder))
