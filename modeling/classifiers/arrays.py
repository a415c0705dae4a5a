"""Small array helpers."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from modeling.types import Vectors

ROWS_AT_ONCE = 1024


def unit(vectors: NDArray[np.floating]) -> Vectors:
    """Scale each row to length 1. A row of (nearly) zeros stays so."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return (vectors / np.maximum(lengths, 1e-4)).astype(np.float32, copy=False)


def as_stored(vectors: NDArray[np.floating]) -> Vectors:
    """Round to float16, so that a model predicts the same once saved and loaded."""
    return vectors.astype(np.float16).astype(np.float32)


def blocks(count: int) -> Iterator[slice]:
    """Cut rows into blocks, to bound the memory that a product takes. Never none."""
    for start in range(0, max(count, 1), ROWS_AT_ONCE):
        yield slice(start, start + ROWS_AT_ONCE)


def evenness(sizes: NDArray[np.floating] | NDArray[np.integer]) -> float:
    """1 when all classes are of one size, and 1 / classes when one has everything."""
    shares = sizes / sizes.sum()
    return float(np.exp(-(shares * np.log(shares + 1e-12)).sum()) / len(shares))
