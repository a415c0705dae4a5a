"""Let the repeats of a phrase within one document vote on its label.

An acronym or a surname is often plain in one sentence and obscure in the next
(Krishnan and Manning 2006, "An Effective Two-Stage Model for Exploiting Non-Local
Dependencies in Named Entity Recognition").
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from modeling.taggers.tags import LEAST_CHANCE, Chances, Span

Phrase = tuple[str, ...]

NOMINATING_CHANCE = 0.2
VOTE_SHARE = 0.7


def share_among_repeats(
    passages: Sequence[Phrase], found: Sequence[Chances]
) -> list[Chances]:
    """Move each span's chance towards the mean of its repeats, and sort best first.

    passages: the words of each of one document's passages.
    """
    nominated = {
        (span.kind, words[span.first : span.stop])
        for words, chances in zip(passages, found, strict=True)
        for span, chance in chances.items()
        if chance > NOMINATING_CHANCE
    }
    repeats = defaultdict(list)
    for row, span in _occurrences(passages, nominated):
        if not _inside_longer(span, found[row]):
            repeats[span.kind, passages[row][span.first : span.stop]].append(
                (row, span)
            )
    shared = [dict(chances) for chances in found]
    for places in repeats.values():
        own = [found[row].get(span, 0.0) for row, span in places]
        mean = fmean(own)
        for (row, span), chance in zip(places, own, strict=True):
            shared[row][span] = chance + VOTE_SHARE * (mean - chance)
    return list(map(_best_first, shared))


def _best_first(chances: Chances) -> Chances:
    ranked = sorted(chances.items(), key=lambda entry: (-entry[1], entry[0]))
    return {span: chance for span, chance in ranked if chance > LEAST_CHANCE}


def _occurrences(
    passages: Sequence[Phrase], phrases: set[tuple[int, Phrase]]
) -> Iterator[tuple[int, Span]]:
    forms_by_opening = defaultdict(set)
    for kind, phrase in phrases:
        forms_by_opening[phrase[0]].add((kind, len(phrase)))
    for row, words in enumerate(passages):
        for first, word in enumerate(words):
            for kind, length in forms_by_opening.get(word, ()):
                stop = first + length
                if stop <= len(words) and (kind, words[first:stop]) in phrases:
                    yield row, Span(kind, first, stop)


def _inside_longer(span: Span, chances: Chances) -> bool:
    """The "Oslo" of "Bank of Oslo" is no repeat of the city."""
    longer = (
        chance
        for (_, first, stop), chance in chances.items()
        if first <= span.first and span.stop <= stop and (first, stop) != span[1:]
    )
    return sum(longer) > 0.5
