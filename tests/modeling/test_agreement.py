import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.metrics.agreement import AnnotationTask
from seqeval.metrics import f1_score
from sklearn.metrics import cohen_kappa_score

from modeling.agreement import pairs, tally
from modeling.types import Mark


def opinion(*labels):
    return frozenset(Mark(label) for label in labels)


def units_of(*people):
    """Each string holds one person's labels, with a dot where they gave none."""
    return [
        {who: opinion(int(value)) for who, value in enumerate(values) if value != "."}
        for values in zip(*people, strict=True)
    ]


def test_alpha_matches_krippendorffs_example_with_four_observers_and_gaps():
    counts = tally(
        units_of("123321412...", "1233224125.3", ".3332342251.", "12332441251.")
    )

    assert counts.alpha(counts.given) == pytest.approx(0.743, abs=5e-4)


def test_nothing_is_claimed_when_every_answer_is_the_same():
    units = units_of("111", "111")

    assert tally(units).alpha([1]) is None
    assert pairs(units)[0, 1].kappa() is None


def reference(units, distance):
    rows = [
        (who, n, said) for n, unit in enumerate(units) for who, said in unit.items()
    ]
    return AnnotationTask(rows, distance=distance)


def teams(opinions, *, complete=False):
    unit = st.dictionaries(st.integers(0, 2), opinions, min_size=3 if complete else 2)
    varied = [dict.fromkeys(range(3), opinion(label)) for label in (0, 1)]
    return st.lists(unit, min_size=2, max_size=12).map(lambda units: varied + units)


one_label = st.integers(0, 3).map(opinion)
some_labels = st.sets(st.integers(0, 3)).map(lambda labels: opinion(*labels))


@settings(max_examples=30)
@given(teams(one_label))
def test_with_one_label_each_alpha_is_nltks_and_kappa_is_scikit_learns(units):
    counts = tally(units)
    nominal = reference(units, lambda a, b: a != b)
    assert counts.alpha(counts.given) == pytest.approx(nominal.alpha())

    for (one, other), pair in pairs(units).items():
        both = [unit for unit in units if one in unit and other in unit]
        labels = [[min(unit[who]).label for unit in both] for who in (one, other)]
        assert pair.kappa() == pytest.approx(cohen_kappa_score(*labels))


@settings(max_examples=30)
@given(teams(some_labels, complete=True))
def test_with_several_labels_they_are_nltks_overall_and_for_each_label(units):
    counts = tally(units)
    by_sets = reference(units, lambda a, b: len(a ^ b))
    assert counts.alpha(counts.given) == pytest.approx(by_sets.alpha())
    kappa = by_sets.weighted_kappa_pairwise(0, 1)
    assert pairs(units)[0, 1].kappa() == pytest.approx(kappa)

    has_it = [{who: Mark(0) in said for who, said in unit.items()} for unit in units]
    binary = reference(has_it, lambda a, b: a != b)
    assert counts.alpha([0]) == pytest.approx(binary.alpha())


def spans_in(tags):
    spans = []
    for at, tag in enumerate(tags):
        if tag == "I":
            spans[-1] = spans[-1]._replace(end=at + 1)
        elif tag != "O":
            spans.append(Mark(int(tag), at, at + 1))
    return frozenset(spans)


def as_bio(tags):
    kinds = [next(t for t in tags[at::-1] if t != "I") for at in range(len(tags))]
    return [
        "O" if tag == "O" else f"{'I' if tag == 'I' else 'B'}-T{kind}"
        for tag, kind in zip(tags, kinds, strict=True)
    ]


line = st.lists(st.sampled_from(["OO", "0O", "1O", "0I", "01"]), min_size=2, max_size=2)
lines = line.map(lambda parts: "0" + "".join(parts))


@settings(max_examples=30)
@given(st.lists(st.tuples(lines, lines, lines), min_size=1, max_size=5))
def test_pairwise_f1_on_spans_is_seqevals_over_all_pairs(passages):
    units = [dict(enumerate(map(spans_in, passage))) for passage in passages]

    def seqevals(*couples):
        sides = [
            [
                as_bio(passage[couple[side]])
                for couple in couples
                for passage in passages
            ]
            for side in (0, 1)
        ]
        return pytest.approx(f1_score(*sides))

    assert pairs(units)[0, 2].f1() == seqevals((0, 2))
    assert tally(units).f1([0, 1]) == seqevals((0, 1), (0, 2), (1, 2))
