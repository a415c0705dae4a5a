import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling.comparison.folds import TooAlike, make_folds
from modeling.comparison.standings import judge
from modeling.types import Mark, Passage


def sentence(number):
    letters = np.random.default_rng(number).choice(list("abcdefghijklmnop  "), 200)
    return "".join(letters)


def whole(texts):
    return [Passage(text, 0, len(text)) for text in texts]


@settings(max_examples=30)
@given(st.lists(st.integers(0, 15), max_size=30), st.lists(st.integers(0, 25)))
def test_each_answer_is_held_out_once_and_no_copy_of_it_is_read(repeats, unlabelled):
    answered = [*range(12), *repeats]
    sources = np.array([*answered, *unlabelled])
    texts = [
        sentence(n).upper() + "!" if at % 2 else sentence(n)
        for at, n in enumerate(sources)
    ]

    folds = make_folds(whole(texts), len(answered))

    held_out = np.concatenate([fold.held_out for fold in folds])
    assert sorted(held_out) == list(range(len(answered)))
    for fold in folds:
        alike = np.isin(sources, sources[fold.held_out])
        assert sorted(fold.pool) == np.flatnonzero(~alike).tolist()
        assert (fold.pool[: fold.answered] < len(answered)).all()
        assert fold.answered + len(fold.held_out) == len(answered)


def passages_in(documents, each):
    texts = [
        "".join(sentence(each * number + part) for part in range(each))
        for number in range(documents)
    ]
    return [Passage(t, 200 * n, 200 * n + 200) for t in texts for n in range(each)]


def test_a_documents_passages_stay_on_one_side():
    passages = passages_in(documents=10, each=3)

    for fold in make_folds(passages, 30):
        read, held_out = (
            {passages[row].document for row in rows}
            for rows in (fold.pool, fold.held_out)
        )
        assert not read & held_out


def test_a_single_long_document_is_shared_out_by_passage():
    folds = make_folds(passages_in(documents=1, each=30), 30)

    assert [(len(fold.held_out), fold.answered) for fold in folds] == [(10, 20)] * 3


def test_copies_of_a_few_texts_cannot_be_compared_on():
    with pytest.raises(TooAlike):
        make_folds(whole([sentence(number % 4) for number in range(40)]), 40)


def standings_for(*rights):
    """Each contender is right where its array is true."""
    count = len(rights[0])
    truth = [[Mark(row % 2)] for row in range(count)]
    predicted = {
        place: [[[Mark((row + (not ok)) % 2)] for row, ok in enumerate(right)]]
        for place, right in enumerate(rights)
    }
    return judge(truth, range(count), [count], predicted)["micro_f1"]


def test_a_clear_gain_wins_and_a_near_one_is_named_beside_it():
    rows = np.arange(100)
    standings = standings_for(rows < 60, rows < 89, rows < 90, rows < 30)

    assert standings.winner == 2
    assert [row.contender for row in standings.rows if row.near_the_top] == [2, 1]
    assert standings.rows[0].gain.value == pytest.approx(0.3)
    assert standings.rows[-1].gain.high < 0


def test_equally_good_methods_seldom_have_a_winner():
    rng = np.random.default_rng(0)

    winners = [standings_for(*rng.random((6, 60)) < 0.7).winner for _ in range(30)]

    assert winners.count(None) >= 28
