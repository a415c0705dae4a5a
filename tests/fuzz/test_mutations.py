"""Valid input, changed a little, reaches deeper into a parser than noise does."""

import json
from contextlib import suppress
from functools import cache

import pytest
from django.db import transaction
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from annotator.formats.records import UNSTORABLE, FormatError
from annotator.services.errors import Refused
from annotator.services.labels import define_labels, read_pasted
from modeling.matching import PatternError, find_pattern
from tests.factories import answer, make_project, make_user
from tests.file_helpers import exported, import_file
from tests.formats.reading_helpers import read
from tests.fuzz import targets
from tests.services.test_archives import restore

patient = settings(suppress_health_check=list(HealthCheck))
SPLINTERS = [
    *(b"", b'"', b"\0", b"\xff", b"\n", b"\r", b"\t", b" ", b",", b";", b"[", b"{"),
    *(b"<", b"-", b"0", b"9" * 20, b"null", b"B-", b"\\ud83d", b"\xef\xbb\xbf"),
]


@st.composite
def mutated(draw, content):
    for _ in range(draw(st.integers(1, 3))):
        at, source = (draw(st.integers(0, len(content))) for _ in range(2))
        patch = draw(st.sampled_from([*SPLINTERS, content[source : source + 12]]))
        cut = draw(st.sampled_from([0, 1, 1, 4, 30, len(content)]))
        content = content[:at] + patch + content[at + cut :]
    return content


@cache
def files():
    return list(targets.valid_files())


@settings(patient, max_examples=400)
@given(st.data())
def test_a_changed_file_of_any_format_gives_records_or_a_refusal(data):
    name, task, content = data.draw(st.sampled_from(files()))
    members = targets.members_of(content)
    member = data.draw(st.sampled_from(sorted(members)))
    changed = data.draw(mutated(members[member]))

    targets.assert_clean(targets.with_member(members, member, changed), name, task)


@pytest.mark.parametrize(
    ("content", "name", "task"),
    [
        (b'{"text": "Oslo", "a\x01\x00": [{"id": 0}]}', "a.jsonl", "classify"),
        (b"in O\nOslo B-\x0cLOC\n\nto O\nRiga B-LOC\n", "a.conll", "spans"),
    ],
)
def test_what_coverage_guided_fuzzing_found(content, name, task):
    targets.assert_clean(content, name, task)


PATTERN_PARTS = [
    *"()[]{}|*+?.^$,-20a\\#\n 😀",
    *(r"\w", r"\b", r"\K", r"\1", r"\X", r"\p{L}", r"\p{", r"\N{", r"\L<a>", "&&"),
    *("(?i)", "(?x)", "(?r)", "(?a)", "(?L)", "(?u)", "(?V0)", "(?V1)", "(?<=", "(?="),
    *("(?P<a>", "(?R)", "(?1)", "(?(1)", "{e<=2}", "(*SKIP)", "[[:alpha:]]"),
]


@settings(patient, max_examples=500)
@given(st.lists(st.sampled_from(PATTERN_PARTS), max_size=7).map("".join))
def test_any_pattern_gives_spans_or_a_refusal(pattern):
    targets.assert_matches_or_refuses(pattern)


@pytest.mark.parametrize("pattern", ["(?x)(a{300})#\n{300}", "(?x)a{9 0 0 0 0}"])
def test_spaces_and_comments_cannot_hide_a_huge_repeat(pattern):
    with pytest.raises(PatternError, match="repeats too many times"):
        find_pattern(pattern, 1, "")


PASTED_PARTS = ["a", "A", "é", "\t", "\n", "\r", '"', " ", "\u2028", "\ufeff", "x" * 99]


@settings(patient, max_examples=100)
@given(st.lists(st.sampled_from(PASTED_PARTS), max_size=10).map("".join))
@example("a\t" + "x" * 200_000)
def test_any_pasted_list_gives_labels_or_a_refusal(db, text):
    with transaction.atomic():
        project = make_project(labels=[])
        try:
            labels = define_labels(project, None, read_pasted(text))
        except Refused as refusal:
            assert '"' in text or "quotation" not in str(refusal)
        else:
            assert all(label.name.strip("\ufeff ") == label.name for label in labels)
            assert not UNSTORABLE.search("".join(label.name for label in labels))
        transaction.set_rollback(True)


@settings(patient, max_examples=150)
@given(data=st.data())
def test_a_changed_workbook_that_was_imported_comes_back_or_is_refused(db, data):
    members = next(targets.members_of(c) for name, _, c in files() if name == "a.xlsx")
    name = data.draw(st.sampled_from([n for n in sorted(members) if "/work" in n]))
    changed = targets.with_member(members, name, data.draw(mutated(members[name])))

    with transaction.atomic():
        with suppress(Refused, FormatError):
            import_file(project := make_project(), changed, "a.xlsx")
            back = exported(project, "spreadsheet")
            assert read(back, "b.xlsx", "classify").records
        transaction.set_rollback(True)


@pytest.fixture
def archive(db):
    spans = [{"start": 0, "end": 4, "label": "a"}]
    project = make_project([{"text": "Oslo", "spans": spans}, "Riga"], task="spans")
    answer(project.passages.last(), make_user(project), ("b", 0, 4))
    project.rules.create(label=project.labels.first(), kind="pattern", text="R.")
    return targets.members_of(exported(project, "archive"))


ODD_VALUES = [None, True, -1, 0, 7, 10**18, 1.5, "", "x", "\0", [], [1], {}, {"a": 1}]


@settings(patient, max_examples=60)
@given(data=st.data())
def test_a_changed_archive_gives_a_working_project_or_a_refusal(archive, client, data):
    name = data.draw(st.sampled_from(sorted(filter(archive.get, archive))))
    first, *others = archive[name].splitlines()
    row = json.loads(first)
    fields = row.get("project") if name.endswith(".json") else row
    fields[data.draw(st.sampled_from(sorted(fields)))] = data.draw(
        st.sampled_from(ODD_VALUES)
    )
    changed = b"\n".join([json.dumps(row).encode(), *others])

    assert_restores_or_refuses(client, archive, name, changed)


@pytest.mark.parametrize(
    ("table", "change"),
    [("item", {"meta": [1]}), ("passage", {"side": 7}), ("answer", {"suggestion": 1})],
)
def test_a_value_of_the_wrong_kind_in_an_archive_is_refused(archive, table, change):
    name = f"tables/{table}.jsonl"
    rows = [json.dumps(json.loads(row) | change) for row in archive[name].splitlines()]

    with pytest.raises(Refused, match="damaged"):
        restore(targets.with_member(archive, name, "\n".join(rows)), "Copy")


def assert_restores_or_refuses(client, archive, name, changed):
    with transaction.atomic():
        try:
            project = restore(targets.with_member(archive, name, changed), "Copy")
        except Refused as refusal:
            assert "Error" not in str(refusal)
        else:
            client.force_login(make_user(is_superuser=True))
            for page in ["label/", "items/", "labels/", "imports/", "team/"]:
                assert client.get(f"/projects/{project.pk}/{page}").status_code == 200
            with suppress(Refused):
                exported(project, everything=True)
        transaction.set_rollback(True)
