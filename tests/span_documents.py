"""A small document of several passages, for the tests of the span editor."""

from annotator.models import Role
from tests.factories import make_project, make_user

FILLER = "and the parties agreed to all of the terms that are set out in full below."
DEED = " ".join(
    f"{opening} {FILLER}"
    for opening in [
        "Maria Lindqvist sold the house in Uppsala",
        "Nobody else had any claim to the land",
        "Lindqvist was paid by the Bank of Uppsala",
        "The keys were handed over in Uppsala",
    ]
)
LABELS = ["person", "place", "firm"]


def span_project(*texts, **settings):
    """A project and its lead."""
    project = make_project(texts or [DEED], task="spans", labels=LABELS)
    vars(project).update(settings)
    project.save()
    return project, make_user(project, Role.LEAD)


def passages_of(project):
    return list(project.passages.order_by("item", "start"))


def at(words, text=DEED, nth=0):
    """The range of the nth place at which some words stand."""
    start = -1
    for _ in range(nth + 1):
        start = text.index(words, start + 1)
    return start, start + len(words)


def final_spans(project):
    """For each passage, its final spans as (words, label); None while it is unread."""
    return [
        passage.final
        and [
            (passage.item.text[mark.start : mark.end], mark.label.name)
            for mark in passage.final.marks.order_by("start", "-end")
        ]
        for passage in passages_of(project)
    ]
