"""The usual taggers to compare with. Both are `Model`s, as far as scoring needs."""

import tempfile

import numpy as np
import pycrfsuite
import torch
import torch.nn.functional as F
from transformers import AutoModelForTokenClassification, AutoTokenizer

from modeling.encoders.files import encoder_folder
from modeling.encoders.precision import has_bfloat16
from modeling.taggers.reading import read, to_mark
from modeling.taggers.tags import Span, to_spans
from modeling.taggers.training import descend, shuffled_batches
from modeling.types import Prediction, ignore_progress


def bio_tags(reading, marks, kinds):
    """0 is outside; then each kind has a tag that begins it and one that goes on."""
    tags = np.zeros(len(reading), dtype=np.int64)
    for kind, first, stop in to_spans(reading.tag(marks, {k: k for k in range(kinds)})):
        tags[first:stop] = 2 * kind + 2
        tags[first] = 2 * kind + 1
    return tags


def prediction(reading, tags):
    """A stray "goes on" begins a span, as in the CoNLL scorer."""
    spans = []
    for token, tag in enumerate(tags):
        kind, goes_on = divmod(tag - 1, 2)
        if goes_on and spans and (spans[-1].kind, spans[-1].stop) == (kind, token):
            spans[-1] = spans[-1]._replace(stop=token + 1)
        elif tag:
            spans.append(Span(kind, token, token + 1))
    ranges = reading.ranges.tolist()
    return Prediction(tuple(to_mark(span, span.kind, ranges) for span in spans), ())


class Crf:
    """CRFsuite on words, shapes and affixes, two tokens to either side."""

    def __init__(self, passages, answers, *, kinds):
        settings = {"c1": 0.05, "c2": 0.05, "max_iterations": 100}
        trainer = pycrfsuite.Trainer("lbfgs", settings, verbose=False)
        for reading, marks in zip(read(passages, None), answers, strict=True):
            tags = bio_tags(reading, marks, kinds)
            trainer.append(self.features(reading), list(map(str, tags)))
        self.tagger = pycrfsuite.Tagger()
        with tempfile.NamedTemporaryFile() as file:
            trainer.train(file.name)
            self.tagger.open(file.name)

    def predict(self, pool):
        return [
            prediction(reading, map(int, self.tagger.tag(self.features(reading))))
            for reading in read(pool.passages, None)
        ]

    @staticmethod
    def features(reading):
        rows = reading.features.tolist()
        return [
            [
                f"{shift} {feature}"
                for shift in range(-2, 3)
                if 0 <= token + shift < len(rows)
                for feature in rows[token + shift][: 3 if shift else None]
            ]
            for token in range(len(rows))
        ]


class Transformer:
    """The same encoder with a linear layer on each token's first piece, fine-tuned."""

    EPOCHS = 3
    BATCH_TOKENS = 192
    RATE = 7e-5

    def __init__(self, passages, answers, *, kinds, encoder, seed):
        torch.manual_seed(seed)
        folder = encoder_folder(encoder)
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        self.network = AutoModelForTokenClassification.from_pretrained(
            folder, num_labels=2 * kinds + 1
        ).train()
        # XLM-R's table of word pieces would take most of each step.
        self.network.get_input_embeddings().requires_grad_(False)
        readings = read(passages, None)
        tags = [bio_tags(*pair, kinds) for pair in zip(readings, answers, strict=True)]
        lengths = list(map(len, readings))
        batches = shuffled_batches(
            lengths, self.BATCH_TOKENS, np.random.default_rng(seed)
        )

        def next_loss(done):
            batch = next(batches)
            logits = self.logits(
                [passages[n] for n in batch], [readings[n] for n in batch]
            )
            wanted = torch.from_numpy(np.concatenate([tags[n] for n in batch]))
            return F.cross_entropy(torch.cat(logits), wanted)

        descend(
            [{"params": list(self.network.parameters()), "lr": self.RATE}],
            next_loss,
            steps=self.EPOCHS * sum(lengths) // self.BATCH_TOKENS,
            progress=ignore_progress,
        )
        self.network.eval()

    @torch.no_grad()
    def predict(self, pool):
        readings = read(pool.passages, None)
        return [
            prediction(reading, logits.argmax(dim=1).tolist())
            for reading, logits in zip(
                readings, self.logits(pool.passages, readings), strict=True
            )
        ]

    def logits(self, passages, readings):
        """Return (tokens, tags) for each passage. Like lengths run together."""
        encoded = self.tokenizer(
            [f" {passage.text}" for passage in passages],
            truncation=True,
            max_length=512,
            return_offsets_mapping=True,
        )
        ids, found = encoded["input_ids"], {}
        waiting = sorted(range(len(ids)), key=lambda row: -len(ids[row]))
        while waiting:
            longest = len(ids[waiting[0]])
            group = [row for row in waiting[:16] if len(ids[row]) > 0.7 * longest]
            waiting = waiting[len(group) :]
            inputs = self.tokenizer.pad(
                {"input_ids": [ids[row] for row in group]}, return_tensors="pt"
            )
            with torch.autocast("cpu", enabled=has_bfloat16(torch.device("cpu"))):
                outputs = self.network(**inputs).logits.float()
            for row, output in zip(group, outputs, strict=True):
                ends = np.array([end for _, end in encoded["offset_mapping"][row][:-1]])
                starts = readings[row].ranges[:, 0] - passages[row].start + 1
                found[row] = output[ends.searchsorted(starts, "right")]
        return [found[row] for row in range(len(ids))]
