"""Show a language model a label's name and examples, and let it write one more.

The prompt is that of Sahu et al. 2022, arXiv:2204.01959. Much of what a small model
writes is off the label, so a classifier filters it (Anaby-Tavor et al. 2020,
arXiv:1911.03118).
"""

from collections.abc import Iterator, Sequence

import numpy as np
from transformers import AutoModelForCausalLM

from modeling.augmentation.augmenter import Labelled, Variant
from modeling.augmentation.examples import Example
from modeling.augmentation.language_models import batches, load_language_model

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-135M@93efa2f097d58c2a74874c7e644dbc9b0cee75a2"
PEERS = 3
CHARACTERS_SHOWN = 200
MOST_TOKENS = 40
SAMPLING = {"do_sample": True, "temperature": 0.9, "top_k": 40}


class TextWriter:
    def __init__(self, name: str) -> None:
        self.model = load_language_model(
            name or DEFAULT_MODEL, AutoModelForCausalLM, "writing texts"
        )
        tokenizer = self.model.tokenizer
        pieces = tokenizer.batch_decode([[n] for n in range(len(tokenizer))])
        self.line_ends = [n for n, piece in enumerate(pieces) if "\n" in piece]

    def __call__(
        self, originals: Sequence[Example], labelled: Labelled, rng: np.random.Generator
    ) -> Iterator[Variant]:
        for batch in batches(originals):
            shown = [[*labelled.peers(each, PEERS, rng), each] for each in batch]
            prompts = [_prompt(examples, labelled) for examples in shown]
            for examples, line in zip(shown, self._lines(prompts, rng), strict=True):
                yield Variant(Example(line, examples[-1].marks), frozenset(examples))

    def _lines(self, prompts: list[str], rng: np.random.Generator) -> list[str]:
        batch = self.model.read(prompts, padding_side="left")
        ids = self.model.write(
            batch,
            rng,
            max_new_tokens=MOST_TOKENS,
            eos_token_id=[self.model.tokenizer.eos_token_id, *self.line_ends],
            **SAMPLING,
        )
        written = self.model.spell(ids[:, batch["input_ids"].shape[1] :])
        return [text.partition("\n")[0].strip() for text in written]


def _prompt(examples: list[Example], labelled: Labelled) -> str:
    names = sorted(labelled.names.get(label, "") for label in examples[0].labels)
    category = ", ".join(names).replace("_", " ") or "other"
    lines = [f'The following texts belong to the same category, "{category}":']
    for number, example in enumerate(examples, start=1):
        words = example.opening(CHARACTERS_SHOWN).text.split()
        lines.append(f"Example {number}: {' '.join(words)}")
    return "\n".join([*lines, f"Example {len(lines)}:"])
