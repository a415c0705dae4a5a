"""Group texts that are nearly the same, in time that is linear in their length.

MinHash over runs of characters, in bands (Broder 1997, "On the Resemblance and
Containment of Documents").
"""

from collections.abc import Sequence

import numpy as np
import scipy
from numpy.typing import NDArray

from modeling.search import fold
from modeling.types import Progress, Rows, ignore_progress

RUN = 4
BANDS, HASHES_A_BAND = 24, 4
RESEMBLANCE = 0.8  # The share of their runs that two near-duplicates have in common.
TEXTS_AT_ONCE = 256

_MULTIPLIERS = np.random.default_rng(0).integers(
    2**64, size=BANDS * HASHES_A_BAND, dtype=np.uint64
) | np.uint64(1)


def duplicate_groups(
    texts: Sequence[str], progress: Progress = ignore_progress
) -> Rows:
    """For each text, the first row of its group, or -1 if it has no near-duplicate."""
    signatures = np.empty((len(texts), len(_MULTIPLIERS)), dtype=np.uint32)
    for at in range(0, len(texts), TEXTS_AT_ONCE):
        progress(at, len(texts))
        signatures[at : at + TEXTS_AT_ONCE] = _sign(texts[at : at + TEXTS_AT_ONCE])
    pairs = np.hstack([_pairs(signatures, band) for band in range(BANDS)])
    links = scipy.sparse.coo_array(
        (np.ones(pairs.shape[1]), tuple(pairs)), (len(texts),) * 2
    )
    _, groups = scipy.sparse.csgraph.connected_components(links, directed=False)
    _, firsts, sizes = np.unique(groups, return_index=True, return_counts=True)
    return np.where(sizes[groups] > 1, firsts[groups], -1)


def _sign(texts: Sequence[str]) -> NDArray[np.uint32]:
    """Return (texts, hashes): the least value of each hash over a text's runs."""
    runs = [_hash_runs(fold(text).ljust(RUN)) for text in texts]
    starts = np.cumsum([0, *map(len, runs[:-1])])
    joined = np.concatenate(runs)
    least = [np.minimum.reduceat(joined * factor, starts) for factor in _MULTIPLIERS]
    return (np.column_stack(least) >> np.uint64(32)).astype(np.uint32)


def _hash_runs(text: str) -> NDArray[np.uint64]:
    points = np.frombuffer(text.encode("utf-32-le"), np.uint32).astype(np.uint64)
    sums = np.correlate(points, _MULTIPLIERS[:RUN])
    return sums ^ (sums >> np.uint64(29))


def _pairs(signatures: NDArray[np.uint32], band: int) -> Rows:
    """Return (2, pairs). Each text is compared with the first that shares its band."""
    columns = signatures[:, band * HASHES_A_BAND : (band + 1) * HASHES_A_BAND]
    keys = columns @ _MULTIPLIERS[:HASHES_A_BAND]
    _, firsts, buckets = np.unique(keys, return_index=True, return_inverse=True)
    rows = np.flatnonzero(firsts[buckets] != np.arange(len(keys)))
    twins = firsts[buckets[rows]]
    alike = (signatures[rows] == signatures[twins]).mean(axis=1) >= RESEMBLANCE
    return np.stack([rows[alike], twins[alike]])
