"""Store a small installation with the code in the current folder, as NAME.zip.

    python tests/releases/store.py NAME

It holds a data folder, an exported model and an archive of each project, a backup
made when there was only the first, and what that code read from them. Every text is
one of the app's samples.
"""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

HERE = Path(__file__).resolve().parent
ANSWERED = 48
# Between them, they write every kind of file that a model of the toolbox has.
METHODS = {
    "classify": ["frozen-bert", "bert", "head+pi+eda"],
    "multilabel": ["pretrained-hierarchical", "hierarchical-relation", "fasttext"],
    "spans": [],
}


def main(name):
    sys.path.insert(0, str(Path.cwd()))
    with TemporaryDirectory(prefix="handful-") as scratch:
        root = Path(scratch)
        os.environ.pop("DATABASE_URL", None)
        os.environ.pop("STORAGE_URL", None)
        os.environ |= {
            "HANDFUL_DATA": str(root / "data"),
            "HANDFUL_SECRET_KEY": "So that no key is stored.",
            "DJANGO_SETTINGS_MODULE": "annotator.settings",
            "PYTHONPATH": str(Path.cwd()),
        }
        import django

        import annotator
        import modeling

        for package in annotator, modeling:
            assert Path(package.__file__).parents[1] == Path.cwd(), package.__file__
        django.setup()
        fill(root)
        contents = subprocess.check_output([sys.executable, HERE / "contents.py"])
        (root / "contents.json").write_bytes(contents)
        pack(root, HERE / f"{name}.zip")


def fill(root):
    from django.core.management import call_command
    from django.db import connection

    from annotator.models import Job, User

    call_command("migrate", verbosity=0)
    # With no password, nobody can sign in to these.
    lead = User.objects.create_superuser("lead")
    member = User.objects.create_user("member")
    for kind in ANSWERS:
        project = labelled_project(kind, lead, member)
        if kind == "classify":
            experiment(project, lead)
        else:
            train(project, root)
        train_by_methods(project, lead)
        archive = root / f"{kind}.handful.zip"
        call_command("export", project.name, format="archive", output=archive)
        call_command("export_model", project.name, output=root / f"{kind}-model")
        Job.objects.filter(finished_at=None).delete()
        if kind == "classify":
            call_command("backup", root / "installation.zip")
    connection.cursor().execute("VACUUM")
    connection.close()


def labelled_project(kind, lead, member):
    from annotator.models import Role, Rule
    from annotator.services.comments import add_comment
    from annotator.services.guidelines import write_guidelines
    from annotator.services.known_answers import make_known
    from annotator.services.labels import add_labels
    from annotator.services.relabelling import delete_label
    from annotator.services.reviews import review
    from annotator.services.rules import save_rule
    from annotator.services.samples import create_sample
    from annotator.services.targets import set_target
    from annotator.worker.runs import run_here
    from tests.factories import answer, marks

    project = create_sample(kind, lead=lead)
    project.memberships.create(user=member, role=Role.ANNOTATOR)
    run_here(project, "import", subject=project.imports.get().pk)
    run_here(project, "index", subject=project.imports.get().pk)
    passages = list(project.passages.order_by("pk")[: ANSWERED + 1])
    truth = [ANSWERS[kind](passage.text) for passage in passages]
    answer(passages[0], member)  # Corrected below.
    answer(passages.pop(), member, skipped=True)
    for passage, labels in zip(passages, truth, strict=False):
        answer(passage, member, *labels, seconds=3)
    review(passages[1], lead, marks(project, *truth[1]))
    make_known(passages[1], by=lead)
    add_comment(passages[2], member, "Not sure of this one ✋", flag=True)
    write_guidelines(project, lead, "# Rules\n\nRead *all* of the text.")
    set_target(project, "macro_f1", 0.9)
    add_labels(project, ["Unused"])
    delete_label(project.labels.get(name="Unused"), lead, answers=0)
    if kind == "spans":
        rule = Rule(project=project, kind=Rule.Kind.WORDS)
        save_rule(rule, label=project.labels.first(), text="Bergen\nGdańsk", by=lead)
    return project


def experiment(project, lead):
    """Pretrain an encoder and use it, compare two methods, and leave a checkpoint."""
    from annotator.services import experiments, pretraining
    from annotator.services.comparisons import start_comparison
    from annotator.worker.runs import run_here

    def pretrain():
        work = pretraining.plan_pretraining(project, from_scratch=True, steps=3)
        tiny = {"WIDTH": 8, "LAYERS": 1, "HEADS": 1, "MOST_PIECES": 400}
        with mock.patch.multiple("modeling.pretraining.small", **tiny):
            run_here(project, work.KIND, subject=work.pk)
        work.refresh_from_db()
        return work

    pretraining.switch_encoder(project, pretrain().encoder, by=lead)
    run_here(project, "encode")
    project.refresh_from_db()
    comparison = start_comparison(project, ["head"])
    run_here(project, comparison.KIND, subject=comparison.pk)
    with mock.patch.multiple(
        "annotator.worker.pretraining",
        SHORTEST_SLICE=0,
        others_are_waiting=lambda run: True,
    ):
        experiments.cancel(pretrain())


def train(project, root):
    """By the default method, through an encoder of the project's own."""
    from annotator.models import Project
    from annotator.worker.encoders import store_encoder
    from annotator.worker.runs import run_here

    tiny = tiny_encoder(project.items.values_list("text", flat=True), root / "tiny")
    Project.objects.filter(pk=project.pk).update(
        tuned_encoder=store_encoder(project, tiny)
    )
    shutil.rmtree(tiny)
    run_here(project, "encode")
    run_here(project, "round")


def train_by_methods(project, lead):
    from annotator.services.methods import change_method, parts_of
    from annotator.worker.runs import run_here

    for method in METHODS[project.kind]:
        project.refresh_from_db()
        change_method(project, method, by=lead)
        run_here(project, "fit" if parts_of(project).slow else "round")


def tiny_encoder(texts, folder):
    """Untrained, and stored as a fine-tuned one is, so that the files stay small."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    words = sorted(set(re.findall(r"\w+|\S", " ".join(texts))))
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=128,
    )
    BertModel(config).save_pretrained(folder)
    return folder


def message_labels(text):
    from annotator.samples import messages

    return [list(messages.LABELS)[messages.texts().index(text) % 4]]  # They take turns.


def review_labels(text):
    from annotator.samples.reviews import _REMARKS, LABELS

    topics = zip(LABELS, _REMARKS, strict=True)
    return [name for name, remarks in topics if any(r in text for r in remarks)]


def notice_spans(text):
    from annotator.samples.deliveries import _MONTHS, _PLACES

    month = "|".join(_MONTHS)
    patterns = {
        "Place": "|".join(_PLACES),
        "Date": rf"\d+ (?:{month})(?: 2026)?|(?:{month}) \d+",
        "Amount": r"[€$]\d+(?:,\d+)?|\d+(?:,\d+)? euros",
    }
    return [
        (name, *found.span())
        for name, pattern in patterns.items()
        for found in re.finditer(pattern, text)
    ]


ANSWERS = {
    "classify": message_labels,
    "multilabel": review_labels,
    "spans": notice_spans,
}


def pack(root, target):
    for pattern in "broker.*", "*.lock":
        for path in (root / "data").glob(pattern):
            path.unlink()
    with zipfile.ZipFile(target, "x", zipfile.ZIP_DEFLATED) as packed:
        for path in sorted(filter(Path.is_file, root.rglob("*"))):
            packed.write(path, path.relative_to(root))
    print(f"{target}: {target.stat().st_size:,} bytes")


if __name__ == "__main__":
    main(*sys.argv[1:])
