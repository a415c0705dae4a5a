import random

import pytest

from modeling.mistakes.ranking import rank_mistakes
from modeling.types import LabelText, Mark, Passage, Pool

TOPICS = {
    1: "parcel courier late depot tracking van",
    2: "invoice refund charge price receipt paid",
    3: "password login locked email reset account",
}
LABELS = [LabelText(label) for label in [*TOPICS, 4]]


def rank(task, texts, answers):
    pool = Pool([Passage(text, 0, len(text)) for text in texts])
    return rank_mistakes(task, pool, LABELS, dict(enumerate(answers)), encoder=None)


def corpus(topics, repeats=25):
    pick = random.Random(0).sample
    rows = topics * repeats
    texts = [
        " ".join(w for t in row for w in pick(TOPICS[t].split(), 4)) for row in rows
    ]
    return texts, [[Mark(topic) for topic in row] for row in rows]


def likely(doubts):
    return {doubt.row: doubt.suggested for doubt in doubts if doubt.score > 0.5}


def test_wrong_labels_are_found_with_the_right_ones():
    texts, answers = corpus([[1], [2], [3]])
    answers[0], answers[4] = [Mark(2)], [Mark(3)]

    assert likely(rank("classify", texts, answers)) == {0: [Mark(1)], 4: [Mark(2)]}


def test_a_forgotten_and_a_stray_label_are_found():
    texts, answers = corpus([[1], [2], [3], [1, 2]])
    answers[3], answers[2] = [Mark(1)], [Mark(1), Mark(3)]

    assert likely(rank("multilabel", texts, answers)) == {
        3: [Mark(1), Mark(2)],
        2: [Mark(3)],
    }


@pytest.mark.parametrize("task", ["classify", "multilabel"])
def test_the_only_example_of_a_label_is_not_taken_for_a_mistake(task):
    texts, answers = corpus([[1], [2], [3]])

    assert not likely(rank(task, [*texts, "lovely weather"], [*answers, [Mark(4)]]))


@pytest.mark.parametrize("task", ["classify", "multilabel", "spans"])
def test_answers_that_are_all_empty_hold_no_mistake(task):
    texts, _ = corpus([[1]])

    assert not likely(rank(task, texts, [[]] * len(texts)))


def test_a_forgotten_and_a_mistyped_span_are_found():
    pick = random.Random(0).choice
    names, towns = ["Anna", "Omar", "Lena"], ["Oslo", "Riga", "Bern"]
    texts = [f"{pick(names)} went to {pick(towns)} today" for _ in range(90)]
    right = [Mark(1, 0, 4), Mark(2, 13, 17)]
    answers = [right[:1], [right[0], Mark(1, 13, 17)], *[right] * 88]

    first_two = rank("spans", texts, answers)[:2]

    assert {doubt.row: doubt.suggested for doubt in first_two} == {0: right, 1: right}
