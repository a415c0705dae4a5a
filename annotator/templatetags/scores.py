"""Filters for the dashboard."""

from django import template

register = template.Library()


@register.filter
def duration(hours: float) -> str:
    if hours < 1.5:
        return f"{max(1, round(hours * 60))} min"
    return f"{hours:,.{int(hours < 10)}f} h"


@register.filter
def elapsed(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.{int(seconds < 10)}f} s"
    return duration(seconds / 3600)


@register.filter
def gain(share: float) -> str:
    """A difference of scores, in points."""
    return f"{100 * share:+.1f}".replace("-", "\N{MINUS SIGN}")


@register.filter
def points(share: float) -> str:
    """A share in percent, with only the digits that it needs."""
    return f"{100 * share:g}"


@register.filter
def outcome_title(kind: str) -> str:
    return kind.replace("_", " ")
