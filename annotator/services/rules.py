"""A lead's word lists and patterns, which suggest spans from the first minute."""

import time
from collections.abc import Sequence
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from django.db.models import QuerySet

from annotator.models import Item, Label, Project, Rule, Side, User
from annotator.services.chains import Range
from annotator.services.errors import Refused
from annotator.services.events import record_event
from annotator.services.prepared import Prepared, Slot
from modeling.matching import PatternError, PhraseMatcher, find_pattern
from modeling.types import Mark

MAX_RULES = 100
MAX_PHRASES = 50_000  # In all of a project's word lists together.
MAX_PHRASE_LENGTH = 200
# All the patterns together get this long on one page, however long its document.
PATTERNS_SECONDS = 0.5
SAMPLE_PASSAGES = 200

Stamp = tuple[tuple[int, int, datetime], ...]
"""Rules, each by its id, label and last change: what a compiled form depends on."""


class Find(NamedTuple):
    before: str
    words: str
    after: str


def save_rule(rule: Rule, *, label: Label, text: str, by: User | None = None) -> Rule:
    """Check a new or changed rule, and store it. This also switches it on again."""
    project = rule.project
    if project.task != "spans":
        raise Refused("Word lists and patterns are for projects that mark spans.")
    if label.project_id != project.pk:
        raise Refused("That label is not in this project. Reload and choose again.")
    if rule.pk is None and project.rules.count() >= MAX_RULES:
        raise Refused(f"A project can have at most {MAX_RULES} lists and patterns.")
    if not text.strip() or "\x00" in text:
        raise Refused("Give some words, or a pattern.")
    if rule.kind == Rule.Kind.WORDS:
        text = _checked_words(rule, text)
    else:
        _check_pattern(project, text)
    rule.label, rule.text, rule.problem = label, text, ""
    _record("changed" if rule.pk else "added", rule, by)
    rule.save()
    return rule


def remove_rule(rule: Rule, *, by: User) -> None:
    _record("deleted", rule, by)
    rule.delete()


def _record(verb: str, rule: Rule, by: User | None) -> None:
    kind = rule.get_kind_display().lower()
    record_event(rule.project, by, f"{verb} a {kind} for “{rule.label}”")


def _checked_words(rule: Rule, text: str) -> str:
    lines = [" ".join(line.split()) for line in text.lstrip("\ufeff").splitlines()]
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_PHRASE_LENGTH:
            raise Refused(
                f"Line {number} has over {MAX_PHRASE_LENGTH} characters. "
                "Put each word or phrase on a line of its own."
            )
    phrases = dict.fromkeys(filter(None, lines))
    others = rule.project.rules.filter(kind=Rule.Kind.WORDS).exclude(pk=rule.pk)
    if len(phrases) + sum(other.phrase_count for other in others) > MAX_PHRASES:
        raise Refused(f"A project's lists can hold {MAX_PHRASES:,} phrases together.")
    return "\n".join(phrases)


def _check_pattern(project: Project, pattern: str) -> None:
    try:
        for text in ["", *_sample(project)]:
            find_pattern(pattern, 0, text)
    except PatternError as error:
        raise Refused(str(error)) from None


def _sample(project: Project) -> list[str]:
    """Random passages of the pool: a rule must not be fitted to the reserved ones."""
    pool = project.passages.published().filter(side=Side.POOL, missing__gt=0)
    rows = list(
        pool.order_by("draw").values_list("item", "start", "end")[:SAMPLE_PASSAGES]
    )
    items = Item.objects.filter(pk__in={item for item, _, _ in rows})
    return [
        text[start:end]
        for pk, text in items.values_list("pk", "text").iterator(10)
        for item, start, end in rows
        if item == pk
    ]


def try_rule(rule: Rule) -> tuple[list[Find], int]:
    """What it finds in a sample of passages, and how many those are."""
    texts = _sample(rule.project)
    stamp = ((rule.pk, rule.label_id, rule.changed_at),)
    deadline = time.monotonic() + PATTERNS_SECONDS
    return [
        Find(text[:start], text[start:end], text[end:])
        for text in texts
        for _, start, end in _find(stamp, text, [(0, len(text))], deadline)
    ], len(texts)


def find_by_rules(project: Project, text: str, ranges: Sequence[Range]) -> list[Mark]:
    """The word lists' matches, then each pattern's. They may overlap."""
    stamp = tuple(_working_rules(project))
    return _find(stamp, text, ranges, time.monotonic() + PATTERNS_SECONDS)


@Prepared
def _working_rules(project: Slot) -> QuerySet[Rule, tuple[int, int, datetime]]:
    rules = Rule.objects.filter(project=project, problem="")
    return rules.values_list("pk", "label", "changed_at")


def _find(
    stamp: Stamp, text: str, ranges: Sequence[Range], deadline: float
) -> list[Mark]:
    matcher, patterns = _compiled(stamp)
    marks = [m for span in ranges for m in matcher.find(text, *span)] if matcher else []
    for rule in patterns:
        marks += _match_pattern(rule, text, ranges, deadline)
    return marks


@lru_cache(maxsize=8)
def _compiled(
    stamp: Stamp,
) -> tuple[PhraseMatcher | None, list[Rule]]:
    rules = list(Rule.objects.filter(pk__in=[pk for pk, _, _ in stamp]))
    phrases = {
        phrase: rule.label_id
        for rule in rules
        if rule.kind == Rule.Kind.WORDS
        for phrase in rule.text.splitlines()
    }
    patterns = [rule for rule in rules if rule.kind == Rule.Kind.PATTERN]
    return PhraseMatcher(phrases) if phrases else None, patterns


def _match_pattern(
    rule: Rule, text: str, ranges: Sequence[Range], deadline: float
) -> list[Mark]:
    """A pattern that runs out of time is switched off, lest it slow every page."""
    marks: list[Mark] = []
    for start, end in ranges:
        if time.monotonic() > deadline:
            break
        try:
            marks += find_pattern(rule.text, rule.label_id, text, start, end)
        except PatternError as error:
            Rule.objects.filter(pk=rule.pk).update(problem=str(error))
            break
    return marks
