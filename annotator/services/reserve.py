"""The reserved sample: random items that score the model and never train it.

Actively chosen items are hard by design, so a score on them would be wrong.
"""

import hashlib
import unicodedata

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotator.models import Answer, Import, Offer, Passage, Project, Side, Source
from annotator.services.testsets import (
    adopt_test_set,
    ids_of_test_sets,
    pardon_pretrainings,
    passages_of_test_set,
    withhold_twins,
)
from annotator.services.unlearning import unlearn
from modeling.scoring.intervals import MIN_PASSAGES, Estimate

DRAWS = 2**63
RESERVED_BELOW = DRAWS // 10
# A tenth of a small project gives no interval, so up to a quarter is reserved there.
ENOUGH_ITEMS = 40
# One answer in so many is a reserved one, once the interval is at most this wide.
PACE = {0.06: 20, 0.12: 10, 1.0: 5}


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
    if origin.is_test_set:
        adopt_test_set(origin)
    else:
        earlier = origin.project.passages.published().exclude(origin=origin)
        _follow_earlier_twins(origin, earlier)
        if not origin.labels_are_random:
            _let_old_labels_train(origin, earlier)
        _top_up(origin, earlier)
    withhold_twins(origin)


def release_twins(origin: Import) -> None:
    """As a test set is undone, the copies of its texts that it withheld train again."""
    project = origin.project
    still_tested = passages_of_test_set(project).exclude(origin=origin)
    reserved = project.passages.filter(side=Side.RESERVED)
    twins = reserved.filter(item__draw__in=origin.items.values("draw")).exclude(
        item__draw__in=still_tested.values("item__draw")
    )
    at_random = project.imports.filter(labels_are_random=True)
    old_labels = twins.filter(final__source=Source.IMPORT, served=False)
    _move(reserved, old_labels.exclude(_labelled_by(at_random)), Side.POOL)
    twins.filter(item__draw__gte=RESERVED_BELOW).update(side=Side.POOL)
    pardon_pretrainings(origin)


def _follow_earlier_twins(origin: Import, earlier: QuerySet[Passage]) -> None:
    moved_in = earlier.filter(side=Side.RESERVED, item__draw__gte=RESERVED_BELOW)
    moved_out = earlier.filter(side=Side.POOL, item__draw__lt=RESERVED_BELOW)
    _move(origin.passages.all(), moved_in, Side.RESERVED)
    _move(origin.passages.all(), moved_out, Side.POOL)


def _let_old_labels_train(origin: Import, earlier: QuerySet[Passage]) -> None:
    """They are seldom a random sample. The score is then for the other items."""
    reserved = origin.project.passages.filter(side=Side.RESERVED)
    brought = Q(final__source=Source.IMPORT, final__created_at=origin.created_at)
    scoring = earlier.filter(side=Side.RESERVED).filter(
        Q(served=True) | Q(final__isnull=False) & ~brought
    )
    old_labels = reserved.filter(brought).exclude(
        item__draw__in=scoring.values("item__draw")
    )
    _move(reserved, old_labels, Side.POOL)


def _move(passages: QuerySet[Passage], twins: QuerySet[Passage], side: Side) -> None:
    passages.filter(item__draw__in=twins.values("item__draw")).update(side=side)


def top_up_after_undo(project: Project) -> None:
    """If too few texts are left for a score. Models may have read the new ones.

    Only from imports that nobody has begun: what the queue leaves is not random.
    """
    had = count_reserved_texts(project)
    if (
        had >= MIN_PASSAGES
        or project.pretrainings.exists()
        or ids_of_test_sets(project)
    ):
        return
    passages = project.passages.published()
    by_people = project.answers.filter(author__isnull=False)
    untouched = project.imports.filter(published=True, is_test_set=False).exclude(
        pk__in=by_people.values("passage__origin")
    )
    is_offered = Exists(Offer.objects.filter(passage=OuterRef("pk")))
    is_known = Q(final__isnull=False) | is_offered
    for origin in untouched.filter(item_count__gt=0).order_by("pk"):
        _top_up(origin, passages.filter(~Q(origin=origin) | is_known))
    if count_reserved_texts(project) > had:
        unlearn(project, first_item=0)


def _top_up(origin: Import, earlier: QuerySet[Passage]) -> None:
    project = origin.project
    have = count_reserved_texts(project)
    pool = project.passages.published().exclude(side=Side.TEST)
    if have == ENOUGH_ITEMS or pool.count() < 4 * MIN_PASSAGES:
        return
    wanted = min(ENOUGH_ITEMS, pool.values("item").distinct().count() // 4) - have
    spare = origin.passages.filter(side=Side.POOL).exclude(
        item__draw__in=earlier.values("item__draw")
    )
    if not origin.labels_are_random:
        labelled = origin.passages.filter(final__isnull=False)
        spare = spare.exclude(item__draw__in=labelled.values("item__draw"))
    # A small import gives only its own quarter, or the sample would be mostly of it.
    own = origin.passages.filter(side=Side.RESERVED)
    its_share = origin.item_count // 4 - _count_texts(own, up_to=ENOUGH_ITEMS)
    draws = spare.values_list("item__draw", flat=True).order_by("item__draw").distinct()
    chosen = [
        draw
        for place, draw in enumerate(draws[: max(0, wanted)])
        if place < its_share or draw < DRAWS // 4
    ]
    origin.passages.filter(item__draw__in=chosen).update(side=Side.RESERVED)


def count_reserved_texts(project: Project) -> int:
    """Up to `ENOUGH_ITEMS`."""
    return _count_texts(reserved_passages(project), up_to=ENOUGH_ITEMS)


def _count_texts(passages: QuerySet[Passage], *, up_to: int) -> int:
    return passages.order_by().values("item__draw").distinct()[:up_to].count()


def reserved_passages(project: Project) -> QuerySet[Passage]:
    """In the order in which the queue serves them."""
    passages = Passage.objects.published().filter(project=project, side=Side.RESERVED)
    return passages.order_by("draw")


def keep_in_sample(passage: Passage) -> None:
    """A reserved passage is being answered out of turn, say by its address.

    It had no hints, so it scores once the run gets to it. If what people chose to
    answer dropped out of the sample, the rest would not be random.
    """
    if passage.side == Side.RESERVED and passage.missing:
        Passage.objects.filter(pk=passage.pk).update(served=True)


def scoring_passages(project: Project) -> QuerySet[Passage]:
    """The labelled passages that are a random sample: an unbroken run from the start.

    The run passes over a passage that was skipped.
    Imported labels that are a random sample need no run, until more texts arrive.
    """
    labelled = _random_sample(project).filter(final__isnull=False)
    labelled = labelled.exclude(final__source=Source.BULK)
    at_random = project.imports.filter(published=True, labels_are_random=True)
    in_run = Q(served=True) | _labelled_by(at_random)
    upcoming = upcoming_passages(project)
    if not (gap := upcoming.first()):
        return labelled.filter(in_run)
    if not at_random.exists():
        return labelled.filter(served=True, draw__lt=gap.draw)
    newest = upcoming.order_by("-origin").values_list("origin", flat=True)[0]
    vouched = _labelled_by(at_random.filter(pk__gte=newest))
    return labelled.filter(in_run & Q(draw__lt=gap.draw) | vouched)


def _labelled_by(imports: QuerySet[Import]) -> Q:
    """An import's answers bear its time, even those to items that were here before."""
    times = imports.values_list("created_at", flat=True)
    answers = Answer.objects.filter(source=Source.IMPORT, created_at__in=list(times))
    return Q(Exists(answers.filter(passage=OuterRef("pk"))))


def upcoming_passages(project: Project) -> QuerySet[Passage]:
    """The reserved passages that will score once the queue reaches them.

    So do those whose answers went with a split or a deleted label. Until they are
    answered again, the passages after them would be a sample without that label.
    """
    answers = Answer.objects.current().exclude(source=Source.MODEL)
    emptied = ~Exists(answers.filter(passage=OuterRef("pk"))) & ~Exists(
        Offer.objects.filter(passage=OuterRef("pk"))
    )
    return _random_sample(project).filter(Q(served=False) | emptied, missing__gt=0)


def count_left_out(project: Project) -> int:
    """The reserved passages that were skipped or are in dispute, and cannot score."""
    answers = Answer.objects.current().filter(source=Source.PERSON)
    unsettled = _random_sample(project).filter(served=True, final=None)
    return unsettled.filter(Exists(answers.filter(passage=OuterRef("pk")))).count()


def _random_sample(project: Project) -> QuerySet[Passage]:
    """The reserved passages, less those that would tilt the sample."""
    reserved = reserved_passages(project)
    tenth = reserved.filter(item__draw__lt=RESERVED_BELOW)
    if _count_texts(tenth, up_to=ENOUGH_ITEMS) == ENOUGH_ITEMS:
        return tenth  # The others were added from the first, small imports alone.
    in_test = passages_of_test_set(project).values("item__draw")
    return reserved.exclude(item__draw__gte=RESERVED_BELOW, item__draw__in=in_test)


def pace(project: Project, score: Estimate | None, *, has_test_set: bool) -> None:
    """Spend fewer answers on the reserved sample as its interval narrows."""
    width = 0 if has_test_set else score.width if score else 1
    every = next(every for widest, every in PACE.items() if width <= widest)
    Project.objects.filter(pk=project.pk).update(reserved_every=every)
