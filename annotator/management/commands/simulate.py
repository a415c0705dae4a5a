import json
from argparse import ArgumentParser, ArgumentTypeError
from dataclasses import replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any, get_args

from django.core.management import CommandError

from annotator.formats.reading import read_file
from annotator.formats.records import FormatError, Record
from annotator.management.accuracies import describe_gains
from annotator.management.base import HandfulCommand
from annotator.management.progress import progress_bar
from annotator.management.replays import Replays
from modeling.encoders.catalog import default_encoder
from modeling.learners import needs_vectors
from modeling.methods import DEFAULT, Method
from modeling.simulation import Document, Point, Split
from modeling.types import LabelText, Mark, Task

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
        parser.add_argument(
            "--method",
            dest="methods",
            action="append",
            type=method_named,
            metavar="METHOD",
            help="as in fasttext or head+vat+eda; repeat it to compare several",
        )
        parser.add_argument(
            "--pretrain",
            choices=["continue", "scratch"],
            help="first pretrain the encoder, or a small new one, on TRAIN's texts",
        )
        parser.add_argument("--pretrain-steps", type=whole_number, metavar="N")
        parser.add_argument(
            "--next-sentence", action="store_true", help="pretrain on this puzzle too"
        )
        parser.add_argument("--json", action="store_true", help="print JSON")
        parser.add_argument(
            "--plot",
            metavar="FILE",
            type=plot_file,
            help="draw the curves; a single method's beside that of random order",
        )

    def handle(self, *, task: Task, **options: Any) -> None:
        methods = list(dict.fromkeys(options["methods"] or [DEFAULT]))
        for method in methods:
            try:
                method.check(task)
            except ValueError as error:
                raise CommandError(error) from None
        if not options["pretrain"] and (
            options["pretrain_steps"] or options["next_sentence"]
        ):
            raise CommandError("--pretrain-steps and --next-sentence need --pretrain.")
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
        texts = [each.text for each in train_documents]
        encoder = options["encoder"] or default_encoder(
            task, texts, options["language"]
        )
        unit = "Words read" if task == "spans" else "Labels"
        with TemporaryDirectory(prefix="handful-") as local:
            if options["pretrain"]:
                encoder = self.pretrained(texts, encoder, Path(local), options)
            if needs_vectors(task):
                train = encoded(train, encoder, "Encoding TRAIN")
                test = encoded(test, encoder, "Encoding TEST")
            replays = Replays(
                task, labels, train, test, encoder, options["budgets"], options["seed"]
            )
            curves = {method: replays.curve(method) for method in methods}
            self.report(curves, unit, as_json=options["json"])
            if options["plot"]:
                lines = {method.title: points for method, points in curves.items()}
                if len(methods) == 1:
                    lines["Random order"] = replays.curve(methods[0], at_random=True)
                plot(lines, unit, options["plot"])

    def pretrained(
        self, texts: list[str], encoder: str, local: Path, options: dict[str, Any]
    ) -> str:
        from modeling.pretraining.corpus import Corpus, TooLittleText
        from modeling.pretraining.training import Pretrainer

        try:
            corpus = Corpus.of(Random(options["seed"]).sample(texts, len(texts)))
        except TooLittleText as error:
            raise CommandError(error) from None
        trainer = Pretrainer.begin(
            corpus,
            None if options["pretrain"] == "scratch" else encoder,
            local / "start",
            next_sentence=options["next_sentence"],
            steps=options["pretrain_steps"],
            seed=options["seed"],
        )
        before = trainer.measure()
        with progress_bar("Pretraining") as progress:
            while not trainer.is_done:
                trainer.take_step()
                progress(trainer.step, trainer.plan.steps)
        self.stderr.write(describe_gains(before._asdict(), trainer.measure()._asdict()))
        trainer.save_encoder(local / "encoder")
        return str(local / "encoder")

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

    def report(
        self, curves: dict[Method, list[Point]], unit: str, *, as_json: bool
    ) -> None:
        if as_json:
            rows = {
                str(m): [p._asdict() for p in points] for m, points in curves.items()
            }
            first = next(iter(rows.values()))
            several = {"methods": rows} if len(rows) > 1 else {}
            self.stdout.write(json.dumps({"points": first, **several}))
            return
        for method, points in curves.items():
            if len(curves) > 1:
                self.stdout.write(method.title)
            self.stdout.write(f"{unit:>10}  Macro-F1  Micro-F1  Seconds a round")
            for point in points:
                self.stdout.write(
                    f"{point.spent:>10,}  {point.macro_f1:>8.3f}"
                    f"  {point.micro_f1:>8.3f}  {point.seconds:>15.1f}"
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


def method_named(text: str) -> Method:
    try:
        return Method.parse(text)
    except ValueError as error:
        raise ArgumentTypeError(error) from None


def budgets(text: str) -> list[int]:
    return [whole_number(part) for part in text.split(",")]


def plot_file(text: str) -> Path:
    path = Path(text)
    if path.suffix.lower() not in PLOT_SUFFIXES:
        raise ArgumentTypeError(f"{text} must end in {', '.join(PLOT_SUFFIXES)}")
    if not path.parent.is_dir():
        raise ArgumentTypeError(f"there is no folder {path.parent}")
    return path
