from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics import f1_score

from modeling.augmentation.mentions import Replacer
from modeling.metrics import count_matches, macro_f1, micro_f1
from modeling.taggers.repeats import share_among_repeats
from modeling.taggers.tags import (
    LEAST_CHANCE,
    Lattice,
    Span,
    count_tags,
    to_spans,
    to_tags,
    valid_transitions,
    without_overlaps,
)
from modeling.types import Mark

LENGTH = 12


def random_spans(random, count=4):
    firsts = random.integers(LENGTH - 3, size=count).tolist()
    spans = [
        Span(int(random.integers(3)), n, n + int(random.integers(1, 4))) for n in firsts
    ]
    return sorted(without_overlaps(spans), key=lambda span: span.first)


def is_valid(tags, kinds):
    allowed = valid_transitions(count_tags(kinds))
    return all(allowed[step] for step in pairwise([0, *tags, 0]))


@given(st.integers(0, 1000))
def test_spans_survive_being_tags(seed):
    spans = random_spans(np.random.default_rng(seed))
    tags = to_tags(spans, LENGTH)
    assert is_valid(tags, 3)
    assert to_spans(tags) == spans


def test_of_overlapping_spans_the_longest_is_tagged():
    spans = [Span(0, 2, 3), Span(1, 0, 4), Span(2, 3, 5), Span(0, 4, 5)]
    assert to_spans(to_tags(spans, 6)) == [Span(1, 0, 4), Span(0, 4, 5)]


def test_span_chances_equal_a_sum_over_every_valid_sequence():
    lengths = [2, 4, 1, 4]
    logits = 2 * np.random.default_rng(0).normal(size=(sum(lengths), count_tags(2)))

    found = Lattice(logits, lengths).spans()

    for own, chances in zip(
        np.split(logits, np.cumsum(lengths)[:-1]), found, strict=True
    ):
        sequences = [t for t in product(range(9), repeat=len(own)) if is_valid(t, 2)]
        weights = np.exp([own[range(len(own)), tags].sum() for tags in sequences])
        wanted = {}
        for tags, chance in zip(sequences, weights / weights.sum(), strict=True):
            for span in to_spans(np.array(tags)):
                wanted[span] = wanted.get(span, 0) + chance
        assert chances == pytest.approx(
            {s: c for s, c in wanted.items() if c > LEAST_CHANCE}
        )


def test_logits_that_are_sure_of_an_invalid_sequence_still_give_chances():
    logits = np.tile([0.0, 0, 5000, 0, 0], (400, 1))
    assert list(Lattice(logits, [400]).spans()[0]) == [Span(0, 0, 400)]


def test_repeats_of_a_phrase_vote_unless_they_are_part_of_a_longer_span():
    passages = [("in", "Oslo"), ("to", "Oslo"), ("Oslo", "won"), ("Bank", "of", "Oslo")]
    found = [{Span(0, 1, 2): 0.9}, {Span(0, 1, 2): 0.9}, {}, {Span(1, 0, 3): 0.8}]

    shared = share_among_repeats(passages, found)

    assert shared[0] == {Span(0, 1, 2): pytest.approx(0.69)}
    assert shared[2] == {Span(0, 0, 1): pytest.approx(0.42)}
    assert shared[3] == found[3]


def test_the_scorer_agrees_with_seqeval():
    random = np.random.default_rng(0)
    truth = [random_spans(random) for _ in range(200)]
    found = [random_spans(random) if n % 3 else truth[n] for n in range(200)]

    def bio(spans):
        tags = ["O"] * LENGTH
        for kind, first, stop in spans:
            tags[first:stop] = [f"B-{kind}"] + [f"I-{kind}"] * (stop - first - 1)
        return tags

    marks = [
        [[Mark(*span) for span in spans] for spans in side] for side in (truth, found)
    ]
    counts = count_matches(*marks, [0, 1, 2]).sum(axis=0)
    tagged = [list(map(bio, side)) for side in (truth, found)]
    assert micro_f1(counts) == pytest.approx(f1_score(*tagged))
    assert macro_f1(counts) == pytest.approx(f1_score(*tagged, average="macro"))


@given(st.integers(0, 1000))
def test_replacement_changes_the_tokens_and_keeps_the_labels_right(seed):
    random = np.random.default_rng(seed)
    tags = np.concatenate([to_tags(random_spans(random), LENGTH) for _ in range(40)])
    replacer = Replacer(tags, random)
    rows = np.arange(5 * LENGTH)

    mentions = replacer.replace_mentions(rows, 1)
    tokens = replacer.replace_tokens(rows, 1)

    assert mentions.max() > rows.max()
    assert is_valid(tags[mentions], 3)
    assert [s.kind for s in to_spans(tags[mentions])] == [
        s.kind for s in to_spans(tags[rows])
    ]
    assert list(mentions[tags[mentions] == 0]) == list(rows[tags[rows] == 0])
    assert tokens.max() > rows.max()
    assert list(tags[tokens]) == list(tags[rows])
