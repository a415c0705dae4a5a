"""Train an encoder's own layers, under the same terms as the class vectors."""

import numpy as np
import torch
import torch.nn.functional as F

from modeling import losses
from modeling.augmentation.perturbation import perturb
from modeling.classifiers.class_vectors import SCALE
from modeling.classifiers.learner import ClassLearner
from modeling.classifiers.model import Classifier
from modeling.encoders.precision import best_device, mixed_precision
from modeling.encoders.sentences import SentenceEncoder
from modeling.types import Answers, Progress

MOST_STEPS = 300
EPOCHS = 8
LABELLED_BATCH = 16
UNLABELLED_BATCH = 16
WORDS_A_VIEW = 80
RATE = 6e-5
WARM_UP = 0.1
CLASS_RATE = 1e-3
ENTROPY = 0.1


def train_encoder(
    encoder: SentenceEncoder,
    learner: ClassLearner,
    teacher: Classifier,
    answers: Answers,
    rng: np.random.Generator,
    progress: Progress,
) -> None:
    """`teacher` is the quick model, whose answers on the pool are taught too."""
    device = best_device()
    network = encoder.network.to(device)
    network.get_input_embeddings().requires_grad_(False)
    rows, targets = learner.targets(teacher.labels, answers)
    beliefs = teacher.head.probabilities(learner.survey.points) ** 2
    beliefs[rows] = targets
    # An item that has no label, among several possible, is left with no weight.
    least = 1e-9 if learner.outcome.exclusive else 1
    beliefs /= np.maximum(beliefs.sum(axis=1, keepdims=True), least)
    # Rare classes are drawn more than their share, or they would be forgotten.
    chances = beliefs.astype(float) @ (beliefs.sum(axis=0) + 1) ** -0.5 + 1e-9
    chances /= chances.sum()

    shares = torch.from_numpy(beliefs).to(device)
    vectors = torch.from_numpy(learner.vectors).to(device)
    centre = vectors.mean(dim=0)
    classes = F.normalize(shares.T @ (vectors - centre)).requires_grad_()

    steps = min(MOST_STEPS, EPOCHS * len(learner.texts) // UNLABELLED_BATCH + 1)
    optimizer = torch.optim.AdamW(
        [{"params": network.parameters()}, {"params": [classes], "lr": CLASS_RATE}],
        RATE,
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / (WARM_UP * steps), 1 - step / steps)
    )
    for step in range(steps):
        labelled = rng.choice(rows, LABELLED_BATCH)
        unlabelled = rng.choice(len(chances), UNLABELLED_BATCH, p=chances)
        batch = np.concatenate([labelled, unlabelled, unlabelled])
        views = [
            perturb(learner.texts[row], rng, most_words=WORDS_A_VIEW) for row in batch
        ]
        with mixed_precision(device):
            embedded = F.normalize(encoder.embed(views) - centre)
        logits = SCALE * embedded @ F.normalize(classes).T
        log_answers = logits[LABELLED_BATCH:].log_softmax(dim=-1)
        unlabelled_terms = (
            losses.consistency_loss(*log_answers.exp().chunk(2))
            + losses.same_item_loss(*embedded[LABELLED_BATCH:].chunk(2))
            + ENTROPY * losses.entropy_loss(log_answers)
        )
        loss = losses.supervised_loss(logits, shares[batch])
        optimizer.zero_grad()
        (loss + losses.ramp_up(step / steps) * unlabelled_terms).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        progress(step + 1, steps)
