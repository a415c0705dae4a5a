import json
from itertools import product

import numpy as np
import pytest
import regex

from modeling.encoders.catalog import ENGLISH
from modeling.loop import run_round
from modeling.taggers import fine_tuning, learner, sampling
from modeling.taggers.fine_tuning import fine_tune, judge
from modeling.taggers.learner import SpanLearner, training_rows
from modeling.taggers.model import Tagger
from modeling.taggers.sampling import RotatingSample
from modeling.taggers.settings import Settings
from modeling.types import LabelText, Mark, Passage, Pool

PERSON, CITY, AMOUNT = 907, -3, 12
LABELS = [LabelText(PERSON, "person"), LabelText(CITY, "city")]
PEOPLE = ["Anna Berg", "Tom Reed", "Maria Lopez", "John Okafor", "Li Chen", "Eva Novak"]
CITIES = ["Oslo", "Lima", "Cairo", "Dublin", "Madrid", "New York"]
QUICK = Settings(fewest_steps=40, batch_tokens=128)


def whole(text):
    return Passage(text, 0, len(text))


def mark(label, text, phrase):
    return Mark(label, text.index(phrase), text.index(phrase) + len(phrase))


def moves(people=PEOPLE, cities=CITIES, form="Last year {} moved to {} for work."):
    pairs = list(product(people, cities))
    texts = [form.format(*pair) for pair in pairs]
    answers = {
        row: [mark(PERSON, text, person), mark(CITY, text, city)]
        for row, (text, (person, city)) in enumerate(zip(texts, pairs, strict=True))
    }
    return list(map(whole, texts)), answers


def fit(passages, answers, *, encoder=None, labels=LABELS, settings=QUICK):
    return SpanLearner(Pool(passages), encoder=encoder, settings=settings).fit(
        labels, answers, seed=0
    )


def found(tagger, text):
    [prediction] = tagger.predict(Pool([whole(text)]))
    return [(label, text[start:end]) for label, start, end in prediction.marks]


@pytest.fixture(scope="module", params=[None, ENGLISH], ids=["words", "encoder"])
def tagger(request):
    return fit(*moves(), encoder=request.param)


def test_names_that_were_never_labelled_are_found(tagger):
    text = "Last year Peter Walsh moved to Vienna for work."
    assert found(tagger, text) == [(PERSON, "Peter Walsh"), (CITY, "Vienna")]


def test_offsets_count_from_the_start_of_the_document(tagger):
    text = "👩🏽\u200d🔬 Tom Reed left.\r\nLast year Anna Berg moved to Oslo for work."
    [prediction] = tagger.predict(Pool([Passage(text, text.index("Last"), len(text))]))
    assert prediction.marks == (
        mark(PERSON, text, "Anna Berg"),
        mark(CITY, text, "Oslo"),
    )
    assert {guess.mark for guess in prediction.guesses[:2]} == set(prediction.marks)


def test_guesses_stay_inside_their_passage_and_split_no_grapheme(tagger):
    text = "Last year Anna Be\u0301rg\u0301 moved to 🇪🇪Oslo\u0301 for work."
    edges = [0, *(grapheme.end() for grapheme in regex.finditer(r"\X", text))]
    passages = [
        Passage(text, *ends) for cut in edges for ends in ((0, cut), (cut, len(text)))
    ]

    predictions = tagger.predict(Pool(passages))

    guessed = [
        (p, g.mark)
        for p, each in zip(passages, predictions, strict=True)
        for g in each.guesses
    ]
    assert guessed
    assert all(p.start <= m.start < m.end <= p.end for p, m in guessed)
    assert all(m.start in edges and m.end in edges for _, m in guessed)


def test_a_saved_tagger_predicts_the_same(tagger, tmp_path):
    pool = Pool(moves(["Omar Said"], ["Rome", "Bern"])[0])

    tagger.save(tmp_path)

    assert Tagger.load(tmp_path).predict(pool) == tagger.predict(pool)
    assert {path.suffix for path in tmp_path.iterdir()} == {".json", ".safetensors"}
    assert json.loads((tmp_path / "model.json").read_text()) == {
        "task": "spans",
        "format": 1,
        "encoder": tagger.encoder,
        "labels": [{"id": PERSON, "name": "person"}, {"id": CITY, "name": "city"}],
    }
    assert Tagger.load(tmp_path, encoder="moved").encoder == (
        tagger.encoder and "moved"
    )


def test_the_same_seed_gives_the_same_tagger():
    passages, answers = moves()
    half = {row: answers[row] for row in range(0, 36, 2)}
    first, second = (fit(passages, half).predict(Pool(passages)) for _ in range(2))
    assert first == second


@pytest.mark.parametrize(
    "answers",
    [{}, {0: []}, {0: [Mark(55, 0, 4)]}, {0: [Mark(PERSON, 4, 5)]}],
    ids=["no answer", "no span", "deleted label", "only white space"],
)
def test_without_a_span_there_is_no_model_but_a_queue(answers):
    pool = Pool(moves()[0])
    model, queue = run_round(
        SpanLearner(pool, encoder=None),
        LABELS,
        answers,
        np.arange(1, 36),
        count=10,
        seed=0,
    )
    assert model is None
    assert len(set(queue.tolist()) - {0}) == 10


@pytest.mark.parametrize("encoder", [None, ENGLISH])
@pytest.mark.parametrize("candidates", [[], [1, 2]])
def test_a_round_runs_on_a_tiny_pool(encoder, candidates):
    pool = Pool([whole("Oslo"), whole(" "), whole("")])
    model, queue = run_round(
        SpanLearner(pool, encoder=encoder, settings=QUICK),
        LABELS,
        {0: [Mark(CITY, 0, 4)]},
        np.array(candidates, dtype=np.intp),
        count=100,
        seed=0,
    )
    assert [p.marks for p in model.predict(pool)] == [(Mark(CITY, 0, 4),), (), ()]
    assert sorted(queue) == candidates


def test_untidy_spans_are_learned_as_whole_outermost_words_within_the_passage():
    text = "Bank of Oslo paid Annabel in New York"
    marks = [
        mark(PERSON, text, "Bank of Oslo"),
        mark(CITY, text, "Oslo"),
        mark(PERSON, text, "nnab"),
        mark(CITY, text, "New York"),
    ]
    passage = Passage(text, 0, text.index("York"))

    [prediction] = fit([passage], {0: marks}).predict(Pool([passage]))

    assert [text[m.start : m.end] for m in prediction.marks] == [
        "Bank of Oslo",
        "Annabel",
        "New",
    ]


def test_a_script_without_spaces_is_learned():
    tagger = fit(
        *moves(
            ["王伟", "李小娜", "张敏"], ["北京", "上海", "广州"], "去年{}搬到{}工作。"
        )
    )
    assert found(tagger, "去年王敏搬到南京工作。") == [(PERSON, "王敏"), (CITY, "南京")]


def test_every_way_of_learning_works_together():
    passages, answers = moves()
    settings = Settings(
        fewest_steps=60, batch_tokens=128, consistency=0.25, token_replacement=0.05
    )
    tagger = fit(
        passages, {row: answers[row] for row in range(0, 36, 5)}, settings=settings
    )
    assert [list(p.marks) for p in tagger.predict(Pool(passages))] == list(
        answers.values()
    )


def queue_after(extra, *, labels=LABELS, count):
    passages, answers = moves()
    pool = Pool([*passages, *map(whole, extra)])
    candidates = np.arange(len(passages), len(pool.passages))
    learner = SpanLearner(pool, encoder=None, settings=QUICK)
    _, queue = run_round(learner, labels, answers, candidates, count=count, seed=0)
    return [pool.passages[row].text for row in queue]


def test_doubtful_passages_come_first_and_their_duplicates_last():
    known = ["Last year Anna Berg moved to Oslo for work."] * 20
    doubtful = ["Oslo Berg to Anna", "year Zurich moved Quentin Xu York"]
    assert sorted(queue_after(known + doubtful * 10, count=2)) == doubtful


def test_a_label_without_examples_is_looked_for():
    doubtful = [
        f"{city} {person} to {person} year" for person, city in product(PEOPLE, CITIES)
    ]
    amounts = [f"it cost $ {n},000 in all" for n in (25, 40, 75)]
    queue = queue_after(
        doubtful + amounts, labels=[*LABELS, LabelText(AMOUNT)], count=4
    )
    assert set(queue) & set(amounts)


def test_the_first_batch_spreads_over_the_pool():
    texts = (
        ["Anna Berg signed"] * 30
        + ["it cost 25,000"] * 5
        + ["under ISO_9001 rules"] * 5
    )
    pool = Pool(list(map(whole, texts)))
    queue = SpanLearner(pool, encoder=None).choose(
        None, {}, np.arange(40), count=3, seed=0
    )
    assert {texts[row] for row in queue} == set(texts)


def test_the_sample_is_bounded_and_comes_round_to_every_unanswered_passage(monkeypatch):
    monkeypatch.setattr(sampling, "FRESH_BYTES", 50)
    monkeypatch.setattr(sampling, "MOST_BYTES", 200)
    sample, seen = RotatingSample([whole("ten  bytes")] * 100), set()
    for _ in range(20):
        sample.turn({3, 4}, seed=0)
        assert len(sample.sizes) <= 20
        seen |= set(sample.sizes)
    assert seen == set(range(100)) - {3, 4}


def test_training_takes_a_bounded_part_of_very_many_answers(monkeypatch):
    passages, answers = moves()
    assert training_rows(passages, answers) == list(answers)
    monkeypatch.setattr(learner, "MOST_TRAINING_CHARACTERS", 450)
    assert len(training_rows(passages, answers)) in (9, 10)


def test_fine_tuning_waits_for_enough_answers_to_judge_by(tmp_path):
    passages, answers = moves(PEOPLE[:2])
    verdict = fine_tune(
        Pool(passages), LABELS, answers, encoder=ENGLISH, folder=tmp_path, seed=0
    )
    assert not verdict.better
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(("wins", "kept"), [(0.9, False), (0, True)])
def test_a_tuned_encoder_is_kept_only_if_it_gains_enough(
    tmp_path, monkeypatch, wins, kept
):
    monkeypatch.setattr(fine_tuning, "FEWEST_HELD_OUT_SPANS", 4)
    monkeypatch.setattr(fine_tuning, "SHARE_OF_WINS", wins)
    passages, answers = moves()
    folder = tmp_path / "tuned"

    verdict = fine_tune(
        Pool(passages), LABELS, answers, encoder=ENGLISH, folder=folder, seed=0
    )

    assert verdict == (kept, 1.0, 1.0)
    assert folder.exists() == kept
    if kept:
        tuned, plain = (
            fit(passages, answers, encoder=e) for e in (str(folder), ENGLISH)
        )
        assert found(tuned, passages[0].text) == [(PERSON, "Anna Berg"), (CITY, "Oslo")]
        assert not tuned.network.centre.allclose(plain.network.centre, atol=1e-3)


def test_one_lucky_passage_is_no_sure_gain_but_ten_are():
    missed, right = [[0, 0, 1]], [[1, 0, 0]]
    before, lucky, better = (
        np.array([right] * n + [missed] * (40 - n)) for n in (20, 21, 30)
    )
    assert not judge(before, lucky, np.random.default_rng(0)).better
    assert judge(before, better, np.random.default_rng(0)).better
