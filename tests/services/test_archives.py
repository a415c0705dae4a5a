import pytest
from django.core.files.base import ContentFile

from annotator.models import Guidelines, Project, User
from annotator.services.archives import receive_archive
from annotator.services.errors import Refused
from annotator.services.projects import delete_project
from annotator.worker.runs import run_here
from tests.factories import answer, make_project, make_user
from tests.file_helpers import exported, import_file, passage_of, unzipped
from tests.formats.reading_helpers import zip_of

pytestmark = pytest.mark.django_db


def restore(data, name=""):
    file = ContentFile(data, name="a.handful.zip")
    project, subject = receive_archive(file, lead=None, name=name)
    run_here(project, "restore", subject=subject)
    return project


@pytest.fixture
def project():
    project = make_project()
    import_file(project, "id,text,label,shop\n1,Late 😀,late,Riga\n2,Bent,,\n3,New,,\n")
    ann = make_user(project, username="ann")
    answer(passage_of(project, "Bent"), ann, "a", seconds=2.5)
    answer(passage_of(project, "Bent"), ann, "b")
    project.labels.filter(name="a").update(description="The first")
    Guidelines.objects.create(project=project, markdown="# Read twice")
    return project


def everything_in(project):
    history = project.answers.order_by("pk").values_list(
        "author__username",
        "marks__label__name",
        "seconds",
        "created_at",
        "superseded_at",
    )
    return [
        project.name,
        exported(project, everything=True),
        exported(project, each_answer=True),
        exported(project, "spreadsheet"),
        list(history),
        list(project.labels.values_list("name", "description", "hue")),
        list(project.passages.order_by("pk").values_list("side", "draw", "missing")),
        project.guidelines.markdown,
    ]


def test_a_project_arrives_whole_where_nobody_knows_its_people(project):
    before, archive = everything_in(project), exported(project, "archive")
    delete_project(project)
    User.objects.all().delete()
    make_project(["Another project takes the next ids"])

    moved = restore(archive)

    assert everything_in(moved) == before
    ann = User.objects.get(username="ann")
    assert not (ann.is_active or ann.has_usable_password())
    assert import_file(moved, "id,text\n2,Bent\n").item_count == 0


def test_rules_and_the_history_of_changes_travel_too(project):
    project.rules.create(label=project.labels.get(name="b"), kind="words", text="bent")

    moved = restore(exported(project, "archive"), "Copy")

    assert moved.rules.get().label == moved.labels.get(name="b")
    assert "imported 3 items from “a.csv”" in [
        event.text for event in moved.events.all()
    ]


def test_an_archive_holds_no_password(project):
    files = unzipped(exported(project, "archive"))

    assert User.objects.get().password.encode() not in b"".join(files.values())


def test_a_damaged_archive_leaves_no_rows(project):
    files = unzipped(exported(project, "archive"))
    files["tables/label.jsonl"] = b""

    with pytest.raises(Refused, match="damaged"):
        restore(zip_of(files), "Copy")

    assert not Project.objects.get(name="Copy").items.exists()


def test_another_zip_or_a_taken_name_is_refused(project):
    with pytest.raises(Refused, match="not a project archive"):
        restore(zip_of({"a.txt": "Hello"}))
    with pytest.raises(Refused, match="Choose another name"):
        restore(exported(project, "archive"))
