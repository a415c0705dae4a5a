"""The part of a pool that a round looks at. Encoding all of a large one takes hours."""

from collections import deque
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from modeling.types import Passage

# In bytes of UTF-8, which track the encoder's work in any script: 6 or 7 to a word.
FRESH_BYTES = 30_000
MOST_BYTES = 450_000


class RotatingSample:
    """Each turn takes in some passages, and lets the oldest go once it is full."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = passages
        self.sizes: dict[int, int] = {}  # By row, oldest first.
        self._waiting: deque[int] = deque()

    def turn(self, answered: Collection[int], *, seed: int) -> None:
        if not self._waiting:
            order = np.random.default_rng(seed).permutation(len(self.passages))
            self._waiting.extend(order.tolist())
        self.sizes = {
            row: size for row, size in self.sizes.items() if row not in answered
        }
        fresh = 0
        while self._waiting and fresh < FRESH_BYTES:
            row = self._waiting.popleft()
            if row not in answered and row not in self.sizes:
                self.add([row])
                fresh += self.sizes[row]
        excess = sum(self.sizes.values()) - MOST_BYTES
        while excess > 0:
            excess -= self.sizes.pop(next(iter(self.sizes)))

    def add(self, rows: Iterable[int]) -> None:
        self.sizes |= {row: len(self.passages[row].text.encode()) for row in rows}
