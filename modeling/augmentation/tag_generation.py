"""Train a small language model on passages with their tags written in, and sample it.

Ding et al. 2020, "DAGA: Data Augmentation with a Generation Approach for Low-resource
Tagging Tasks", arXiv:2011.01549. As there, the model is a one-layer LSTM that starts
from nothing, so it serves any language. Each passage opens with its rarest label, by
which more passages with that label can be asked for.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from modeling.augmentation.augmenter import Labelled, Variant
from modeling.augmentation.examples import Example
from modeling.seeding import seeded
from modeling.types import Mark
from modeling.words import find_tokens

MOST_PASSAGES = 600
MOST_SYMBOLS = 80
WIDTH = 128
BATCH = 16
EPOCHS = 20
STEPS = (120, 500)
RATE = 0.01
TEMPERATURE = 0.8


class Tag(NamedTuple):
    role: Literal["about", "open", "close", "end"]
    label: int | None = None


Symbol = Tag | str  # A token, with the white space before it.
CLOSE, END = Tag("close"), Tag("end")


def generate_tagged(
    originals: Sequence[Example], labelled: Labelled, rng: np.random.Generator
) -> Iterator[Variant]:
    others = [labelled.examples[n] for n in rng.permutation(len(labelled.examples))]
    taught = list(dict.fromkeys([*originals, *others]))[:MOST_PASSAGES]
    counts = Counter(label for example in taught for label in example.labels)

    def about(example: Example) -> Tag:
        rarest_first = sorted(example.labels, key=lambda label: (counts[label], label))
        return Tag("about", *rarest_first[:1])

    lines = [[about(each), *linearise(each), END][:MOST_SYMBOLS] for each in taught]
    with seeded(int(rng.integers(2**32))):
        writer = Writer(lines)
        written = writer.write([about(example) for example in originals])
    borrowed = frozenset(taught)
    for original, line in zip(originals, written, strict=True):
        example = read_back(line) or original
        # Without the label that was asked for, it probably holds an untagged mention.
        fits = about(original).label in (None, *example.labels)
        yield Variant(example if fits else original, borrowed)


def linearise(example: Example) -> list[Symbol]:
    """Of spans that overlap, only the first is tagged."""
    symbols: list[Symbol] = []
    done = open_until = 0
    for start, end in find_tokens(example.text):
        if not open_until:
            for label, first, last in example.spans:
                if done <= first < end and start < last and not open_until:
                    symbols.append(Tag("open", label))
                    open_until = last
        symbols.append(" " * (start > done) + example.text[start:end])
        done = end
        if open_until and not example.text[end:open_until].strip():
            symbols.append(CLOSE)
            open_until = 0
    return symbols


def read_back(symbols: Sequence[Symbol]) -> Example | None:
    """Return None unless the tags pair up, around some text, before an end."""
    text, marks = "", []
    opened: tuple[int, int] | None = None
    for symbol in symbols:
        match symbol, opened:
            case str(token), _:
                text += token if text else token.lstrip()
            case Tag("open", int(label)), None:
                opened = label, len(text)
            case Tag("close"), (label, start) if start < len(text):
                marks.append(Mark(label, start + (text[start] == " "), len(text)))
                opened = None
            case Tag("end"), None:
                return Example(text, tuple(marks))
            case _:
                break
    return None


class Writer(nn.Module):
    """Trains as it is made, drawing from torch's global generator."""

    def __init__(self, lines: list[list[Symbol]]) -> None:
        super().__init__()
        self.symbols = list(dict.fromkeys(s for line in lines for s in line))
        self.ids = {symbol: number for number, symbol in enumerate(self.symbols)}
        self.embedding = nn.Embedding(len(self.symbols), WIDTH)
        self.lstm = nn.LSTM(WIDTH, WIDTH, batch_first=True)
        self.output = nn.Linear(WIDTH, len(self.symbols))
        self._train([torch.tensor([self.ids[s] for s in line]) for line in lines])

    def _train(self, lines: list[Tensor]) -> None:
        optimiser = torch.optim.Adam(self.parameters(), lr=RATE, fused=True)
        for _ in range(int(np.clip(EPOCHS * len(lines) / BATCH, *STEPS))):
            drawn = [lines[n] for n in torch.randint(len(lines), (BATCH,))]
            batch = pad_sequence(drawn, batch_first=True, padding_value=-1)
            inputs, wanted = batch[:, :-1].clamp(min=0), batch[:, 1:]
            states, _ = self.lstm(F.dropout(self.embedding(inputs)))
            logits = self.output(F.dropout(states[wanted >= 0]))
            optimiser.zero_grad()
            F.cross_entropy(logits, wanted[wanted >= 0]).backward()
            optimiser.step()

    @torch.no_grad()
    def write(self, openings: list[Tag]) -> list[list[Symbol]]:
        last, memory = torch.tensor([[self.ids[tag]] for tag in openings]), None
        columns = []
        for _ in range(MOST_SYMBOLS):
            states, memory = self.lstm(self.embedding(last), memory)
            chances = (self.output(states[:, 0]) / TEMPERATURE).softmax(dim=-1)
            columns.append(last := torch.multinomial(chances, 1))
        return [
            [self.symbols[n] for n in row] for row in torch.hstack(columns).tolist()
        ]
