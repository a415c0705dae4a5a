"""A project's tabs, the row of pages under the open one, and a page's segments."""

from typing import Any, NamedTuple

from django import template
from django.urls import reverse

from annotator.models import Role
from annotator.services.review_queue import calls_for_review

register = template.Library()


class Page(NamedTuple):
    title: str
    least_role: Role
    url_names: list[str]  # Where its link leads, then where else it stays lit.


class Link(NamedTuple):
    title: str
    address: str
    is_current: bool


def _over(title: str, segments: list[Page]) -> Page:
    """The page that opens at its first segment, and stays lit in the others."""
    url_names = [name for segment in segments for name in segment.url_names]
    return Page(title, segments[0].least_role, url_names)


LABEL_PAGES = ["labels", "edit-label", "merge-label", "split-label", "delete-label"]
SEGMENTS = {
    "Export": [
        Page("As it is", Role.LEAD, ["exports", "export"]),
        Page("Anonymised", Role.LEAD, ["anonymise", "review-hiding"]),
    ],
    "Labels": [
        Page("Labels", Role.LEAD, LABEL_PAGES),
        Page("Guidelines", Role.LEAD, ["guidelines"]),
        Page("Changes", Role.LEAD, ["changes"]),
    ],
    "Team": [
        Page("People", Role.REVIEWER, ["team"]),
        Page("Agreement", Role.REVIEWER, ["agreement"]),
        Page("Sharing the work", Role.LEAD, ["sharing"]),
    ],
}
REVIEW = Page(
    "Review", Role.REVIEWER, ["review", "settled", "review-passage", "edit-review"]
)
SPANS = Page("Spans", Role.LEAD, ["span-settings", "new-rule", "edit-rule"])
TABS = {
    "Dashboard": [
        Page("Dashboard", Role.ANNOTATOR, ["dashboard", "examples", "label-rest"])
    ],
    "Label": [Page("Label", Role.ANNOTATOR, ["label", "documents", "document"])],
    "History": [Page("History", Role.ANNOTATOR, ["history", "correct"])],
    "Review": [REVIEW],
    "Data": [
        Page("Items", Role.REVIEWER, ["items"]),
        Page("Import", Role.LEAD, ["imports", "import"]),
        _over("Export", SEGMENTS["Export"]),
    ],
    "Model": [
        Page("Models", Role.LEAD, ["model"]),
        Page("Method", Role.LEAD, ["method"]),
        Page("Augmentation", Role.LEAD, ["augmentation"]),
        Page("Compare", Role.LEAD, ["compare"]),
        Page("Pretrain", Role.LEAD, ["pretrain"]),
    ],
    "Settings": [
        Page("General", Role.LEAD, ["settings"]),
        _over("Labels", SEGMENTS["Labels"]),
        SPANS,
        _over("Team", SEGMENTS["Team"]),
    ],
}


@register.simple_tag
def project_navigation(request: Any) -> dict[str, list[Link]]:
    """A tab in which this person may open only one page is that page's link."""
    tabs, row = [], []
    for title, pages in TABS.items():
        links = _links(request, pages)
        if len(links) > 1:
            is_open = any(link.is_current for link in links)
            tabs.append(Link(title, links[0].address, is_open))
            if is_open:
                row = links
        else:
            tabs += links
    return {"tabs": tabs, "pages": row}


@register.inclusion_tag("components/segments.html")
def segments(request: Any, title: str) -> dict[str, Any]:
    return {"title": title, "links": _links(request, SEGMENTS[title])}


def _links(request: Any, pages: list[Page]) -> list[Link]:
    here = request.resolver_match.url_name
    return [
        Link(
            page.title,
            reverse(page.url_names[0], args=[request.project.pk]),
            here in page.url_names,
        )
        for page in pages
        if request.role >= page.least_role
        if here in page.url_names or _is_needed(request, page)
    ]


def _is_needed(request: Any, page: Page) -> bool:
    if page is REVIEW:
        return calls_for_review(request.project, request.user)
    return page is not SPANS or request.project.task == "spans"
