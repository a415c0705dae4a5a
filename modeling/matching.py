"""Suggest spans with no model: from phrases and from patterns. Light, like `types`."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import prod

import regex

from modeling.inflection import PLURAL, may_decline, stems
from modeling.types import Mark
from modeling.words import LETTER, find_tokens, grapheme_end, grapheme_start

PATTERN_SECONDS = 0.25
MAX_PATTERN_CHARACTERS = 2000
MAX_REPEATS = 20_000

# How a word differs from the one in a phrase, nearest first.
_SAME, _NUMBER, _CASE = range(3)

# Places between two tokens that are still inside a word or a number.
_INSIDE = rf"(?<={LETTER}){LETTER}|(?<=[\p{{Katakana}}ー])[\p{{Katakana}}ー]"
_BAD_START = regex.compile(
    rf"(?V1){_INSIDE}|(?<=\d[.,:/])\d|(?<=\p{{Hangul}})\p{{Hangul}}"
)
_BAD_END = regex.compile(rf"(?V1){_INSIDE}|(?<=\d)[.,:/]\d")
_BLANK_LINE = regex.compile(r"\n\s*\n")
_IGNORED_IF_VERBOSE = regex.compile(r"\s+|#[^\n]*\n")
_REPEAT = regex.compile(r"(\)?)\s*\{\s*(\d+)")


class PatternError(ValueError):
    """A pattern is not valid, or is too slow. The message is for its author."""


@dataclass(slots=True)
class _Node:
    following: dict[str, "_Node"] = field(default_factory=dict)
    phrases: dict[str, int] = field(default_factory=dict)


class PhraseMatcher:
    """Finds phrases, given with their labels, as whole words and in inflected forms.

    Spacing and Unicode form do not matter. Case matters only so far that a name does
    not match lower-case text, nor an acronym a word.
    """

    def __init__(self, phrases: Mapping[str, int]) -> None:
        self._root = _Node()
        known = set()
        for phrase, label in phrases.items():
            node = self._root
            for start, end in find_tokens(phrase):
                known.add(word := _fold(phrase[start:end]))
                if word not in node.following:
                    node.following[word] = _Node()
                node = node.following[word]
            node.phrases[phrase.strip()] = label
        self._words_by_stem = defaultdict(list)
        for word in known:
            for stem in stems(word):
                self._words_by_stem[stem].append(word)

    def find(self, text: str, start: int = 0, end: int | None = None) -> list[Mark]:
        """Return matches in order. Of two that overlap, the first and longest wins."""
        tokens = find_tokens(text, start, end)
        words = [text[start:end] for start, end in tokens]
        forms = {word: self._forms(_fold(word)) for word in set(words)}
        readings = [forms[word] for word in words]
        marks = []
        taken_until = 0
        for first, (start, _) in enumerate(tokens):
            if start < taken_until or self._root.following.keys().isdisjoint(
                readings[first]
            ):
                continue
            for last, distance, node in sorted(
                self._walk(readings, first), key=lambda match: (-match[0], match[1])
            ):
                end = tokens[last][1]
                label = _label_at(text, start, end, node.phrases, distance)
                if label is not None:
                    marks.append(Mark(label, start, end))
                    taken_until = end
                    break
        return marks

    def _forms(self, word: str) -> dict[str, int]:
        """Return the known words that this may be, each with how far it is from it."""
        forms: dict[str, int] = {}
        for stem, declension in stems(word):
            for known in self._words_by_stem.get((stem, declension), ()):
                forms[known] = (
                    _NUMBER if declension == PLURAL else forms.get(known, _CASE)
                )
        return dict(sorted(forms.items())) | {word: _SAME}

    def _walk(
        self, readings: Sequence[Mapping[str, int]], first: int
    ) -> Iterator[tuple[int, int, _Node]]:
        """Yield the last token, distance and node of each phrase that starts here."""
        paths = [(_SAME, self._root)]
        for last in range(first, len(readings)):
            paths = [
                (max(so_far, distance), node.following[word])
                for so_far, node in paths
                for word, distance in readings[last].items()
                if word in node.following
            ]
            if not paths:
                return
            yield from (
                (last, distance, node) for distance, node in paths if node.phrases
            )


def _fold(word: str) -> str:
    return unicodedata.normalize("NFC", word.casefold()).replace("’", "'")


def _label_at(
    text: str, start: int, end: int, phrases: Mapping[str, int], distance: int
) -> int | None:
    """Return the label of the phrase that fits text[start:end], if one does."""
    found = text[start:end]
    if (
        _BAD_START.match(text, start)
        or _BAD_END.match(text, end)
        or _BLANK_LINE.search(found)
        or (distance == _CASE and not may_decline(text, start))
    ):
        return None
    if found in phrases:
        return phrases[found]
    for phrase, label in phrases.items():
        if phrase.isupper() and len(phrase) <= 4:
            if found.isupper() and distance == _SAME:
                return label
        elif phrase == phrase.lower() or found != found.lower():
            return label
    return None


def find_pattern(
    pattern: str, label: int, text: str, start: int = 0, end: int | None = None
) -> list[Mark]:
    """Mark a regular expression's matches, less outer white space, as whole graphemes.

    Raises PatternError. To check a new pattern, try it on any text.
    """
    try:
        matches = list(
            _compile(pattern).finditer(text, start, end, timeout=PATTERN_SECONDS)
        )
    except (TimeoutError, MemoryError):
        raise PatternError(
            f"The pattern took over {PATTERN_SECONDS} s on one text. "
            "Make it more specific, and avoid a repeat inside a repeat."
        ) from None
    marks = []
    taken_until = 0
    for match in sorted(matches, key=lambda match: match.start()):
        first = grapheme_start(text, match.end() - len(match[0].lstrip()))
        stop = grapheme_end(text, match.start() + len(match[0].rstrip()))
        if match[0].strip() and first >= taken_until:
            marks.append(Mark(label, first, stop))
            taken_until = stop
    return marks


def _repeats(pattern: str) -> int:
    counts = [(group, max(1, int(n))) for group, n in _REPEAT.findall(pattern)]
    of_groups = prod(count for group, count in counts if group)
    return of_groups * max(1, sum(count for group, count in counts if not group))


def _compile(pattern: str) -> regex.Pattern[str]:
    if len(pattern) > MAX_PATTERN_CHARACTERS:
        raise PatternError(
            f"The pattern has over {MAX_PATTERN_CHARACTERS} characters. "
            "Split it, or use a word list."
        )
    # Compiling unrolls counted repeats, and the time limit does not cover it.
    if (
        max(_repeats(pattern), _repeats(_IGNORED_IF_VERBOSE.sub("", pattern)))
        > MAX_REPEATS
    ):
        raise PatternError("The pattern repeats too many times. Use smaller counts.")
    try:
        return regex.compile(pattern)
    except (regex.error, ValueError, KeyError, RecursionError) as error:
        raise PatternError(f"The pattern is not valid: {error}.") from None
