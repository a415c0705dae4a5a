import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from modeling.metrics import (
    calibration_error,
    count_matches,
    macro_f1,
    micro_f1,
    precision_recall_f1,
)
from modeling.types import Mark

LABELS = [4, 90, 7]
label_sets = st.sets(st.sampled_from(LABELS))


@given(
    st.lists(st.tuples(label_sets, label_sets), min_size=1).filter(lambda p: p[0][0])
)
def test_scores_agree_with_scikit_learn(pairs):
    truth, predicted = zip(*pairs, strict=True)
    marks = [
        [[Mark(label) for label in each] for each in side]
        for side in (truth, predicted)
    ]
    wanted, found = (
        np.array([[label in each for label in LABELS] for each in side])
        for side in (truth, predicted)
    )

    counts = count_matches(*marks, LABELS).sum(axis=0)

    each = f1_score(wanted, found, average=None, zero_division=0)
    assert macro_f1(counts) == pytest.approx(each[wanted.any(axis=0)].mean())
    assert micro_f1(counts) == pytest.approx(f1_score(wanted, found, average="micro"))


def test_a_span_must_match_exactly():
    truth, predicted = (
        [Mark(4, 0, 5), Mark(4, 8, 9)],
        [Mark(4, 0, 4), Mark(4, 8, 9), Mark(4, 9, 12)],
    )

    precision, recall, f1 = precision_recall_f1(
        count_matches([truth], [predicted], [4])[0]
    )

    assert (*precision, *recall, *f1) == pytest.approx((1 / 3, 1 / 2, 0.4))


def test_resamples_are_scored_all_at_once_and_an_empty_one_scores_zero():
    resamples = np.array([[[1, 0, 0], [0, 0, 1]], [[0, 0, 0], [0, 0, 0]]])

    assert macro_f1(resamples).tolist() == [0.5, 0]


def test_calibration_error_is_the_gap_between_confidence_and_accuracy():
    confidence, correct = [0.5, 0.5, 1.0, 1.0], [True, False, True, False]

    assert calibration_error(confidence, correct) == pytest.approx(0.25)
