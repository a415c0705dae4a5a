"""What only a very large project meets, with the limits lowered to suit a small one."""

from pathlib import Path

import numpy as np
import pytest
from django.core.files.storage import default_storage

from annotator.models import Job, Project, Side
from annotator.services import catalogue, search_indexes, undoing
from annotator.services.caching import Latest
from annotator.services.exploring import Query, find_passages
from annotator.services.pool_files import latest_table
from annotator.worker import duplicates, encoding, likeness, vectors, working_sample
from annotator.worker.runs import Run, claim_next, run_here, work_through
from annotator.worker.vectors import StoredVectors, save_shard
from annotator.worker.workspace import workspace_of
from tests.factories import answer, import_rows, make_project, numbered
from tests.worker.conftest import LABELS

pytestmark = pytest.mark.django_db


@pytest.fixture
def sampled(monkeypatch):
    limits = {"LARGEST_WHOLE_POOL": 50, "SAMPLED": 10, "NEXT_AT_RANDOM": 2}
    for name, value in limits.items():
        monkeypatch.setattr(working_sample, name, value)


def labelled_ids(project):
    return set(project.passages.exclude(final=None).values_list("pk", flat=True))


def test_a_round_learns_from_every_answer_and_a_sample_of_the_rest(
    inbox, lead, sampled
):
    run_here(inbox, "round")
    workspace = workspace_of(inbox)
    assert labelled_ids(inbox) < set(workspace.ids)
    assert 24 + 10 <= len(workspace.ids) <= 24 + 12

    answer(inbox.leases.get(rank=0).passage, lead, LABELS[0])
    assert workspace_of(inbox) is workspace

    answer(inbox.passages.exclude(pk__in=workspace.ids).first(), lead, LABELS[1])
    run_here(inbox, "round")
    assert inbox.versions.latest().trained_on == 26


def test_the_sample_is_drawn_again_as_answers_come(inbox, sampled):
    seen = set()
    for _ in range(60):
        inbox.answers_given += working_sample.ANSWERS_A_SAMPLE
        seen.update(workspace_of(inbox).ids)

    assert len(seen) == inbox.passages.count()


def test_a_sample_holds_nothing_reserved_and_all_the_pool_is_predicted(lead, sampled):
    rows = [{"text": f"{name} {n}", "labels": [name]} for n in "xyz" for name in "ab"]
    project = make_project([*rows, *numbered(100)], reserve=True)
    pool = set(project.passages.filter(side=Side.POOL).values_list("pk", flat=True))

    run_here(project, "round")
    run_here(project, "preview")

    assert set(workspace_of(project).ids) < pool
    assert set(latest_table(project, "preview")["passage"]) == pool


def test_of_too_many_labels_those_that_people_gave_are_learnt(lead, sampled):
    rows = [{"text": text, "labels": ["a"]} for text in numbered(60)]
    project = make_project([*rows, "one more"])
    answer(own := project.passages.get(final=None), lead, "b")

    training = working_sample.learnt_passages(project)

    assert training.count() == 50
    assert own in training


def test_vectors_are_found_in_shards_that_do_not_fit_in_memory(monkeypatch):
    monkeypatch.setattr(vectors, "BYTES_HELD", 0)
    project = make_project()
    for ids in [7, 8], [1, 3], [3, 5]:
        save_shard(project, "e", ids, np.outer(ids, [1, -1]))

    stored = StoredVectors(project, "e")

    assert stored.ids.tolist() == [1, 3, 5, 7, 8]
    assert stored.of([8, 1, 5, 3]).tolist() == [[8, -8], [1, -1], [5, -5], [3, -3]]
    assert stored.of([1, 2]) is stored.of([9]) is None


def test_workers_share_the_encoding_and_the_encoder_serves_once_all_is_done(
    inbox, monkeypatch
):
    monkeypatch.setattr(encoding, "SHARD", 40)
    planning = Run(claim_next("slow"))
    planning.in_worker = True
    planning.execute()
    here = claim_next("slow")
    assert claim_next("slow", beside=[here]) is None
    elsewhere = claim_next("slow")
    assert (here.kind, elsewhere.kind) == ("encode-shard", "encode-shard")

    Run(elsewhere).execute()
    work_through("slow")
    inbox.refresh_from_db()
    assert (inbox.shards.count(), inbox.encoder) == (2, "")

    Run(here).execute()
    work_through("slow")
    inbox.refresh_from_db()
    assert inbox.shards.count() == 3
    assert len(StoredVectors(inbox, inbox.encoder).ids) == inbox.passages.count()
    assert not inbox.jobs.filter(state=Job.State.FAILED).exists()


def test_a_command_encodes_everything_itself(inbox, monkeypatch):
    monkeypatch.setattr(encoding, "SHARD", 40)

    run_here(inbox, "encode")

    inbox.refresh_from_db()
    assert len(StoredVectors(inbox, inbox.encoder).ids) == inbox.passages.count()


@pytest.fixture
def found(monkeypatch):
    """Counts what a search finds in a process that has just started."""
    monkeypatch.setattr(search_indexes, "LARGE", 10)

    def count(project, **query):
        monkeypatch.setattr(catalogue, "_catalogues", Latest(owners=1))
        return len(find_passages(project, Query(**query)).ids)

    return count


def test_a_search_reads_a_large_imports_index_and_not_its_texts(found):
    project = make_project([{"text": text, "kind": "old"} for text in numbered(12)])
    work_through("interactive")
    project.items.update(text="-" * 7, meta={})
    import_rows(project, ["text 1 again"])

    assert found(project, text='"xt 1"') == 4
    assert found(project, column=("Kind", "OLD")) == 12
    assert not project.jobs.filter(kind="index", state=Job.State.QUEUED).exists()


def test_a_damaged_index_loses_no_result_and_is_made_again(found):
    project = make_project(numbered(12))
    work_through("interactive")
    for file in project.pool_files.all():
        Path(default_storage.path(file.path)).write_bytes(b"damaged")

    assert found(project, text="text") == 12
    assert project.jobs.filter(kind="index", state=Job.State.QUEUED).exists()


def test_an_undone_import_leaves_no_word_behind(found):
    project = make_project(numbered(12))
    work_through("interactive")
    paths = list(project.pool_files.values_list("path", flat=True))
    assert len(find_passages(project, Query(text="text")).ids) == 12

    undoing.undo(project.imports.get())

    assert len(find_passages(project, Query(text="text")).ids) == 0
    assert paths and not any(map(default_storage.exists, paths))


def similar(project, *, text="", passage=None):
    return run_here(project, "similar", options={"text": text, "passage": passage})


def test_a_search_by_meaning_ranks_all_vectors_though_few_are_in_memory(monkeypatch):
    monkeypatch.setattr(vectors, "BYTES_HELD", 0)
    project = make_project(numbered(12))
    Project.objects.update(encoder="made up")
    ids = np.sort(project.passages.values_list("pk", flat=True))
    angles = np.linspace(0, 1.5, len(ids))
    on_a_circle = np.column_stack([np.cos(angles), np.sin(angles)])
    for rows in np.array_split(np.random.default_rng(0).permutation(len(ids)), 3):
        save_shard(project, "made up", ids[rows], on_a_circle[rows])

    assert similar(project, passage=int(ids[-1]))["passages"] == ids[::-1].tolist()


def test_a_search_by_words_in_a_large_pool_finds_what_shares_its_rare_words(
    monkeypatch,
):
    monkeypatch.setattr(likeness, "LARGEST_WHOLE_POOL", 10)
    monkeypatch.setattr(likeness, "SHORTLIST", 8)
    project = make_project([*numbered(40, "my parcel"), "my parcel is dented"])

    [best, *_] = similar(project, text="Dented parcel")["passages"]

    assert best == project.passages.latest("pk").pk
    assert similar(project, text="zzz")["passages"] == []
    assert similar(project, text="...")["passages"] == []


def test_duplicates_are_grouped_across_the_parts_that_are_read(monkeypatch):
    monkeypatch.setattr(duplicates, "PASSAGES_AT_ONCE", 2)
    late = "My parcel was due on Monday and has still not come"
    project = make_project([late, "A refund", "Wrong size", "No lid", f"{late}!"])

    run_here(project, "duplicates")

    first, *_, last = project.passages.order_by("pk").values_list("pk", flat=True)
    table = latest_table(project, "duplicates")
    assert table.tolist() == [(first, first), (last, first)]
