"""Filters and tags that every template has."""

from typing import Any

from django import template
from django.urls import reverse

from annotator.models import AnswerMark, Job, ModelVersion, Role
from annotator.services.jobs import KINDS
from annotator.services.methods import method_behind
from annotator.services.review_queue import calls_for_review

register = template.Library()

LABEL_PAGES = ["edit-label", "merge-label", "split-label", "delete-label"]
# Title, address name, least role, and the other pages under which it stays lit.
TABS = [
    ("Dashboard", "dashboard", Role.ANNOTATOR, ["examples", "label-rest"]),
    ("Label", "label", Role.ANNOTATOR, ["documents", "document"]),
    ("History", "history", Role.ANNOTATOR, ["correct"]),
    ("Review", "review", Role.REVIEWER, ["settled", "review-passage", "edit-review"]),
    ("Items", "items", Role.REVIEWER, []),
    ("Labels", "labels", Role.LEAD, [*LABEL_PAGES, "guidelines", "changes"]),
    ("Model", "model", Role.LEAD, ["method", "augmentation", "compare", "pretrain"]),
    ("Import", "imports", Role.LEAD, ["import"]),
    ("Export", "exports", Role.LEAD, ["export", "anonymise", "review-hiding"]),
    ("Team", "team", Role.REVIEWER, ["agreement", "sharing"]),
    ("Settings", "settings", Role.LEAD, ["span-settings", "new-rule", "edit-rule"]),
]


@register.simple_tag
def project_tabs(request: Any) -> list[tuple[str, str, bool]]:
    """Each tab's title and address, and whether it is the current one."""
    page = request.resolver_match.url_name
    return [
        (title, reverse(name, args=[request.project.pk]), page in (name, *others))
        for title, name, needs, others in TABS
        if request.role >= needs
        if name != "review"
        or page in (name, *others)
        or calls_for_review(request.project, request.user)
    ]


@register.filter
def at_least(role: int, name: str) -> bool:
    return role >= Role[name.upper()]


@register.filter
def job_title(job: Job) -> str:
    return KINDS[job.kind].title


@register.filter
def method_title(version: ModelVersion) -> str:
    return method_behind(version).title


@register.filter
def marked_in(mark: AnswerMark, text: str) -> str:
    return text[mark.start : mark.end]


@register.filter
def get(mapping: dict[Any, Any], key: object) -> Any:
    return mapping.get(key)


@register.filter
def pairs(mapping: dict[str, Any]) -> list[tuple[str, Any]]:
    """`mapping.items` would find a user's column that is named "items"."""
    return list(mapping.items())


@register.filter
def percent(share: float) -> str:
    return f"{share:.0%}"
