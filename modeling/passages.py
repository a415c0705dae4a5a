"""Cut a document into the passages that are read, ranked and answered one at a time."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import regex
import sentencex

from modeling.words import UNSPACED, grapheme_end

# Short passages let selection pay only for the words that it wants read.
ENOUGH_WORDS = 15
SHORT_TEXT_WORDS = 60
MAX_CHARACTERS = 900

# A document's language is unknown, so a full stop must end a sentence in all of these.
_LANGUAGES = ("en", "de", "es", "fr", "it", "nl", "pl", "pt", "ru")
_UNSPACED_RUN = regex.compile(rf"{UNSPACED}+")
_WORD_AND_STOP = regex.compile(r"(?r)(\w{1,12}) ?\.")
_CONTINUATION = regex.compile(r"[\p{Ll}\d§(,;]")
# Where to cut a sentence that is too long, best first. Each finds the last match.
_PAUSES = [
    regex.compile(rf"(?r){pause}")
    for pause in (r"\w{5} ?[.!?]\s|。", r";\s|；", r"\n", r"[,:]\s|[，、：]", r"\s")
]


def count_words(text: str) -> int:
    """Count what white space separates; without spaces, two characters make a word."""
    unspaced = () if text.isascii() else _UNSPACED_RUN.findall(text)
    return len(text.split()) + sum((len(run) - 1) // 2 for run in unspaced)


def cut_passages(text: str) -> list[tuple[int, int]]:
    """Return contiguous (start, end) ranges that cover the text.

    White space stays with the passage before it.
    """
    if len(text) <= MAX_CHARACTERS and count_words(text) <= SHORT_TEXT_WORDS:
        return [(0, len(text))]
    cuts = [0]
    words = previous = 0
    for end in _piece_ends(text):
        if words and end - cuts[-1] > MAX_CHARACTERS:
            cuts.append(previous)
            words = 0
        words += count_words(text[previous:end])
        if words >= ENOUGH_WORDS:
            cuts.append(end)
            words = 0
        previous = end
    if cuts[-1] < len(text):
        joins_last = words == 0 or len(text) - cuts[-2:][0] <= MAX_CHARACTERS
        if len(cuts) > 1 and joins_last:
            cuts.pop()
        cuts.append(len(text))
    return list(pairwise(cuts))


def _piece_ends(text: str) -> Iterator[int]:
    """Yield the ends of sentences, and of the parts of those that are too long."""
    start = _skip_space(text, 0)
    for end in _sentence_ends(text):
        while end - start > MAX_CHARACTERS:
            start = _skip_space(text, _last_pause(text, start))
            yield start
        if end > start:
            yield (start := end)


def _sentence_ends(text: str) -> Iterator[int]:
    end = 0
    for sentence in sentencex.get_sentence_boundaries("en", text):
        if sentence["end_index"] > end:
            end = _skip_space(text, sentence["end_index"])
            if not _stops_short(text, end):
                yield end
    yield len(text)


def _stops_short(text: str, end: int) -> bool:
    """Tell whether the full stop before `end` belongs to an abbreviation or ordinal."""
    before = text[max(0, end - 20) : end]
    if before.count("\n") > 1 and not before.partition("\n")[2].strip():
        return False
    stop = _WORD_AND_STOP.match(before.rstrip())
    if stop is None:
        return False
    word = stop[1]
    continues = len(word) <= 5 and _CONTINUATION.match(text, end) is not None
    return continues or len(word) <= (2 if word.isdigit() else 1) or _abbreviates(word)


@lru_cache(maxsize=50_000)
def _abbreviates(word: str) -> bool:
    probe = f"Lorem {word}. Ipsum"
    return any(len(sentencex.segment(language, probe)) == 1 for language in _LANGUAGES)


def _last_pause(text: str, start: int) -> int:
    earliest, latest = start + MAX_CHARACTERS // 3, start + MAX_CHARACTERS
    pauses = (pause.search(text, earliest, latest) for pause in _PAUSES)
    return next((pause.end() for pause in pauses if pause), latest)


def _skip_space(text: str, position: int) -> int:
    """Move on to the next grapheme that does not start with white space."""
    while True:
        position = grapheme_end(text, position)
        if not text[position : position + 1].isspace():
            return position
        position += 1
