"""Filters and tags that every template has."""

from typing import Any

from django import template

from annotator.models import AnswerMark, Job, ModelVersion, Role
from annotator.services.jobs import KINDS
from annotator.services.methods import method_behind

register = template.Library()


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
