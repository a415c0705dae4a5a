import random

import pytest

from annotator.services.errors import Refused
from annotator.services.export_options import Anonymising, ExportOptions
from annotator.services.exports import request_review
from annotator.services.reviews import review as review_passage
from annotator.worker.runs import run_here
from tests.factories import answer, import_rows, make_project, make_user
from tests.file_helpers import exported, exported_rows, unzipped

pytestmark = pytest.mark.django_db


def marked(text, **mentions):
    spans = [
        {
            "start": text.index(words),
            "end": text.index(words) + len(words),
            "label": label,
        }
        for label, words in mentions.items()
    ]
    return {"text": text, "spans": spans}


@pytest.fixture
def project():
    first = marked("Anna Berg of Oslo, anna@example.org", PER="Anna Berg", LOC="Oslo")
    rows = [first | {"id": "berg.pdf", "from": "Anna Berg"}, marked("Berg rang back")]
    return make_project(rows, task="spans", labels=())


def test_documents_come_back_as_text_files_whose_names_give_nobody_away(project):
    content = exported(project, format="text", anonymising=Anonymising())

    assert unzipped(content) == {
        "000001-1.txt": b"[PER_1] of [LOC_1], [EMAIL_1]",
        "000002-2.txt": b"[PER_2] rang back",
    }


def test_chosen_types_identifiers_and_repeats_go_and_the_other_spans_move(project):
    first, second = exported_rows(project, anonymising=Anonymising(types=["PER"]))

    assert first["text"] == "[PER_1] of Oslo, [EMAIL_1]"
    assert [first["text"][s["start"] : s["end"]] for s in first["spans"]] == [
        "[PER_1]",
        "Oslo",
    ]
    assert second["text"] == "[PER_2] rang back"
    assert (first["id"], "meta" in first) == ("1", False)


@pytest.mark.parametrize("made_up", [False, True])
@pytest.mark.parametrize(
    "format", ["csv", "xlsx", "register", "brat", "huggingface", "conll"]
)
def test_no_format_lets_a_name_out(project, format, made_up):
    data = exported(project, format, anonymising=Anonymising(made_up=made_up))

    files = unzipped(data) if data.startswith(b"PK") else {"": data}
    everything = repr(files).lower()
    assert not any(
        word in everything for word in ("anna berg", "berg.", "oslo", "anna@")
    )


def test_metadata_that_is_kept_is_anonymised_too(project):
    first, _ = exported_rows(project, anonymising=Anonymising(keep_metadata=True))

    assert (first["id"], first["meta"]) == ("berg.pdf", {"from": "[PER_1]"})


def test_what_one_person_marked_inside_a_word_is_hidden_in_anothers_row():
    project = make_project(["Signed byBerg"], task="spans", labels=["PER"])
    passage = project.passages.get()
    answer(passage, make_user(project), ("PER", 9, 13))
    review_passage(passage, make_user(project), [])

    rows = exported_rows(project, each_answer=True, anonymising=Anonymising())

    assert [row["text"] for row in rows] == ["Signed by[PER_1]"] * 2


def test_unread_text_does_not_leave_without_a_model(project):
    import_rows(project, ["Ola Nord wrote"])

    with pytest.raises(Refused, match="unread, and there is no model"):
        exported(project, everything=True, anonymising=Anonymising())


@pytest.mark.parametrize("format", ["spreadsheet", "archive"])
def test_what_cannot_be_anonymised_is_refused(project, format):
    with pytest.raises(Refused):
        exported(project, format, anonymising=Anonymising())


def test_a_project_without_spans_hides_identifiers_and_listed_words():
    project = make_project(["Ask Anna on +1 202 555 0143, anna"])

    [row] = exported_rows(
        project, everything=True, anonymising=Anonymising(hide=["Anna"])
    )

    assert row["text"] == "Ask [HIDDEN_1] on [PHONE_1], [HIDDEN_1]"


def review(project, **hiding):
    options = ExportOptions(everything=True, anonymising=Anonymising(**hiding))
    job = request_review(project, options)
    return run_here(project, job.kind, subject=job.subject)


@pytest.mark.django_db(transaction=True)
def test_the_tagger_hides_unread_names_and_its_recall_is_measured():
    rng = random.Random(0)
    names = ["".join(rng.choices("bdklmnaeiou", k=7)).title() for _ in range(240)]
    rows = [marked(f"A letter from {name} came today", PER=name) for name in names]
    project = make_project(rows, task="spans", labels=(), reserve=True)
    assert review(project)["recall"] is None
    letter = {"text": "A letter from Zorbek came today", "from": "Zorbek"}
    import_rows(project, [letter, "We Shipped the box"])
    run_here(project, "round")

    result = review(project)
    hiding = Anonymising(keep_metadata=True)
    *_, unread, _ = exported_rows(project, everything=True, anonymising=hiding)

    assert unread["text"] == "A letter from [PER_241] came today"
    assert unread["meta"] == {"from": "[PER_241]"}
    assert unread["spans"] is None
    assert result["recall"]["hidden"] == result["recall"]["mentions"] == 40
    assert "100% (95% interval 91–100%)" in result["claim"]
    # The sample's own answers never help to find its names.
    assert review(project, keep=names)["recall"]["hidden"] == 0
