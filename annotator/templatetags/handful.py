"""Filters and tags that every template has."""

import json
from typing import Any

import orjson
from django import template
from django.utils.html import json_script
from django.utils.safestring import SafeString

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


class _QuickEncoder(json.JSONEncoder):
    def encode(self, value: Any) -> str:
        options = orjson.OPT_NON_STR_KEYS | orjson.OPT_SERIALIZE_NUMPY
        return orjson.dumps(value, default=list, option=options).decode()


@register.filter
def state_script(state: dict[str, Any], element_id: str) -> SafeString:
    """`json_script`, in a fifth of the time: each card carries all the labels."""
    return json_script(state, element_id, _QuickEncoder)


@register.filter
def percent(share: float) -> str:
    return f"{share:.0%}"
