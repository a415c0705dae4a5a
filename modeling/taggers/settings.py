"""The tagger's one set of defaults. The benchmark varies them to price each part."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    epochs: float = 8
    fewest_steps: int = 100
    most_steps: int = 2000
    batch_tokens: int = 256
    learning_rate: float = 4e-3
    mention_replacement: float = 0.3  # The chance for each span.
    token_replacement: float = 0.0  # The chance for each token.
    consistency: float = 0.0
    self_training: float = 0.25
    coverage: bool = True
    rarity_power: float = 0.5
