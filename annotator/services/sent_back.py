"""Passages that were sent back so that a label can be split."""

from annotator.models import Answer, Passage, Project, Side
from modeling.types import Prediction

Queue = list[tuple[int, Prediction | None]]

MOST_QUEUED = 500


def sent_back_first(project: Project, queue: Queue) -> Queue:
    """They come without a suggestion: the model has yet to learn the finer labels."""
    waiting = Passage.objects.filter(
        project=project, side=Side.POOL, sent_back__isnull=False, missing__gt=0
    )
    first = dict.fromkeys(
        waiting.order_by("draw").values_list("pk", flat=True)[:MOST_QUEUED]
    )
    return [*first.items(), *(entry for entry in queue if entry[0] not in first)]


def starting_point(passage: Passage) -> Answer | None:
    """Its old answer, where that holds more than the one label to be replaced."""
    return None if passage.project.task == "classify" else passage.sent_back
