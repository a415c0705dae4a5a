"""Two more tasks, made from the corpora's own labels. No setting was chosen on them."""

import re

import numpy as np

SENTENCES = 3000


def one_rare_topic(rows):
    """Newswire stories, one in twenty-five of which is about crude oil."""
    return [
        row | {"labels": ["crude" if "crude" in row["labels"] else "other"]}
        for row in rows
    ]


def what_sentences_cite(rows):
    """Sentences of court decisions, labelled with the kinds of entity in them."""
    sentences = [
        {
            "text": line[0],
            "labels": sorted(
                {
                    span["label"].lower()
                    for span in row["spans"]
                    if line.start() <= span["start"] < line.end()
                }
            ),
        }
        for row in rows
        for line in re.finditer(r".{20,}", row["text"])
    ]
    order = np.random.default_rng(0).permutation(len(sentences))
    return [sentences[number] for number in order[:SENTENCES]]


DERIVED = {
    "rare_topic": ("r52", one_rare_topic),
    "portuguese": ("lener_br", what_sentences_cite),
}
