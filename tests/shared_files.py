"""The corpora and sample files that lie beside the checkout, in `../shared`."""

import os
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def skip_without(what):
    """Skip on a developer's machine; CI has to have everything."""
    if os.environ.get("HANDFUL_NO_SKIPS"):
        pytest.fail(f"{what} is missing, and HANDFUL_NO_SKIPS forbids skipping")
    pytest.skip(f"{what} is missing")


def shared_file(path):
    if not SHARED.is_dir():
        skip_without("the folder ../shared")
    return SHARED / path
