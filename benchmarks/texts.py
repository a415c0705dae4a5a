"""As many texts as a timing needs."""

import csv
import gzip
import io
import json
from collections.abc import Iterator
from itertools import cycle, islice
from typing import Any

from tests.shared_files import SHARED


def corpus(name: str, count: int) -> Iterator[dict[str, Any]]:
    with gzip.open(SHARED / "corpora" / name / "train.jsonl.gz") as file:
        return islice(cycle([json.loads(line) for line in file]), count)


def sheet(count: int, *, labelled: bool = False) -> bytes:
    """Banking77's texts, each made distinct by its number."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["text", "label"][: 1 + labelled])
    writer.writerows(
        [f"{row['text']} {number}", *row["labels"][:labelled]]
        for number, row in enumerate(corpus("banking77", count))
    )
    return text.getvalue().encode()


def true_labels() -> list[str]:
    """Row `n` of a sheet has the label at `n` modulo their number."""
    return [row["labels"][0] for row in corpus("banking77", 10_003)]
