"""Train the tagger's network on answered passages, and on unanswered ones."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from modeling.augmentation.mentions import Replacer
from modeling.encoders.precision import mixed_precision
from modeling.taggers.network import Noise, TagNetwork
from modeling.taggers.reading import Reading
from modeling.taggers.settings import Settings
from modeling.taggers.tags import Lattice, Tags
from modeling.types import Progress, Rows, ignore_progress

WARM_UP = 0.1
WEIGHT_DECAY = 0.05
# Before this share of the steps, the network's own answers are not worth learning.
UNLABELLED_FROM = 0.4


def sequence_loss(logits: Tensor, lengths: Sequence[int], targets: Tensor) -> Tensor:
    """Has the gradient of a CRF's negative log-likelihood, though not its value.

    That gradient is the marginals less the targets, so autograd need not follow the
    forward-backward pass. logits, targets: (tokens, tags).
    """
    return (logits * (_marginals(logits, lengths) - targets)).sum() / len(logits)


def descend(
    groups: list[dict[str, Any]],
    next_loss: Callable[[float], Tensor],
    *,
    steps: int,
    progress: Progress,
) -> None:
    """Run AdamW. Each group's rate rises to its "lr", then falls to 0.

    `next_loss` is told what share of the steps is done.
    """
    optimiser = torch.optim.AdamW(groups, weight_decay=WEIGHT_DECAY, fused=True)
    peaks = [group["lr"] for group in groups]
    parameters = [weights for group in groups for weights in group["params"]]
    for step in range(steps):
        done = (step + 0.5) / steps
        for group, peak in zip(optimiser.param_groups, peaks, strict=True):
            group["lr"] = peak * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
        next_loss(done).backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        progress(step + 1, steps)


def shuffled_batches(
    lengths: Sequence[int], tokens: int, random: np.random.Generator
) -> Iterator[list[int]]:
    """Yield, without end, the numbers of passages that add up to `tokens` or so."""
    batch, size = [], 0
    while True:
        for number in random.permutation(len(lengths)).tolist():
            batch.append(number)
            size += lengths[number]
            if size >= tokens:
                yield batch
                batch, size = [], 0


def train(
    labelled: Sequence[Reading],
    tags: Sequence[Tags],
    unlabelled: Sequence[Reading],
    *,
    kinds: int,
    settings: Settings,
    seed: int,
    progress: Progress = ignore_progress,
) -> TagNetwork:
    """No reading may be empty."""
    network = TagNetwork.untrained(labelled, kinds=kinds, seed=seed)
    noise = Noise(np.random.default_rng(seed))
    supervised = _labelled_losses(network, labelled, tags, settings, noise)
    unsupervised = _unlabelled_losses(network, unlabelled, settings, noise)
    learns_unlabelled = unlabelled and (settings.consistency or settings.self_training)

    def next_loss(done: float) -> Tensor:
        with mixed_precision(torch.device("cpu")):
            if learns_unlabelled and done > UNLABELLED_FROM:
                return next(supervised) + next(unsupervised)
            return next(supervised)

    wanted = settings.epochs * sum(map(len, labelled)) / settings.batch_tokens
    descend(
        [{"params": list(network.parameters()), "lr": settings.learning_rate}],
        next_loss,
        steps=int(np.clip(wanted, settings.fewest_steps, settings.most_steps)),
        progress=progress,
    )
    return network.eval()


def _labelled_losses(
    network: TagNetwork,
    readings: Sequence[Reading],
    tags: Sequence[Tags],
    settings: Settings,
    noise: Noise,
) -> Iterator[Tensor]:
    vectors, features = network.inputs(readings)
    replacer = Replacer(np.concatenate(tags), noise.random)
    lengths = [len(reading) for reading in readings]
    passages: list[Rows] = [
        np.arange(*ends) for ends in pairwise(np.cumsum([0, *lengths]))
    ]
    for batch in shuffled_batches(lengths, settings.batch_tokens, noise.random):
        altered = [
            replacer.replace_mentions(passages[number], settings.mention_replacement)
            for number in batch
        ]
        sizes = [len(rows) for rows in altered]
        rows = replacer.replace_tokens(
            np.concatenate(altered), settings.token_replacement
        )
        index = torch.from_numpy(rows)
        logits = network(vectors.index_select(0, index), features[index], sizes, noise)
        targets = F.one_hot(torch.from_numpy(replacer.tags[rows]), logits.shape[1])
        yield sequence_loss(logits, sizes, targets)


def _unlabelled_losses(
    network: TagNetwork, readings: Sequence[Reading], settings: Settings, noise: Noise
) -> Iterator[Tensor]:
    """Teach a noisy view of each passage what the clean view says."""
    lengths = [len(reading) for reading in readings]
    for batch in shuffled_batches(lengths, settings.batch_tokens, noise.random):
        sizes = [lengths[number] for number in batch]
        inputs = network.inputs([readings[number] for number in batch])
        noisy = network(*inputs, sizes, noise)
        with torch.no_grad():
            clean = network(*inputs, sizes)
        agreement = sequence_loss(noisy, sizes, _marginals(clean, sizes))
        # Doubled logits favour the likeliest tag sequence, without discarding doubt.
        own_answers = sequence_loss(noisy, sizes, _marginals(2 * clean, sizes))
        yield settings.consistency * agreement + settings.self_training * own_answers


def _marginals(logits: Tensor, lengths: Sequence[int]) -> Tensor:
    lattice = Lattice(logits.detach().float().cpu().numpy(), lengths)
    return torch.from_numpy(lattice.marginals).to(logits.device, torch.float32)
