"""Group texts that are nearly the same, in time that is linear in their length.

MinHash over runs of characters, in bands (Broder 1997, "On the Resemblance and
Containment of Documents").
"""

from collections.abc import Sequence

import numpy as np
import scipy
from numpy.typing import NDArray

from modeling.search import fold
from modeling.types import Rows

RUN = 4
BANDS, HASHES_A_BAND = 24, 4
HASHES = BANDS * HASHES_A_BAND
RESEMBLANCE = 0.8  # The share of their runs that two near-duplicates have in common.
TEXTS_AT_ONCE = 256
PAIRS_AT_ONCE = 8192

_MULTIPLIERS = np.random.default_rng(0).integers(
    2**64, size=HASHES, dtype=np.uint64
) | np.uint64(1)


Signatures = NDArray[np.uint32]


def duplicate_groups(texts: Sequence[str]) -> Rows:
    """For each text, the first row of its group, or -1 if it has no near-duplicate."""
    return groups_of(signatures_of(texts))


def signatures_of(texts: Sequence[str]) -> Signatures:
    """Return (texts, HASHES), which is all that grouping needs of them."""
    signatures = np.empty((len(texts), HASHES), dtype=np.uint32)
    for at in range(0, len(texts), TEXTS_AT_ONCE):
        signatures[at : at + TEXTS_AT_ONCE] = _sign(texts[at : at + TEXTS_AT_ONCE])
    return signatures


def groups_of(signatures: Signatures) -> Rows:
    """As `duplicate_groups`. In each band, a text meets the first that shares it."""
    firsts = np.arange(len(signatures))
    for band in np.hsplit(signatures, BANDS):
        twins = _first_of_each(band @ _MULTIPLIERS[:HASHES_A_BAND])
        rows = np.flatnonzero(firsts != firsts[twins])
        rows = rows[_resemble(signatures, rows, twins[rows])]
        links = scipy.sparse.coo_array(
            (np.ones(len(rows)), (firsts[rows], firsts[twins[rows]])),
            (len(firsts),) * 2,
        )
        _, groups = scipy.sparse.csgraph.connected_components(links, directed=False)
        firsts = _first_of_each(groups[firsts])
    return np.where(np.bincount(firsts)[firsts] > 1, firsts, -1)


def _sign(texts: Sequence[str]) -> Signatures:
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


def _first_of_each(keys: NDArray[np.integer]) -> Rows:
    _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[places]


def _resemble(signatures: Signatures, rows: Rows, others: Rows) -> NDArray[np.bool_]:
    alike = np.empty(len(rows), dtype=bool)
    for at in range(0, len(rows), PAIRS_AT_ONCE):
        some = slice(at, at + PAIRS_AT_ONCE)
        same = signatures[rows[some]] == signatures[others[some]]
        alike[some] = same.mean(axis=1) >= RESEMBLANCE
    return alike
