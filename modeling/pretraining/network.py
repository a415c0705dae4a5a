"""An encoder under a head for each puzzle."""

from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn
from transformers import AutoModelForMaskedLM

from modeling.encoders.opening import open_pretrained
from modeling.errors import EncoderUnavailable
from modeling.pretraining.examples import Examples


class Guesses(NamedTuple):
    words: Tensor  # (hidden pieces, vocabulary) Logits.
    follows: Tensor  # (texts, 2) Logits.
    mean_token: Tensor  # (texts, dimensions)
    first_token: Tensor


class Follower(nn.Module):
    """Sees how the parts agree: from the first token alone it learns very slowly."""

    def __init__(self, width: int) -> None:
        super().__init__()
        # Most of a part's mean is what all texts have in common.
        self.standardise = nn.BatchNorm1d(2 * width, affine=False)
        self.judge = nn.Sequential(
            nn.Linear(2 * width, width), nn.Tanh(), nn.Linear(width, 2)
        )

    def forward(self, first_token: Tensor, parts: Tensor) -> Tensor:
        """parts: (texts, 2 * width), the mean of each side by side."""
        self.standardise.train(self.training and len(parts) > 1)
        start, ending = self.standardise(parts.float()).chunk(2, dim=1)
        return self.judge(torch.cat([first_token, start * ending], dim=1))


class Network(nn.Module):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        try:
            opened = open_pretrained(folder, AutoModelForMaskedLM)
        except EncoderUnavailable as error:
            raise EncoderUnavailable(
                "This language model cannot learn to fill in hidden words. "
                "Start a small one from scratch, or choose one of the BERT family."
            ) from error
        # Sentence encoders are published without the head that they were trained with.
        self.tokenizer, self.filler, self.has_new_head = opened
        self.follower = Follower(self.filler.config.hidden_size)

    def forward(self, examples: Examples) -> Guesses:
        device = self.filler.device
        hidden = examples.hidden.to(device)
        inputs = {name: each.to(device) for name, each in examples.inputs.items()}
        # The last layer is as costly as all the rest, so it sees only hidden pieces.
        with self.filler.get_output_embeddings().register_forward_pre_hook(
            lambda _, states: states[0][hidden]
        ):
            output = self.filler(**inputs, output_hidden_states=True)
        states, present = output.hidden_states[-1], inputs["attention_mask"].bool()
        in_second = examples.in_second.to(device)
        parts = [_mean(states, present & ~in_second), _mean(states, in_second)]
        follows = self.follower(states[:, 0], torch.cat(parts, dim=1))
        guesses = output.logits, follows, _mean(states, present), states[:, 0]
        return Guesses(*(each.float().cpu() for each in guesses))


def _mean(states: Tensor, chosen: Tensor) -> Tensor:
    return (states * chosen[..., None]).sum(1) / chosen.sum(1, keepdim=True).clamp(
        min=1
    )
