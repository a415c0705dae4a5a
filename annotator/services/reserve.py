"""The reserved sample: random items that score the model and never train it.

Actively chosen items are hard by design, so a score on them would be wrong.
"""

import hashlib
import unicodedata

from django.db.models import Q, QuerySet

from annotator.models import Import, Passage, Project, Side

DRAWS = 2**63
RESERVED_BELOW = DRAWS // 10
# A tenth of a small project gives no interval, so up to a quarter is reserved there.
ENOUGH_ITEMS = 40
MIN_SCORED_PASSAGES = 20


def draw_for_text(salt: str, text: str) -> int:
    """A place in the project's random order, which duplicates share."""
    normal = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return _draw(salt, normal)


def draw_for_passage(salt: str, item_draw: int, start: int) -> int:
    return _draw(salt, f"{item_draw}:{start}")


def _draw(salt: str, text: str) -> int:
    digest = hashlib.blake2b(text.encode(), key=salt.encode(), digest_size=8).digest()
    return int.from_bytes(digest) % DRAWS


def side_of(item_draw: int) -> Side:
    return Side.RESERVED if item_draw < RESERVED_BELOW else Side.POOL


def settle_sides(origin: Import) -> None:
    """Make the exceptions to `side_of`, as an import is published.

    Items move by their draw, so duplicates always stay on one side.
    """
    project = origin.project
    earlier = project.passages.published().exclude(origin=origin)
    moved_in = earlier.filter(side=Side.RESERVED, item__draw__gte=RESERVED_BELOW)
    moved_out = earlier.filter(side=Side.POOL, item__draw__lt=RESERVED_BELOW)
    _move(origin.passages.all(), moved_in, Side.RESERVED)
    _move(origin.passages.all(), moved_out, Side.POOL)
    if not origin.labels_are_random:
        # Old labels are seldom a random sample, so they train rather than score.
        scoring = earlier.filter(side=Side.RESERVED).filter(
            Q(served=True) | Q(final__isnull=False)
        )
        old_labels = origin.passages.filter(
            side=Side.RESERVED, final__isnull=False
        ).exclude(item__draw__in=scoring.values("item__draw"))
        _move(project.passages.filter(side=Side.RESERVED), old_labels, Side.POOL)
    _top_up(origin, earlier)


def _move(passages: QuerySet[Passage], twins: QuerySet[Passage], side: Side) -> None:
    passages.filter(item__draw__in=twins.values("item__draw")).update(side=side)


def _top_up(origin: Import, earlier: QuerySet[Passage]) -> None:
    project = origin.project
    reserved = project.passages.filter(side=Side.RESERVED).values("item__draw")
    have = reserved.distinct()[:ENOUGH_ITEMS].count()
    if have == ENOUGH_ITEMS or project.passages.count() < 4 * MIN_SCORED_PASSAGES:
        return
    wanted = min(ENOUGH_ITEMS, project.items.count() // 4)
    spare = origin.passages.filter(side=Side.POOL).exclude(
        item__draw__in=earlier.values("item__draw")
    )
    if not origin.labels_are_random:
        labelled = origin.passages.filter(final__isnull=False)
        spare = spare.exclude(item__draw__in=labelled.values("item__draw"))
    draws = spare.values_list("item__draw", flat=True).order_by("item__draw").distinct()
    chosen = list(draws[: max(0, wanted - have)])
    origin.passages.filter(item__draw__in=chosen).update(side=Side.RESERVED)


def reserved_passages(project: Project) -> QuerySet[Passage]:
    """In the order in which the queue serves them."""
    passages = Passage.objects.published().filter(project=project, side=Side.RESERVED)
    return passages.order_by("draw")


def scoring_passages(project: Project) -> QuerySet[Passage]:
    """The labelled passages that are a random sample: an unbroken run from the start.

    The run passes over a passage that was skipped, or that someone picked by hand.
    """
    reserved = reserved_passages(project)
    gap = reserved.filter(served=False, missing__gt=0).first()
    run = reserved.filter(draw__lt=gap.draw) if gap else reserved
    random = Q(served=True) | Q(origin__labels_are_random=True)
    return run.filter(random, final__isnull=False)
