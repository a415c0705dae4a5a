"""The learner's one set of defaults. The benchmark's ablation switches parts off."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    # The space
    smoothing: float = 0.7
    topics_long: float = 0.25
    # The example kernel
    words_short: float = 0.2
    words_long: float = 0.4
    sharpness: float = 1.5
    constant: float = 0.5
    example_noise: float = 0.05
    name_noise: float = 0.1
    balance: float = 0.25
    # The relation module
    relation_steps: int = 40
    relation_rate: float = 0.01
    relation_decay: float = 0.1
    # The class vectors
    class_vector_share: float = 0.5
    steps: int = 60
    rate: float = 0.004
    scale: float = 14.0
    neighbour_consistency: float = 2.0
    text_consistency: float = 1.0
    dropout: float = 0.1
    same_item: float = 1.0
    entropy: float = 1.0
    prior: float = 2.0
    ramped: bool = True
    # Selection
    rarity: float = 0.75
    exploration: float = 1.0
    reach: float = 0.25
    explore_reach: float = 0.5


DEFAULTS = Settings()
