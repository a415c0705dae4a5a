"""Each of a person's projects at a glance, in two queries however many there are."""

from typing import Any, NamedTuple

from django.db.models import F, Func, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from annotator.models import Import, Passage, Project, Role, Scorecard, User
from annotator.models.items import DISPUTED
from annotator.services.access import projects_of
from annotator.services.curves import Point, points_from
from annotator.services.scores import Headline, headline
from annotator.services.status import Progress


class Overview(NamedTuple):
    project: Project
    progress: Progress
    headline: Headline | None
    curve: list[Point]


def overviews_for(user: User) -> list[Overview]:
    """Newest first, with the figures that each project's dashboard shows this user."""
    passages = Passage.objects.filter(project=OuterRef("pk"))
    imports = Import.objects.filter(project=OuterRef("pk"), published=True)
    projects = projects_of(user).annotate(
        labelled=_total("SUM", "labelled_count", imports),
        disputed=_total("COUNT", "pk", passages.filter(DISPUTED)),
        item_count=_total("SUM", "item_count", imports),
        passage_count=_total("SUM", "passage_count", imports),
    )
    cards = Scorecard.objects.filter(
        project__in=projects_of(user).filter(needs_second_label=False).values("pk")
    )
    cards = cards.select_related("version").only("project", "version", "curve")
    card_of = {card.project_id: card for card in cards}
    return [_overview(each, card_of.get(each.pk)) for each in projects.order_by("-pk")]


def _total(function: str, field: str, rows: QuerySet[Any]) -> Coalesce:
    """A plain function, since Django would group the rows for an aggregate."""
    total = rows.annotate(total=Func(F(field), function=function)).values("total")
    return Coalesce(Subquery(total), 0)


def _overview(project: Any, card: Scorecard | None) -> Overview:
    progress = Progress(
        labelled=project.labelled + project.disputed * (project.role < Role.REVIEWER),
        total=project.passage_count,
        unit="items" if project.item_count == project.passage_count else "passages",
    )
    if card is None:
        return Overview(project, progress, None, [])
    return Overview(project, progress, headline(card.version), points_from(card.curve))
