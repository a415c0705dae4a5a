"""The slower tier: train the encoder itself, and keep it if it validates better."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

from modeling import validation
from modeling.encoders.files import copy_encoder, encoder_folder
from modeling.encoders.precision import best_device, mixed_precision
from modeling.encoders.tokens import TokenEncoder
from modeling.metrics import Counts, count_matches, micro_f1
from modeling.taggers.learner import SpanLearner, training_rows
from modeling.taggers.model import Tagger
from modeling.taggers.network import Noise
from modeling.taggers.reading import read
from modeling.taggers.training import descend, sequence_loss, shuffled_batches
from modeling.types import (
    Answers,
    LabelText,
    Pool,
    Progress,
    Verdict,
    ignore_progress,
)

FEWEST_HELD_OUT_SPANS = 20
SHARE_OF_WINS = 0.9

EPOCHS = 3
MOST_STEPS = 1500
BATCH_TOKENS = 256
ENCODER_RATE = 6e-5
TAGGER_RATE = 5e-4


def fine_tune(
    pool: Pool,
    labels: Sequence[LabelText],
    answers: Answers,
    *,
    encoder: str,
    folder: Path,
    seed: int,
    progress: Progress = ignore_progress,
) -> Verdict:
    """Compare quick taggers over the encoder as it is and as tuned, by micro-F1.

    Only a better encoder is written to `folder`. With too few answers to judge by,
    nothing is trained and both scores are 0.
    """
    rows = training_rows(pool.passages, answers)
    training, held_out = validation.hold_out(
        pool.passages, {row: answers[row] for row in rows}
    )
    if sum(map(len, held_out.values())) < FEWEST_HELD_OUT_SPANS:
        return validation.UNTRIED
    tagger = SpanLearner(pool, encoder=encoder).fit(labels, training, seed=seed)
    if tagger is None:
        return validation.UNTRIED
    before = _count(tagger, pool, labels, held_out)
    source = encoder_folder(encoder)
    with tempfile.TemporaryDirectory() as trial:
        tuned = _tune(source, tagger, pool, training, seed, progress)
        copy_encoder(source, Path(trial), weights=False)
        tuned.network.to("cpu", torch.bfloat16).save_pretrained(trial)
        del tuned  # The next tagger opens a copy of its own.
        tagger = SpanLearner(pool, encoder=trial).fit(labels, training, seed=seed)
        after = _count(tagger, pool, labels, held_out) if tagger else before
        verdict = judge(before, after, np.random.default_rng(seed))
        if verdict.better:
            copy_encoder(Path(trial), folder)
    return verdict


def judge(before: Counts, after: Counts, rng: np.random.Generator) -> Verdict:
    passages = len(before)
    drawn = rng.integers(passages, size=(validation.RESAMPLES, passages))
    resamples = np.array([np.bincount(rows, minlength=passages) for rows in drawn])
    return validation.judge(
        before, after, micro_f1, resamples, share_of_wins=SHARE_OF_WINS
    )


def _tune(
    source: Path,
    tagger: Tagger,
    pool: Pool,
    answers: Answers,
    seed: int,
    progress: Progress,
) -> TokenEncoder:
    """Start from a trained tagger, since a fresh one would distort the encoder.

    Kumar et al. 2022, arXiv:2202.10054.
    """
    device = best_device()
    encoder = TokenEncoder(source)
    encoder.network.to(device)
    network = tagger.network.train()
    kinds = {label.id: kind for kind, label in enumerate(tagger.labels)}
    passages = pool.take(list(answers)).passages
    examples = [
        (passage, reading, torch.from_numpy(reading.tag(marks, kinds)))
        for passage, reading, marks in zip(
            passages, read(passages, None), answers.values(), strict=True
        )
        if len(reading)
    ]
    lengths = [len(reading) for _, reading, _ in examples]
    noise = Noise(np.random.default_rng(seed))
    batches = shuffled_batches(lengths, BATCH_TOKENS, noise.random)

    def next_loss(done: float) -> torch.Tensor:
        passages, readings, tags = zip(
            *(examples[n] for n in next(batches)), strict=True
        )
        with mixed_precision(device):
            vectors = torch.cat(encoder.embed(passages)).cpu()
        sizes = [len(reading) for reading in readings]
        logits = network(
            network.standardise(vectors), network.look_up(readings), sizes, noise
        )
        return sequence_loss(logits, sizes, F.one_hot(torch.cat(tags), logits.shape[1]))

    descend(
        [
            {"params": _upper_layers(encoder.network), "lr": ENCODER_RATE},
            {"params": list(network.parameters()), "lr": TAGGER_RATE},
        ],
        next_loss,
        steps=min(MOST_STEPS, 1 + EPOCHS * sum(lengths) // BATCH_TOKENS),
        progress=progress,
    )
    return encoder


def _upper_layers(network: nn.Module) -> list[nn.Parameter]:
    """Freeze all but the upper two thirds of the layers, and return their weights."""
    layers = max(
        (m for m in network.modules() if isinstance(m, nn.ModuleList)), key=len
    )
    network.requires_grad_(False)
    return list(layers[len(layers) // 3 :].requires_grad_(True).parameters())


def _count(
    tagger: Tagger, pool: Pool, labels: Sequence[LabelText], truth: Answers
) -> Counts:
    found = [prediction.marks for prediction in tagger.predict(pool.take(list(truth)))]
    return count_matches(list(truth.values()), found, [label.id for label in labels])
