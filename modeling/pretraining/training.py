"""Pretraining that can stop after any step, and go on as if it never had."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from safetensors.torch import load_file, save_file

from modeling.encoders.files import copy_encoder, encoder_folder
from modeling.encoders.precision import best_device, mixed_precision
from modeling.encoders.sentences import load_encoder
from modeling.pretraining.corpus import Chunk, Corpus
from modeling.pretraining.examples import Examples, make_examples
from modeling.pretraining.network import Guesses, Network
from modeling.pretraining.small import start_small
from modeling.seeding import seeded
from modeling.types import Progress, ignore_progress

HEAD_RATE = 1e-3
RATE, RATE_FROM_SCRATCH = 5e-5, 1e-3
WARM_UP = 0.06
ANCHOR = 20
# A new head's first guesses are noise, from which the encoder must not learn.
HEAD_ALONE = 0.2
PASSES, MOST_STEPS = 10, 2000
PASSES_FROM_SCRATCH, MOST_STEPS_FROM_SCRATCH = 100, 10_000

ENCODER, STATE = "encoder", "state.json"
OPTIMISER, FOLLOWER = "optimiser.safetensors", "follower.safetensors"


@dataclass(frozen=True)
class Plan:
    steps: int
    from_scratch: bool
    next_sentence: bool
    seed: int
    anchor: str  # The original, if it is a sentence encoder.


class Accuracies(NamedTuple):
    """On held-out text: the same puzzles each time."""

    masked_words: float
    next_sentence: float | None


def _usual_steps(corpus: Corpus, *, from_scratch: bool) -> int:
    if from_scratch:
        return min(MOST_STEPS_FROM_SCRATCH, PASSES_FROM_SCRATCH * len(corpus.training))
    return min(MOST_STEPS, PASSES * len(corpus.training))


class Pretrainer:
    """Reads from `source`, an encoder's folder, for as long as it is in use."""

    def __init__(self, source: Path, corpus: Corpus, plan: Plan) -> None:
        self.source, self.corpus, self.plan = source, corpus, plan
        self.step = 0
        self._device = best_device()
        with seeded(plan.seed):
            self._network = Network(source).to(self._device)
        self.has_new_head = self._network.has_new_head
        filler = self._network.filler
        # In a multilingual model they are most of the weights, and few are ever met.
        filler.get_input_embeddings().requires_grad_(plan.from_scratch)
        self._body = [p for p in filler.base_model.parameters() if p.requires_grad]
        in_body = set(filler.base_model.parameters())
        head = [p for p in filler.parameters() if p not in in_body]
        groups = [self._body, head, list(self._network.follower.parameters())]
        self._optimiser = torch.optim.AdamW(
            [{"params": group} for group in groups], fused=True
        )

    @classmethod
    def begin(
        cls,
        corpus: Corpus,
        encoder: str | None,
        scratch: Path,
        *,
        next_sentence: bool = False,
        steps: int | None = None,
        seed: int = 0,
    ) -> "Pretrainer":
        """With no encoder, a small one is started in the empty folder `scratch`."""
        from_scratch = encoder is None
        steps = steps or _usual_steps(corpus, from_scratch=from_scratch)
        if from_scratch:
            start_small(corpus.training_texts(), scratch, seed=seed)
        source = scratch if encoder is None else encoder_folder(encoder)
        anchor = encoder if encoder and (source / "modules.json").exists() else ""
        return cls(
            source, corpus, Plan(steps, from_scratch, next_sentence, seed, anchor)
        )

    @property
    def is_done(self) -> bool:
        return self.step >= self.plan.steps

    def take_step(self) -> None:
        """All of its luck comes from the seed and the step's number."""
        batches = self.corpus.training
        passes, place = divmod(self.step, len(batches))
        order = np.random.default_rng([self.plan.seed, passes]).permutation(
            len(batches)
        )
        rng = np.random.default_rng([self.plan.seed, passes, place + 1])
        chunks = batches[order[place]]
        examples = make_examples(
            chunks,
            self._network.tokenizer,
            rng,
            pairs=self.plan.next_sentence,
            disguise=True,
        )
        self._set_rates()
        self._network.train()
        with seeded(int(rng.integers(2**31))):
            guesses = self._guess(examples)
        loss = F.cross_entropy(guesses.words, examples.answers, reduction="sum")
        loss = loss / max(1, len(examples.answers))
        if examples.follows is not None:
            loss = loss + F.cross_entropy(guesses.follows, examples.follows)
        if self.plan.anchor and guesses.mean_token.requires_grad:
            loss = loss + ANCHOR * _drift(self.plan.anchor, chunks, examples, guesses)
        self._optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), 1.0)
        self._optimiser.step()
        self.step += 1

    def measure(self, progress: Progress = ignore_progress) -> Accuracies:
        self._network.eval()
        rng, pairs = np.random.default_rng(0), self.plan.next_sentence
        words_right, pairs_right = [], []
        for done, chunks in enumerate(self.corpus.held_out):
            progress(done, len(self.corpus.held_out))
            examples = make_examples(
                chunks, self._network.tokenizer, rng, pairs=pairs, disguise=False
            )
            with torch.no_grad():
                words, follows, *_ = self._guess(examples)
            words_right += (words.argmax(dim=1) == examples.answers).tolist()
            if examples.follows is not None:
                pairs_right += (follows.argmax(dim=1) == examples.follows).tolist()
        return Accuracies(
            sum(words_right) / max(1, len(words_right)),
            sum(pairs_right) / len(pairs_right) if pairs else None,
        )

    def save_encoder(self, folder: Path) -> None:
        copy_encoder(self.source, folder, weights=False)
        self._network.filler.save_pretrained(folder)

    def save_checkpoint(self, folder: Path) -> None:
        self.save_encoder(folder / ENCODER)
        save_file(self._network.follower.state_dict(), folder / FOLLOWER)
        moments = {
            f"{number}.{name}": value
            for number, state in self._optimiser.state_dict()["state"].items()
            for name, value in state.items()
        }
        save_file(moments, folder / OPTIMISER)
        state = {"step": self.step, "has_new_head": self.has_new_head}
        (folder / STATE).write_text(json.dumps(state | {"plan": asdict(self.plan)}))

    @classmethod
    def resume(cls, checkpoint: Path, corpus: Corpus) -> "Pretrainer":
        state = json.loads((checkpoint / STATE).read_bytes())
        trainer = cls(checkpoint / ENCODER, corpus, Plan(**state["plan"]))
        trainer.step, trainer.has_new_head = state["step"], state["has_new_head"]
        trainer._network.follower.load_state_dict(load_file(checkpoint / FOLLOWER))
        moments: dict[int, dict[str, Any]] = {}
        for key, value in load_file(checkpoint / OPTIMISER).items():
            number, name = key.split(".")
            moments.setdefault(int(number), {})[name] = value
        optimiser = trainer._optimiser
        optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
        return trainer

    def _set_rates(self) -> None:
        plan = self.plan
        start = int(HEAD_ALONE * plan.steps) if self.has_new_head else 0
        for parameter in self._body:
            parameter.requires_grad_(self.step >= start)
        rate = RATE_FROM_SCRATCH if plan.from_scratch else RATE
        share = _rise_and_fall(self.step, plan.steps)
        body, filler, follower = self._optimiser.param_groups
        body["lr"] = rate * _rise_and_fall(self.step - start, plan.steps - start)
        filler["lr"] = share * (HEAD_RATE if self.has_new_head else rate)
        follower["lr"] = share * HEAD_RATE

    def _guess(self, examples: Examples) -> Guesses:
        with mixed_precision(self._device):
            return self._network(examples)


def _drift(
    anchor: str, chunks: list[Chunk], examples: Examples, guesses: Guesses
) -> torch.Tensor:
    """How far the texts' vectors lie from those of the original sentence encoder.

    Guessing words alone wears away what it knew of which texts are alike (Li and Hoiem
    2016, "Learning without Forgetting", arXiv:1606.09282).
    """
    original = load_encoder(anchor)
    wanted = torch.from_numpy(original.encode([" ".join(chunk) for chunk in chunks]))
    found = guesses.first_token if original.pools_first_token else guesses.mean_token
    distances = 1 - F.cosine_similarity(found, wanted)
    is_whole = 1 if examples.follows is None else examples.follows
    return (distances * is_whole).mean()


def _rise_and_fall(step: int, steps: int) -> float:
    return max(0, min(1, (step + 1) / (WARM_UP * steps), 1 - step / steps))
