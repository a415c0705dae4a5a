"""What the lead tells annotators, written in Markdown."""

import nh3
from django.db import transaction
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from annotator.models import Guidelines, Project, User
from annotator.services.events import record_event

# A tag such as <PERSON> is text in guidelines, and an image would call another site.
_MARKDOWN = MarkdownIt("js-default").disable("image")


def guidelines_of(project: Project) -> str:
    stored = Guidelines.objects.filter(project=project).first()
    return stored.markdown if stored else ""


@transaction.atomic
def write_guidelines(project: Project, user: User, markdown: str) -> None:
    markdown = markdown.replace("\r\n", "\n")
    if markdown != guidelines_of(project):
        Guidelines.objects.update_or_create(
            project=project, defaults={"markdown": markdown}
        )
        record_event(project, user, "changed the guidelines")


def as_html(markdown: str) -> SafeString:
    html = _MARKDOWN.render(markdown)
    # A link opens beside the editor, so that the answer in it is not lost.
    return mark_safe(
        nh3.clean(html, set_tag_attribute_values={"a": {"target": "_blank"}})
    )
