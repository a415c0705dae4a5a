import gzip

import openpyxl
import pytest
from django.core.management import CommandError, call_command

from annotator.models import Project
from tests.file_helpers import exported_rows

pytestmark = pytest.mark.django_db


@pytest.fixture
def handful(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        call_command(*arguments)
        return capsys.readouterr()

    return run


def test_import_says_what_it_chose_and_left_out(handful, tmp_path):
    (tmp_path / "a.csv").write_text("Note;Label\nIt is bent;damage\n;late\n")

    said = handful("import", "Mail", "a.csv")

    assert said.out == "Imported 1 item into “Mail” (1 with labels, 1 left out).\n"
    assert "Took the text from “Note”, labels from “Label”." in said.err
    assert "a.csv, line 3: it has no text." in said.err


def test_a_refused_file_leaves_no_project(handful, tmp_path):
    (tmp_path / "a.csv").write_text("text\nFine\n")

    with pytest.raises(CommandError, match="no column “body”"):
        handful("import", "Mail", "a.csv", "--text-column", "body")

    assert not Project.objects.exists()


def test_a_folder_is_labelled_by_its_subfolders(handful, tmp_path):
    for label in ("late", "damage"):
        (tmp_path / "mail" / label).mkdir(parents=True)
        (tmp_path / "mail" / label / "1.txt").write_text(f"About\n{label}")

    handful("import", "Mail", "mail", "--folder-labels")

    assert [(r["id"], r["labels"]) for r in exported_rows(Project.objects.get())] == [
        ("damage/1.txt", ["damage"]),
        ("late/1.txt", ["late"]),
    ]


@pytest.mark.parametrize("files", [["a.ann"], ["a.txt"], ["a.txt", "a.ann"]])
def test_either_half_of_a_brat_pair_brings_the_other(handful, tmp_path, files):
    (tmp_path / "a.txt").write_text("To:\nOslo")
    (tmp_path / "a.ann").write_text("T1\tLOC 4 8\tOslo\n")

    handful("import", "Places", *files)

    [row] = exported_rows(Project.objects.get())
    assert row["spans"] == [{"start": 4, "end": 8, "label": "LOC"}]


def test_export_follows_the_files_suffix_and_an_archive_is_restored(handful, tmp_path):
    (tmp_path / "a.csv").write_text("id,text,label\n1,Late,late\n")
    handful("import", "Mail", "a.csv")

    handful("export", "Mail", "-o", "out.csv")
    handful("export", "Mail", "--format", "archive", "-o", "mail.zip")
    handful("restore", "mail.zip", "--name", "Copy")

    assert (tmp_path / "out.csv").read_text(
        "utf-8-sig"
    ) == "id,text,label\n1,Late,late\n"
    assert (
        handful("export", "Copy").out == '{"id":"1","text":"Late","labels":["late"]}\n'
    )
    with pytest.raises(CommandError, match="--made-up needs --anonymise"):
        handful("export", "Mail", "--made-up")


@pytest.mark.parametrize(
    ("content", "task"),
    [
        ("text,late,bent\nA,1,1\nB,0,1\n", "multilabel"),
        ("text,late,bent\nA,1,0\nB,0,1\n", "classify"),
        ("text,labels\nA,late; bent\nB,late\nC,bent\n", "multilabel"),
        ('text,label\nA,"colour, size"\nB,size\n', "classify"),
    ],
)
def test_a_new_project_is_of_the_kind_that_the_labels_need(
    handful, tmp_path, content, task
):
    (tmp_path / "a.csv").write_text(content)

    handful("import", "Mail", "a.csv")

    assert Project.objects.get().task == task


def test_several_label_columns_can_be_named(handful, tmp_path):
    (tmp_path / "a.csv").write_text("text,late,bent,vip\nA,1,1,1\n")

    handful("import", "Mail", "a.csv", "--label-column=late", "--label-column=bent")

    [row] = exported_rows(Project.objects.get())
    assert (row["labels"], row["meta"]) == (["late", "bent"], {"vip": "1"})


def test_an_export_named_gz_is_gzipped(handful, tmp_path):
    (tmp_path / "a.csv").write_text("id,text,label\n1,Late,late\n")
    handful("import", "Mail", "a.csv")

    handful("export", "Mail", "-o", "out.csv.gz")

    table = gzip.decompress((tmp_path / "out.csv.gz").read_bytes())
    assert table.endswith(b"1,Late,late\r\n")


def test_a_workbook_with_macros_is_not_saved_under_a_name_that_excel_refuses(
    handful, tmp_path
):
    (book := openpyxl.Workbook()).active.append(["text"])
    book.active.append(["It is bent"])
    book.save(tmp_path / "a.xlsm")
    handful("import", "Mail", "a.xlsm")

    with pytest.raises(CommandError, match=r"Name the file \.xlsm"):
        handful("export", "Mail", "--format", "spreadsheet", "-o", "out.xlsx")
    handful("export", "Mail", "--format", "spreadsheet", "-o", "out.xlsm")

    assert [path.name for path in tmp_path.glob("out*")] == ["out.xlsm"]
