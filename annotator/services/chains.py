"""Linked mentions: the spans of a document that name one and the same thing.

`Answer.links` lists [start, end, chain] for the spans of that answer, and spans of an
item that share a chain's number are linked. So links are undone, reviewed and kept from
other annotators along with the answer. Null says nothing of links: such an answer keeps
those of the one that it corrects or reviews.
"""

import secrets
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from django.db.models import QuerySet

from annotator.models import Answer, Item, Passage, Project, Source
from annotator.services.errors import Refused

LARGEST_CHAIN = 2**31 - 1

Range = tuple[int, int]
Links = dict[Range, int]
"""The chain of each linked span."""


def require_linking(project: Project) -> None:
    if not project.links_mentions:
        raise Refused("This project does not link mentions. A lead can switch that on.")


def keep_links(answer: Answer, links: Links) -> None:
    """Store an answer's links. Those of a project that links nothing are left alone."""
    if answer.project.links_mentions and not answer.skipped:
        answer.links = sorted([*bounds, chain] for bounds, chain in links.items())
        answer.save(update_fields=["links"])


def links_of(answers: QuerySet[Answer]) -> dict[int, Links]:
    """By answer id. They may name spans that a correction has since removed."""
    said = Answer.objects.filter(
        passage__in=answers.values("passage"), links__isnull=False
    )
    newest_first = defaultdict(list)
    for passage, pk, author, links in said.order_by("-pk").values_list(
        "passage", "pk", "author", "links"
    ):
        newest_first[passage].append((pk, author, links or []))
    found: dict[int, Links] = {}
    if newest_first:
        for pk, passage, author, source in answers.values_list(
            "pk", "passage", "author", "source"
        ):
            for other, its_author, links in newest_first.get(passage, ()):
                if other <= pk and (its_author == author or source == Source.REVIEW):
                    found[pk] = {(start, end): chain for start, end, chain in links}
                    break
    return found


def final_links(items: QuerySet[Item]) -> dict[int, Links]:
    """The links of the final answers, by item id."""
    linked = Answer.objects.filter(links__isnull=False).values("passage")
    passages = Passage.objects.filter(item__in=items, pk__in=linked)
    finals = Answer.objects.filter(pk__in=passages.values("final"))
    by_item: dict[int, Links] = defaultdict(dict)
    if links := links_of(finals):
        for pk, item in finals.values_list("pk", "passage__item"):
            by_item[item] |= links.get(pk, {})
    return by_item


def as_chains(links: Links, spans: Collection[Range]) -> list[list[Range]]:
    """The chains of two spans or more, in reading order."""
    chains = defaultdict(list)
    for bounds in sorted(links.keys() & spans):
        chains[links[bounds]].append(bounds)
    return [chain for chain in chains.values() if len(chain) > 1]


def as_links(chains: Iterable[Sequence[Range]], spans: Collection[Range]) -> Links:
    links: Links = {}
    for mentions in chains:
        chain = 1 + secrets.randbelow(LARGEST_CHAIN)
        for start, end in mentions:
            if (start, end) not in spans:
                raise Refused(f"There is no span {start}-{end} that you can link.")
            if links.setdefault((start, end), chain) != chain:
                raise Refused(f"The span {start}-{end} is in two chains. Join them.")
    return links
