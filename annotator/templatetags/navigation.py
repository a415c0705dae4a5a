"""A project's tabs, and the row of pages under the one that is open."""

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


REVIEW = Page(
    "Review", Role.REVIEWER, ["review", "settled", "review-passage", "edit-review"]
)
SPANS = Page("Spans", Role.LEAD, ["span-settings", "new-rule", "edit-rule"])
LABEL_PAGES = ["edit-label", "merge-label", "split-label", "delete-label"]
METHOD_PAGES = ["method", "augmentation", "compare", "pretrain"]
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
        Page("Export", Role.LEAD, ["exports", "export", "anonymise", "review-hiding"]),
    ],
    "Model": [Page("Model", Role.LEAD, ["model", *METHOD_PAGES])],
    "Settings": [
        Page("General", Role.LEAD, ["settings"]),
        Page("Labels", Role.LEAD, ["labels", *LABEL_PAGES, "guidelines", "changes"]),
        SPANS,
        Page("Team", Role.REVIEWER, ["team", "agreement", "sharing"]),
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
