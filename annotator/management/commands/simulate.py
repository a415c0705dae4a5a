import json
from argparse import ArgumentParser, ArgumentTypeError
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from django.core.management import CommandError

from annotator.formats.reading import read_file
from annotator.formats.records import FormatError, Record
from annotator.management.base import HandfulCommand
from annotator.management.progress import progress_bar
from modeling.encoders.catalog import default_encoder
from modeling.learners import make_learner, needs_vectors
from modeling.simulation import Document, Point, RandomOrder, Split, replay, score
from modeling.types import LabelText, Learner, Mark, Task

PLOT_SUFFIXES = (".png", ".svg", ".pdf")


class Command(HandfulCommand):
    help = "Replay the loop with TRAIN's labels as the annotator, and score on TEST."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("train", metavar="TRAIN", type=Path)
        parser.add_argument("--test", required=True, type=Path)
        parser.add_argument("--task", choices=get_args(Task), default="classify")
        parser.add_argument(
            "--budgets",
            required=True,
            type=budgets,
            help="as in 77,154: items labelled or, for spans, words read",
        )
        parser.add_argument("--seed", type=whole_number, default=0)
        parser.add_argument(
            "--no-label-names",
            action="store_true",
            help="hide the labels' names from the learner",
        )
        parser.add_argument("--encoder", help="a Hugging Face id or a local folder")
        parser.add_argument(
            "--language", default="", help="an ISO code such as en; detected by default"
        )
        parser.add_argument("--json", action="store_true", help="print JSON")
        parser.add_argument(
            "--plot",
            metavar="FILE",
            type=plot_file,
            help="draw the curve beside that of labelling in random order",
        )

    def handle(self, *, task: Task, **options: Any) -> None:
        ids: dict[str, int] = {}
        train_documents = self.read(options["train"], task, ids)
        labels = [
            LabelText(label, "" if options["no_label_names"] else name)
            for name, label in ids.items()
        ]
        test_documents = self.read(options["test"], task, ids)
        train = Split.of(task, train_documents)
        test = Split.of(
            task, [each for each in test_documents if each.marks is not None]
        )
        encoder = options["encoder"] or default_encoder(
            task, [each.text for each in train_documents], options["language"]
        )
        if needs_vectors(task):
            train = encoded(train, encoder, "Encoding TRAIN")
            test = encoded(test, encoder, "Encoding TEST")

        def curve(learner: Learner, description: str) -> list[Point]:
            with progress_bar(description) as progress:
                stops = replay(
                    learner,
                    labels,
                    train,
                    options["budgets"],
                    seed=options["seed"],
                    progress=progress,
                )
                return [score(stop, test) for stop in stops]

        learner = make_learner(task, train.pool, encoder=encoder)
        points = curve(learner, "Labelling")
        unit = "Words read" if task == "spans" else "Labels"
        self.report(points, unit, as_json=options["json"])
        if options["plot"]:
            at_random = curve(RandomOrder(learner), "Labelling in random order")
            plot({"Handful": points, "Random order": at_random}, unit, options["plot"])

    def read(self, path: Path, task: Task, ids: dict[str, int]) -> list[Document]:
        """Number the labels that `ids` lacks, in the order of their names."""
        records = []
        with path.open("rb") as file:
            for row in read_file(file, name=path.name, task=task).rows:
                if isinstance(row, FormatError):
                    raise row
                records.append(row)
        answers = [answer_of(record, task) for record in records]
        if not any(answers):
            raise CommandError(
                f"{path.name} has no {'spans' if task == 'spans' else 'labels'}. "
                "A simulation needs labelled files; check --task too."
            )
        for name in sorted({mark[0] for marks in answers for mark in marks or ()}):
            ids.setdefault(name, len(ids))
        return [
            Document(
                record.text,
                None if marks is None else [Mark(ids[name], *at) for name, at in marks],
            )
            for record, marks in zip(records, answers, strict=True)
        ]

    def report(self, points: list[Point], unit: str, *, as_json: bool) -> None:
        if as_json:
            self.stdout.write(json.dumps({"points": [p._asdict() for p in points]}))
            return
        self.stdout.write(f"{unit:>10}  Macro-F1  Micro-F1  Seconds a round")
        for point in points:
            self.stdout.write(
                f"{point.spent:>10,}  {point.macro_f1:>8.3f}  {point.micro_f1:>8.3f}"
                f"  {point.seconds:>15.1f}"
            )


def answer_of(record: Record, task: Task) -> list[tuple[str, tuple[int, ...]]] | None:
    """Label names with their offsets, if any. A partly read document has no answer."""
    if task != "spans":
        return None if record.labels is None else [(name, ()) for name in record.labels]
    if record.spans is None or record.read is not None:
        return None
    return [(span.label, (span.start, span.end)) for span in record.spans]


def encoded(split: Split, encoder: str, description: str) -> Split:
    from modeling.encoders.sentences import load_encoder

    texts = [passage.text for passage in split.pool.passages]
    with progress_bar(description) as progress:
        vectors = load_encoder(encoder).encode(texts, progress)
    return replace(split, pool=replace(split.pool, vectors=vectors))


def plot(curves: dict[str, list[Point]], unit: str, path: Path) -> None:
    from modeling.curves import draw_curves

    panels = {
        title: {
            name: {point.spent: getattr(point, field) for point in points}
            for name, points in curves.items()
        }
        for title, field in [("Macro-F1", "macro_f1"), ("Micro-F1", "micro_f1")]
    }
    draw_curves(panels, path, unit=unit, score="Score on TEST")


def whole_number(text: str) -> int:
    if not text.strip().isdecimal():
        raise ArgumentTypeError(f"{text!r} is not a whole number of 0 or more")
    return int(text)


def budgets(text: str) -> list[int]:
    return [whole_number(part) for part in text.split(",")]


def plot_file(text: str) -> Path:
    path = Path(text)
    if path.suffix.lower() not in PLOT_SUFFIXES:
        raise ArgumentTypeError(f"{text} must end in {', '.join(PLOT_SUFFIXES)}")
    if not path.parent.is_dir():
        raise ArgumentTypeError(f"there is no folder {path.parent}")
    return path
