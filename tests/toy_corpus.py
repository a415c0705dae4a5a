"""Made-up texts on three topics, and a tiny encoder that has never been trained."""

import numpy as np
import torch
from transformers import BertConfig, BertModel, BertTokenizer

from modeling.types import LabelText, Mark, Passage, Pool

TOPICS = {
    907: "rain wind storm cloud frost thunder drizzle fog".split(),  # noqa: SIM905
    3: "goal match striker keeper penalty league coach pitch".split(),  # noqa: SIM905
    -41: "dough oven flour yeast crust butter sugar loaf".split(),  # noqa: SIM905
}
FILLERS = ["the", "a", "and", "was", "with", "today"]
LABELS = [LabelText(label, words[0]) for label, words in TOPICS.items()]


def pool_of(texts):
    return Pool([Passage(text, 0, len(text)) for text in texts])


def corpus(count, *, seed, task="classify"):
    """Return a pool and its true answers. With several labels, half have two."""
    rng, labels = np.random.default_rng(seed), list(TOPICS)
    texts, truth = [], []
    for row in range(count):
        first, second = labels[row % 3], labels[(row + 1) % 3]
        if task == "classify" or row % 2:
            second = first
        texts.append(f"{_sentence(first, rng)}\n\n{_sentence(second, rng)}")
        truth.append({Mark(first), Mark(second)})
    return pool_of(texts), truth


def _sentence(label, rng):
    words = [*rng.choice(TOPICS[label], 5), *rng.choice(FILLERS, 2)]
    return " ".join(rng.permutation(words)).capitalize() + "."


def accuracy(model, pool, truth):
    predicted = [set(prediction.marks) for prediction in model.predict(pool)]
    return np.mean([a == b for a, b in zip(predicted, truth, strict=True)])


def write_encoder(folder, *, width=64):
    words = [word for words in TOPICS.values() for word in words]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", *FILLERS, *words]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=width,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=64,
    )
    with torch.random.fork_rng():
        torch.manual_seed(0)
        BertModel(config).save_pretrained(folder)
    return str(folder)
