"""The spans to suggest: known entities, word lists, patterns and the model's."""

from collections.abc import Container, Iterable, Sequence

from annotator.models import Project
from annotator.services.labels import offered_ids
from annotator.services.recurring import recurring_matcher
from annotator.services.rules import find_by_rules
from modeling.overlaps import keep_longest
from modeling.types import Mark


def suggest_spans(
    project: Project,
    user_id: int | None,
    text: str,
    ranges: Sequence[tuple[int, int]],
    *,
    predicted: Iterable[Mark],
    apart_from: Container[int],
) -> list[Mark]:
    """Suggest for `ranges` of a text: the passages `apart_from`, none reserved.

    Of spans that overlap, the longest stays. At equal length, what people labelled
    comes before the lead's rules, and those before the model.
    """
    words = " ".join(text[start:end] for start, end in ranges)
    known = recurring_matcher(project, user_id, words, apart_from=apart_from)
    found = [m for bounds in ranges for m in known.find(text, *bounds)] if known else []
    found += [*find_by_rules(project, text, ranges), *predicted]
    offered = offered_ids(project)
    spans = [(m.start or 0, m.end or 0, m.label) for m in found if m.label in offered]
    return [Mark(label, start, end) for start, end, label in keep_longest(spans)]
