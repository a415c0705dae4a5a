"""Passages that were sent back so that a label can be split."""

from annotator.models import Answer, Passage, Project, Role, Side, Source, User
from modeling.types import Prediction

Queue = list[tuple[int, Prediction | None]]

MOST_QUEUED = 500


def sent_back_first(project: Project, queue: Queue) -> Queue:
    """They come without a suggestion: the model has yet to learn the finer labels."""
    # By the answer's project, lest the database walk all of this one's passages.
    waiting = Passage.objects.filter(
        sent_back__project=project, side=Side.POOL, missing__gt=0
    )
    first = dict.fromkeys(
        waiting.order_by("draw").values_list("pk", flat=True)[:MOST_QUEUED]
    )
    return [*first.items(), *(entry for entry in queue if entry[0] not in first)]


def starting_point(passage: Passage, user: User, role: Role) -> Answer | None:
    """Its old answer, where that holds more than the one label to be replaced.

    An annotator gets it only if it was imported, or if they answered too: it is then
    the same as their own, or the review that overruled them, which they may see.
    """
    old = passage.sent_back
    if old is None or passage.project.task == "classify" or not passage.missing:
        return None
    if role >= Role.REVIEWER or old.source == Source.IMPORT:
        return old
    theirs = passage.answers.filter(author=user, source=Source.PERSON, skipped=False)
    was_theirs = old.superseded_at and theirs.filter(created_at__lte=old.superseded_at)
    return old if was_theirs else None
