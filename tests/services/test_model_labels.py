from annotator.services.model_labels import standing_of, the_rest
from tests.factories import answer, import_rows, make_project, make_user, numbered


def test_the_rest_is_counted_without_answered_or_hidden_passages(db):
    project = make_project([*numbered(5), {"text": "old", "labels": ["a"]}])
    for label in "ab":
        answer(project.passages.earliest("pk"), make_user(project), label)
    running = import_rows(project, [{"text": "new", "labels": ["a"]}, "newer"])
    project.imports.filter(pk=running.pk).update(published=False)

    assert standing_of(project).rest == the_rest(project).count() == 4
