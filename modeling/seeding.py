from collections.abc import Iterator
from contextlib import contextmanager

import torch


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Dropout, new layers and `generate` draw from torch's global generator."""
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        yield
