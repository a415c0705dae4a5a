"""How much each part of the learner counts.

The product has one set of values. The benchmark's ablation sets each to 0 in turn.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    smoothing: float = 1.0
    relation_line_rate: float = 0.05
    relation_network_rate: float = 0.012

    class_vector_share: float = 0.5
    neighbour_consistency: float = 2.0
    text_consistency: float = 1.0
    dropout: float = 0.1
    same_item: float = 1.0
    entropy: float = 1.0
    prior: float = 2.0
    ramped: bool = True
    word_profiles: float = 0.8

    rarity: float = 0.7
    satiety: float = 1.5
    exploration: float = 1.5


DEFAULTS = Settings()
