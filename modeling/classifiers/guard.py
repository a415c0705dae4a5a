"""Notice when training collapses, and go back to the last good parameters."""

import logging
from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from modeling.classifiers.arrays import evenness

# Of the variety that the answers had before training, the share that must be left.
VARIETY_KEPT = 0.7

logger = logging.getLogger(__name__)


class Guard:
    """The unlabelled terms are all at their best when every item gets one answer."""

    def __init__(
        self, parameters: Sequence[Tensor], probe: Callable[[], Tensor]
    ) -> None:
        """`probe` gives the (items, classes) logits of a fixed sample of the pool."""
        self.parameters, self.probe = parameters, probe
        self.least_variety = VARIETY_KEPT * self._variety()
        self.last_good = [parameter.detach().clone() for parameter in parameters]

    @torch.no_grad()
    def passes(self) -> bool:
        """Keep the parameters as the last good ones, or else restore those."""
        healthy = self._variety() >= self.least_variety
        for parameter, kept in zip(self.parameters, self.last_good, strict=True):
            if healthy:
                kept.copy_(parameter)
            else:
                parameter.copy_(kept)
        if not healthy:
            logger.info("Training collapsed; the last good parameters are kept.")
        return healthy

    @torch.no_grad()
    def _variety(self) -> float:
        logits = self.probe()
        if not logits.isfinite().all():
            return 0.0
        sizes = logits.argmax(dim=1).bincount(minlength=logits.shape[1])
        return evenness(sizes.double().numpy())
