"""Word vectors as text, the way fastText, word2vec and GloVe write them."""

from collections.abc import Container, Iterable
from pathlib import Path
from unicodedata import normalize

import numpy as np
import regex

from modeling.errors import BadVectorFile
from modeling.types import Vectors
from modeling.words import UNSPACED

# Files list the commonest words first. These are kept for texts that are yet to come.
COMMON_WORDS = 20_000
LONGEST_LINE = 100_000
SHAPE = "Each line must hold a word and then its numbers, as in a fastText .vec file."

_WORD = regex.compile(rf"(?V1)[[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED}]+|{UNSPACED}")


def words_in(text: str) -> list[str]:
    return _WORD.findall(_folded(text))


def read_vector_file(
    path: Path, *, wanted: Container[str]
) -> tuple[list[str], Vectors]:
    """Return the common and the wanted words, in lower case, and their vectors."""
    if not path.is_file():
        raise BadVectorFile(f"There is no vector file at {path}.")
    try:
        with path.open(encoding="utf-8-sig") as file:
            vectors = _parse(iter(lambda: file.readline(LONGEST_LINE), ""), wanted)
    except UnicodeDecodeError as error:
        raise BadVectorFile(f"{path.name} is not UTF-8 text. {SHAPE}") from error
    except BadVectorFile as error:
        raise BadVectorFile(f"{path.name}, {error}. {SHAPE}") from error
    if not any(word in wanted for word in vectors):
        raise BadVectorFile(f"{path.name} has no vector for any word of these texts.")
    return list(vectors), np.stack(list(vectors.values()))


def _parse(lines: Iterable[str], wanted: Container[str]) -> dict[str, Vectors]:
    vectors: dict[str, Vectors] = {}
    width = 0
    for number, line in enumerate(lines, start=1):
        # Not `split()`, which would also cut a word at a no-break space.
        word, _, rest = line.rstrip().replace("\t", " ").partition(" ")
        word = _folded(word)
        is_header = number == 1 and word.isdigit() and rest.isdigit()
        unwanted = word in vectors or (number > COMMON_WORDS and word not in wanted)
        if is_header or unwanted or not word:
            continue
        fields = rest.split()
        width = width or len(fields)
        if not _WORD.fullmatch(word) and len(fields) > width:
            continue  # GloVe has a few entries with spaces, such as ". . .".
        try:
            vector = np.array(fields, dtype=np.float32)
        except ValueError:
            raise BadVectorFile(f"line {number}: a value is not a number") from None
        if not (0 < len(vector) == width and np.isfinite(vector).all()):
            raise BadVectorFile(f"line {number}: numbers are missing or left over")
        vectors[word] = vector
    return vectors


def _folded(text: str) -> str:
    return normalize("NFKC", text).casefold()
