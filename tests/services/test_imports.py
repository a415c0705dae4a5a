import csv
import io
import json

import pytest
from django.core.files.base import ContentFile

from annotator.formats.options import ReadOptions
from annotator.models import Item
from annotator.services import imports, undoing
from annotator.services.errors import Refused
from annotator.services.import_previews import guess_task
from annotator.services.status import progress_of
from annotator.worker import imports as import_job
from annotator.worker.runs import run_here
from tests.factories import answer, make_project, make_user
from tests.file_helpers import exported, exported_rows, import_file, passage_of
from tests.formats.reading_helpers import zip_of

pytestmark = pytest.mark.django_db

SHEET = "id,text,label\n007,Late,late\n8,Bent,damage\n9,Unread,\n"


@pytest.fixture
def project():
    return make_project(labels=())


def labels_of(project):
    return [row["labels"] for row in exported_rows(project, everything=True)]


def undo(origin):
    return run_here(origin.project, "undo-import", subject=origin.pk)


def test_imported_labels_count_with_no_further_step(project):
    import_file(project, SHEET)

    assert exported_rows(project) == [
        {"id": "007", "text": "Late", "labels": ["late"]},
        {"id": "8", "text": "Bent", "labels": ["damage"]},
    ]
    assert len(exported_rows(project, everything=True)) == 3
    progress = progress_of(project)
    assert (progress.labelled, progress.total) == (2, 3)


def test_a_file_that_breaks_late_leaves_nothing_behind(project, monkeypatch):
    monkeypatch.setattr(import_job, "CHUNK_ROWS", 100)
    content = "text,label\n" + "Fine,new\n" * 500 + '"Never closed,a\nLost,a\n'

    with pytest.raises(Refused, match="line 502"):
        import_file(project, content)

    assert not (project.items.exists() or project.labels.exists())


def test_an_import_is_hidden_until_it_is_whole(project, monkeypatch):
    monkeypatch.setattr(import_job, "CHUNK_ROWS", 1)
    file = ContentFile(SHEET.encode(), name="a.csv")
    origin = imports.receive_files(project, [file], author=None)
    seen = []

    def look(*_):
        seen.append((project.items.count(), Item.objects.published().count()))

    run_here(project, "import", subject=origin.pk, watcher=look)

    assert seen == [(0, 0), (1, 0), (2, 0), (3, 0)]


def test_the_report_lists_every_row_left_out(project):
    origin = import_file(project, "text,label\nFine,a\n" + ",a\n" * 150)

    with imports.left_out_file(origin) as file:
        rows = list(csv.reader(io.StringIO(file.read().decode())))
    assert (origin.item_count, origin.report["left_out_count"]) == (1, 150)
    assert rows[-1][:3] == ["a.csv", "152", "it has no text"]
    assert len(rows) == 151


def test_a_file_with_no_good_row_is_refused_with_the_first_reason(project):
    with pytest.raises(Refused, match=r"line 2: it has no text.*All 2 rows"):
        import_file(project, "text,label\n,a\n,b\n")


@pytest.mark.parametrize(
    "content",
    [SHEET, "text,label\nYes,a\nYes,b\nYes,\nNo,\n", "text,shop\nHi,1\nHi,2\n"],
)
def test_importing_a_file_or_its_export_again_changes_nothing(project, content):
    import_file(project, content)
    before = exported(project, everything=True)

    again = import_file(project, content)
    import_file(project, before, "export.jsonl")
    import_file(project, exported(project, "csv", everything=True))

    assert exported(project, everything=True) == before
    assert (again.item_count, again.report["left_out"]) == (0, [])
    assert again.report["already_here"] == content.count("\n") - 1


def test_the_same_words_from_another_row_are_a_new_item(project):
    import_file(project, "id,text\n1,Thanks\n")
    import_file(project, "text,shop\nHello,Riga\n")

    by_id = import_file(project, "id,text\n1,Thanks\n2,Thanks\n")
    by_column = import_file(project, "text,shop\nHello,Riga\nHello,Oslo\n")

    assert (by_id.item_count, by_column.item_count) == (1, 1)


def test_a_file_labels_items_that_had_none_and_overrules_nobody(project):
    import_file(project, SHEET)

    origin = import_file(project, "id,text,label\n8,Bent,late\n9,Unread,praise\n")

    assert labels_of(project) == [["late"], ["damage"], ["praise"]]
    assert origin.report["newly_labelled"] == 1
    assert (
        "line 2: this item is already here with another" in origin.report["left_out"][0]
    )
    undo(origin)
    assert labels_of(project) == [["late"], ["damage"], None]
    assert not project.labels.filter(name="praise").exists()


def test_the_files_of_doccanos_annotators_make_one_set_of_items(project):
    def row(number, labels):
        return f'{{"id":{number},"text":"T{number}","label":{labels},"Comments":[]}}\n'

    files = {
        "ann.jsonl": row(1, '["a"]') + row(2, "[]"),
        "bo.jsonl": row(1, "[]") + row(2, '["b"]'),
    }

    import_file(project, zip_of(files), "a.zip")

    assert labels_of(project) == [["a"], ["b"]]


def test_a_text_file_chosen_after_a_word_file_is_one_document_too(project):
    xml = '<w:body xmlns:w="urn:w"><w:p><w:r><w:t>A ruling</w:t></w:r></w:p></w:body>'
    files = [
        ContentFile(zip_of({"word/document.xml": xml}), name="a.docx"),
        ContentFile(b"Another\nruling", name="b.txt"),
    ]

    origin = imports.receive_files(project, files, author=None, options=ReadOptions())
    run_here(project, "import", subject=origin.pk)

    texts = [row["text"] for row in exported_rows(project, everything=True)]
    assert texts == ["A ruling", "Another\nruling"]


def test_undo_keeps_only_what_someone_has_answered_since(project):
    origin = import_file(project, SHEET)
    answer(passage_of(project, "Unread"), make_user(project), "late")

    assert undo(origin) == {"removed": 2, "kept": 1}

    assert [row["text"] for row in exported_rows(project, everything=True)] == [
        "Unread"
    ]
    assert [label.name for label in project.labels.all()] == ["late"]
    assert progress_of(project).total == 1
    assert import_file(project, SHEET).item_count == 2


def test_spans_and_what_was_read_survive_being_cut_into_passages():
    project = make_project(task="spans", labels=())
    text = "The parcel for Oslo came two days late and it was badly dented. " * 12
    spans = [
        {"start": 15, "end": 19, "label": "LOC"},
        {"start": 120, "end": 140, "label": "X"},
    ]
    row = {"id": "1", "text": text, "spans": spans, "read": [[0, 200]]}

    import_file(project, json.dumps(row), "a.jsonl")

    assert project.passages.count() > 2
    assert exported_rows(project) == [row]


@pytest.mark.parametrize(
    ("content", "name", "task"),
    [
        ('text,label\nRed,"colour, size"\n', "a.csv", "classify"),
        ('{"text": "Red", "labels": ["a", "b"]}', "a.jsonl", "multilabel"),
        ("In O\nOslo B-LOC\n", "a.conll", "spans"),
        ("id,text,label,Comments\n1,Red,a#b,\n", "a.csv", "multilabel"),
        ("Only text\n", "a.txt", "classify"),
    ],
)
def test_the_task_is_guessed_so_that_no_annotation_is_lost(content, name, task):
    assert guess_task(io.BytesIO(content.encode()), name, ReadOptions()) == task


def test_a_test_set_is_never_merged_into_the_pool(project):
    import_file(project, SHEET)
    file = ContentFile(b"id,text,label\n9,Unread,late\n", name="test.csv")
    origin = imports.receive_files(project, [file], author=None)
    project.imports.filter(pk=origin.pk).update(is_test_set=True)

    run_here(project, "import", subject=origin.pk)

    assert labels_of(project) == [["late"], ["damage"], None, ["late"]]


def test_undoing_keeps_a_label_that_the_lead_has_described():
    project = make_project(labels=())
    origin = import_file(project, "text,label\nSlow,late\nBent,damage\n")
    project.labels.filter(name="late").update(description="After the promised day")

    undoing.undo(origin)

    assert [label.name for label in project.labels.all()] == ["late"]


def test_the_models_labels_in_a_returned_sheet_do_not_come_back_as_answers():
    project = make_project(labels=())
    titles = "text,label,source,Handful label,Handful source,confidence"

    import_file(project, f"{titles}\nA,old,web,new,person,\nB,,web,late,model,0.7\n")

    assert [row["labels"] for row in exported_rows(project)] == [["new"]]
