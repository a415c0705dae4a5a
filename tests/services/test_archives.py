import pytest
from django.apps import apps
from django.core.files.base import ContentFile

from annotator.models import Guidelines, Project, Role, Side, Source, Target, User
from annotator.services.archives import SETTINGS, TABLES, receive_archive
from annotator.services.comments import add_comment
from annotator.services.errors import Refused
from annotator.services.known_answers import make_known
from annotator.services.projects import delete_project
from annotator.services.relabelling import send_back
from annotator.services.reviews import review
from annotator.services.sharing import assign
from annotator.services.targets import set_target
from annotator.worker.runs import run_here
from tests.factories import answer, import_rows, make_project, make_user, marks
from tests.file_helpers import exported, import_file, passage_of, unzipped
from tests.formats.reading_helpers import zip_of

pytestmark = pytest.mark.django_db


LEFT_BEHIND = {
    "the installation's own": "User ApiToken Identity Membership Invitation Worker",
    "its processes' own": "BackupHold Deletion RequestCount",
    "work in hand": "Job Lease Offer LabelSearch BulkChange Pretraining Comparison Fit",
    "worked out again": "ModelVersion VectorShard HeldOutPredictions Scorecard Suspect "
    "PoolFile TeamReport",
}
SETTINGS_LEFT_BEHIND = {
    "the installation's own": "id created_at wanted_encoder method_options",
    "worked out again": "reserved_every needs_second_label encoder tuned_encoder "
    "tuned_on",
}


def test_every_table_is_carried_or_left_behind_for_a_reason():
    tables = [model.__name__ for model in apps.get_app_config("annotator").get_models()]
    carried = [model.__name__ for model in (Project, *TABLES)]

    assert sorted(tables) == sorted(carried + " ".join(LEFT_BEHIND.values()).split())


def test_every_setting_is_carried_or_left_behind_for_a_reason():
    fields = [field.name for field in Project._meta.concrete_fields]
    left = " ".join(SETTINGS_LEFT_BEHIND.values()).split()

    assert sorted(fields) == sorted([*SETTINGS, *left])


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


def rows_of(project):
    """Every carried row, with each link spelt as its target's place in its table."""
    found = {}
    for model, path in TABLES.items():
        own = {f"{path}__in": project.imports.all()} if path else {"project": project}
        found[model] = list(model.objects.filter(**own).order_by("pk"))

    def value(row, field):
        plain = getattr(row, field.attname)
        if plain and field.related_model in found:
            return [other.pk for other in found[field.related_model]].index(plain)
        return plain

    return {
        model.__name__: [
            {
                field.name: value(row, field)
                for field in model._meta.concrete_fields
                if field.name not in ("id", "project", "files", "change")
            }
            for row in rows
        ]
        for model, rows in found.items()
    }


def test_every_field_of_a_much_used_project_arrives(project):
    lead = make_user(project, Role.LEAD)
    bent, new = passage_of(project, "Bent"), passage_of(project, "New")
    project.labels.filter(name="a").update(key="A", group="First")
    project.rules.create(label=project.labels.get(name="b"), kind="words", text="bent")
    review(bent, lead, marks(project, "a"))
    make_known(passage_of(project, "Bent"), by=lead)
    add_comment(new, lead, "Unclear", flag=True)
    set_target(project, Target.Metric.MACRO, 0.8)
    new.answers.create(project=project, source=Source.MODEL)
    import_rows(project, [{"text": "Held out", "label": "b"}], is_test_set=True)
    send_back(project.labels.get(name="late"), lead, ["very late"])
    before = rows_of(project)
    assert all(before.values()), "Give each carried table a row above."
    assert project.passages.exclude(sent_back=None).exists()

    assert rows_of(restore(exported(project, "archive"), "Copy")) == before


def test_items_are_not_kept_for_people_who_stay_behind(project):
    project.passages.update(side=Side.POOL)
    ann = User.objects.get(username="ann")
    assign(project, ann, by=ann)

    moved = restore(exported(project, "archive"), "Copy")

    assert not moved.passages.exclude(assignee=None).exists()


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
