"""Tags with which other pages show what a team needs, and only to a team."""

from typing import Any

from django import template
from django.conf import settings

from annotator.models import Comment, Role
from annotator.services import people
from annotator.services.team_report import Report, report_on

register = template.Library()


@register.filter
def in_a_team(request: Any) -> bool:
    return request.role < Role.LEAD or people.has_company(request.project, request.user)


@register.simple_tag
def team_report(request: Any) -> Report | None:
    """Not for annotators, who could tell from its changes what others had answered."""
    if request.role >= Role.REVIEWER and in_a_team(request):
        return report_on(request.project)
    return None


@register.simple_tag
def longest_comment() -> int:
    return Comment.LENGTH


@register.filter
def coefficient(value: float | None) -> str:
    return "–" if value is None else f"{value:.2f}"


@register.filter
def alpha_in_words(alpha: float) -> str:
    """The bounds that are customary in content analysis."""
    if alpha >= 0.8:
        return "reliable"
    return "good enough for tentative use" if alpha >= 2 / 3 else "too low to rely on"


@register.simple_tag
def sign_on_provider() -> str:
    """Its name, if there is one."""
    return settings.OIDC_NAME if settings.OIDC_ISSUER else ""
