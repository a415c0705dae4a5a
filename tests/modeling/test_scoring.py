import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import precision_recall_fscore_support

from modeling.metrics import count_matches
from modeling.scoring.certainty import Thresholds, Trial, answers_needed, find_threshold
from modeling.scoring.forecast import fit_trend, has_levelled_off, labels_to_reach
from modeling.scoring.intervals import (
    MACRO,
    Estimate,
    draw_scores,
    estimate_labels,
    plain_scores,
)
from modeling.scoring.outcomes import Kind, compare
from modeling.scoring.tally import Tally
from modeling.types import Guess, Mark, Prediction


def said(label, confidence=0.9):
    return Prediction((Mark(label),), (Guess(Mark(label), confidence),))


def tally_of(truth, predicted, *, classes, confidence=None, documents=None):
    confidence = [0.9] * len(predicted) if confidence is None else confidence
    return Tally.of(
        [[Mark(label)] for label in truth],
        list(map(said, predicted, confidence)),
        range(len(predicted)) if documents is None else documents,
        range(classes),
    )


def estimates(tally, uses=None):
    uses = np.full(tally.right.shape[1], 20) if uses is None else uses
    return {name: Estimate.of(d) for name, d in draw_scores(tally, uses).items()}


def skewed_pool(rng, size, classes=30):
    """The rarer a label, the worse the model does on it."""
    shares = 1 / np.arange(1, classes + 1) ** 1.5
    truth = rng.choice(classes, size, p=shares / shares.sum())
    right = rng.random(size) < np.linspace(0.95, 0.2, classes)[truth]
    return truth, np.where(right, truth, rng.integers(4, size=size))


marks = st.builds(
    lambda label, start, length: Mark(label, start, start + length),
    st.integers(0, 2),
    st.integers(0, 6),
    st.integers(1, 3),
)


@given(st.lists(st.tuples(st.sets(marks), st.sets(marks)), min_size=1, max_size=4))
def test_tally_and_outcomes_account_for_every_mark(passages):
    truth, found = zip(*passages, strict=True)
    predictions = [Prediction(tuple(marks), ()) for marks in found]

    counts = Tally.of(truth, predictions, range(len(truth)), range(3)).counts()
    outcomes = [outcome for pair in passages for outcome in compare(*pair)]

    assert (counts == count_matches(truth, found, range(3)).sum(axis=0)).all()
    assert sum(o.kind == Kind.RIGHT for o in outcomes) == counts[:, 0].sum()
    assert sorted(o.wanted for o in outcomes if o.wanted) == sorted(
        m for t in truth for m in t
    )
    assert sorted(o.found for o in outcomes if o.found) == sorted(
        m for f in found for m in f
    )


def test_span_mistakes_are_told_apart():
    truth = [Mark(1, 0, 4), Mark(1, 10, 14), Mark(1, 20, 24), Mark(1, 30, 34)]
    found = [Mark(1, 0, 4), Mark(1, 10, 12), Mark(2, 20, 24), Mark(1, 34, 38)]

    assert [(o.kind, (o.wanted or o.found).start) for o in compare(truth, found)] == [
        ("right", 0),
        ("wrong_edge", 10),
        ("wrong_label", 20),
        ("missed", 30),
        ("spurious", 34),
    ]


def test_a_large_sample_gets_the_textbook_scores():
    truth, predicted = skewed_pool(np.random.default_rng(0), 2000, classes=4)
    tally = tally_of(truth, predicted, classes=4)
    *expected, _ = precision_recall_fscore_support(truth, predicted, average="macro")

    scores = estimates(tally)

    assert [plain_scores(tally)[name] for name in MACRO] == pytest.approx(expected)
    assert [scores[name].value for name in MACRO] == pytest.approx(expected, abs=0.003)
    exact = binomtest(int((truth == predicted).sum()), 2000).proportion_ci()
    assert scores["micro_f1"][1:] == pytest.approx(exact, abs=0.004)


def test_there_is_no_number_from_few_answers_or_few_documents():
    labels = [0, 1] * 20

    assert not estimates(tally_of(labels[:19], labels, classes=2))
    assert not estimates(tally_of(labels, labels, classes=2, documents=[*range(5)] * 8))


def test_there_is_no_macro_average_over_more_labels_than_texts():
    scores = estimates(tally_of(range(30), range(30), classes=250))

    assert "micro_f1" in scores
    assert "macro_f1" not in scores


def test_there_is_no_macro_average_while_many_labels_are_unlearnt():
    tally = tally_of([*range(20)] * 2, [*range(10)] * 4, classes=20)

    assert "macro_f1" in estimates(tally, uses=np.full(20, 5))
    assert "macro_f1" not in estimates(tally, uses=np.repeat([5, 2], 10))


def test_twenty_right_out_of_twenty_leaves_doubt():
    scores = estimates(tally_of([0, 1] * 10, [0, 1] * 10, classes=2))

    assert scores["micro_f1"].value == 1
    assert scores["micro_f1"].low < 0.9
    assert scores["macro_f1"].low < 0.9


def test_a_model_that_says_nothing_scores_nothing():
    silent = Tally.of([[Mark(0)]] * 30, [Prediction((), ())] * 30, range(30), [0])

    scores = estimates(silent)

    assert scores["micro_f1"].value == 0
    assert scores["macro_f1"].value < 0.01


def test_copies_of_a_text_do_not_narrow_the_interval():
    truth, predicted = skewed_pool(np.random.default_rng(0), 50, classes=4)
    once = tally_of(truth, predicted, classes=4)
    copied = tally_of(
        [*truth] * 10, [*predicted] * 10, classes=4, documents=[*range(50)] * 10
    )

    widths = [estimates(tally)["micro_f1"].width for tally in (once, copied)]

    assert widths[1] == pytest.approx(widths[0], rel=0.1)


def test_unanswered_passages_narrow_the_interval_if_confidence_tells():
    right = np.random.default_rng(0).random(1100) < 0.7
    predicted, confidence = np.where(right, 0, 1), np.where(right, 0.95, 0.4)

    alone, aided = (
        estimates(
            tally_of([0] * 100, predicted[:n], classes=2, confidence=confidence[:n])
        )
        for n in (100, 1100)
    )

    assert aided["micro_f1"].width < alone["micro_f1"].width / 2
    assert aided["micro_f1"].value == pytest.approx(right.mean(), abs=0.01)


def test_the_interval_holds_macro_f1_where_the_plain_average_flatters():
    rng = np.random.default_rng(0)
    true_score = plain_scores(tally_of(*skewed_pool(rng, 20_000), classes=30))[
        "macro_f1"
    ]
    held, plain = [], []
    for _ in range(40):
        truth, predicted = skewed_pool(rng, 1060)
        tally = tally_of(truth[:60], predicted, classes=30)
        _, low, high = estimates(tally)["macro_f1"]
        held.append(low <= true_score <= high)
        plain.append(plain_scores(tally)["macro_f1"])

    assert np.mean(plain) > true_score + 0.05
    assert np.mean(held) >= 0.9


def test_a_label_with_few_examples_gets_no_score_of_its_own():
    truth = [0] * 30 + [1] * 4

    common, rare = estimate_labels(tally_of(truth, truth, classes=2))

    assert common.low < common.value == 1
    assert rare is None


@pytest.mark.parametrize("precision", [0.8, 0.9, 0.95])
def test_a_threshold_holds_its_precision(precision):
    """Certainty is uniform from 0.5 to 1, and is the chance of being right."""
    rng = np.random.default_rng(0)
    found = []
    for _ in range(100):
        certainties = rng.uniform(0.5, 1, 1000)
        right = rng.random(1000) < certainties
        trials = list(map(Trial, certainties, [False] * 1000, right, range(1000)))
        found.append(find_threshold(trials, precision))

    offered = np.array([threshold for threshold in found if threshold is not None])
    assert len(offered) > 10
    assert np.count_nonzero((1 + offered) / 2 < precision) <= 5


def test_a_threshold_needs_enough_independent_answers():
    needed = answers_needed(0.9)
    flawless = [Trial(0.99, False, True, number) for number in range(needed)]

    assert find_threshold(flawless, 0.9) == 0.99
    assert find_threshold(flawless[1:], 0.9) is None
    assert (
        find_threshold([t._replace(document=t.document % 4) for t in flawless], 0.9)
        is None
    )


def test_easy_empty_answers_do_not_carry_the_others():
    trials = [Trial(0.9, True, True, number) for number in range(500)]
    trials += [Trial(0.9, False, number % 2 == 0, 500 + number) for number in range(40)]

    thresholds = Thresholds.to_hold(0.9, trials)

    assert thresholds.admit(Prediction((), ()))
    assert not thresholds.admit(said(0, confidence=1))


def trend_of(error_at, labels=(250, 400, 630, 1000)):
    noise = np.random.default_rng(0).lognormal(0, 0.03, (len(labels), 301))
    noise[:, 0] = 1
    scores = [
        1 - error_at(count) * row for count, row in zip(labels, noise, strict=True)
    ]
    return fit_trend(labels, scores, classes=5)


def test_the_forecast_follows_a_power_law():
    trend = trend_of(lambda labels: 2 * labels**-0.33)

    low, likely, high = labels_to_reach(trend, 1 - 2 * 3000**-0.33)

    assert low < 2000 < high
    assert likely == pytest.approx(2000, rel=0.3)
    assert not has_levelled_off(trend)


def test_a_flat_curve_has_levelled_off_unless_it_is_young():
    assert has_levelled_off(trend_of(lambda labels: 0.2))
    assert not has_levelled_off(trend_of(lambda labels: 0.2, labels=(25, 40, 63, 100)))


def test_a_short_curve_gives_no_forecast():
    assert trend_of(lambda labels: 0.2, labels=(600, 800, 1000)) is None
