import gzip
import json
from io import StringIO
from itertools import islice

import pytest
from django.core.management import CommandError, call_command

from modeling.learners import make_learner
from modeling.simulation import Document, Split, replay
from modeling.types import LabelText, Mark
from tests.experiments import WORDS, topic_rows
from tests.shared_files import shared_file

pytestmark = pytest.mark.django_db


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def simulate(train, test, *arguments):
    output = StringIO()
    call_command("simulate", train, "--test", test, "--json", *arguments, stdout=output)
    return json.loads(output.getvalue())["points"]


def test_a_few_chosen_labels_learn_real_intents_and_beat_none(tmp_path):
    with gzip.open(shared_file("corpora/banking77/train.jsonl.gz")) as lines:
        rows = list(map(json.loads, islice(lines, 5000)))
    kept = sorted({row["labels"][0] for row in rows})[::8]
    rows = [row for row in rows if row["labels"][0] in kept]
    train, test = (
        write(tmp_path / "a.jsonl", rows[150:]),
        write(tmp_path / "b.jsonl", rows[:150]),
    )

    points = simulate(
        train,
        test,
        "--budgets",
        "20,0",
        "--no-label-names",
        "--plot",
        tmp_path / "a.svg",
    )

    assert [(point["budget"], point["spent"]) for point in points] == [(0, 0), (20, 20)]
    assert points[0]["macro_f1"] == 0
    assert points[1]["macro_f1"] > 0.85
    assert "Random order" in (tmp_path / "a.svg").read_text()


def test_a_budget_for_spans_counts_words_and_is_never_overspent():
    documents = [
        Document(f"{name} signed the deed on day {day}.", [Mark(1, 0, len(name))])
        for day, name in enumerate(["Ana", "Bruno", "Carla", "Duarte"])
    ]
    train = Split.of("spans", documents)
    learner = make_learner("spans", train.pool, encoder=None)

    stops = replay(learner, [LabelText(1)], train, [15, 1000], seed=0)

    assert [stop.spent for stop in stops] == [14, 28]


def test_a_file_without_labels_is_refused_by_name(tmp_path):
    path = write(tmp_path / "bare.jsonl", [{"text": "No label here"}])

    with pytest.raises(CommandError, match=r"bare\.jsonl has no labels"):
        simulate(path, path, "--budgets", "10")


def test_a_budget_that_is_no_number_is_refused(tmp_path):
    with pytest.raises(CommandError, match="'ten' is not a whole number"):
        simulate("a.jsonl", "b.jsonl", "--budgets", "5,ten")


def test_several_methods_are_drawn_on_a_freshly_pretrained_encoder(tmp_path):
    rows = topic_rows(60)
    train = write(tmp_path / "train.jsonl", rows[:40])
    test = write(tmp_path / "test.jsonl", rows[40:])
    (vectors := tmp_path / "words.vec").write_text(
        "".join(f"{w} {n} 1\n" for n, words in enumerate(WORDS.values()) for w in words)
    )
    fasttext = f"fasttext+vector_file={vectors}"
    options = ["--budgets=20", "--pretrain=scratch", "--pretrain-steps=1"]
    options += ["--method=default", f"--method={fasttext}"]
    output = StringIO()

    call_command(
        "simulate",
        *(train, "--test", test, "--json", "--plot", tmp_path / "curves.svg", *options),
        stdout=output,
    )

    report = json.loads(output.getvalue())
    assert report["points"] == report["methods"]["default"]
    assert report["methods"][fasttext][0]["macro_f1"] == 1
    assert "FastText with regression" in (tmp_path / "curves.svg").read_text()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--method=magic"], "is no method"),
        (["--method=bert", "--task=spans"], "does not serve"),
        (["--next-sentence"], "need --pretrain"),
    ],
)
def test_a_method_that_cannot_work_is_refused_before_any_reading(options, cause):
    with pytest.raises(CommandError, match=cause):
        simulate("absent.jsonl", "absent.jsonl", "--budgets=10", *options)
