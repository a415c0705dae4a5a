"""The cards by which the parts of a method, or whole methods, are chosen."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from modeling.augmentation.catalog import Augmentation
from modeling.methods import MODELS, UNLABELLED, Entry
from modeling.types import Task


class Part(NamedTuple):
    key: str
    title: str
    sentence: str
    chosen: bool
    slow: bool
    cost: str
    paper: str = ""
    is_plain: bool = False  # A model that is not neural.
    needs_neural: bool = False


def parts_for(
    task: Task, table: Mapping[str, Entry | Augmentation], chosen: Collection[str]
) -> list[Part]:
    return [
        Part(
            key,
            entry.title,
            entry.sentence,
            chosen=key in chosen,
            slow=entry.slow,
            cost="Minutes" if entry.slow else "Seconds",
            paper=entry.paper,
            is_plain=table is MODELS and not MODELS[key].neural,
            needs_neural=table is UNLABELLED,
        )
        for key, entry in table.items()
        if task in entry.tasks
    ]
